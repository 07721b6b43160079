"""Captions that would answer a lesson's “Guess first” or its exercise, if they stood in the cell that draws the figure."""

CAPTIONS = {
    "ten dots": (
        "Ten days as dots. Three of the four rainy days are on or right of the line at 0.5; so are two of the six "
        "dry days."
    ),
    "the tie": (
        "The ten days' ROC curve: up twice, right twice, up, one diagonal step for the tie at 0.3, then right "
        "three times to (1, 1)."
    ),
    "rivals": (
        "The test set. Left: the sunshine model's curve is never below the morning model's. Right: the afternoon "
        "model is higher at the far left, and sunshine from there on."
    ),
    "raw hours": (
        "The probability's curve bows above the diagonal. The curve for raw hours is the same shape, turned about "
        "the centre to lie below it."
    ),
    "three predictors": (
        "The classes overlap a little on x1, almost wholly on x2, and not at all on x3. Curve A follows the left "
        "and top edges, B bends near the corner, and C follows the diagonal."
    ),
    "path": (
        "The coefficient path. At the left nearly every predictor is in the model. Moving right, the coefficients "
        "shrink to 0 one by one, until only Humidity3pm and Sunshine remain, and then none."
    ),
}
