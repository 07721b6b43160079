"""Simulated written answers to Homework 5, put together from a sentence for each item of the rubric."""

import random

# For each item: ways to meet it, and ways to miss it. An item can also be left out.
_SENTENCES = {
    "q2d": [
        (
            [
                "Out of every 100 spam e-mails, the filter catches about {caught}.",
                "A sensitivity of {caught}% means that most junk never reaches the inbox, but some slips through.",
                "Sensitivity, $\\frac{{TP}}{{TP + FN}}$, is the share of the spam that gets flagged.",
            ],
            ["When the filter flags something, it is right {caught}% of the time.", "The sensitivity is fairly high."],
        ),
        (
            [
                "It lets {passed}% of real mail through, so the rest of it ends up in the junk folder.",
                "The specificity tells us that {passed} in 100 genuine messages are delivered.",
            ],
            ["Specificity is how specific the filter is about spam.", "{passed}% of the inbox will be real mail."],
        ),
        (
            [
                "Its accuracy is well above what you would get by always guessing the larger class.",
                "A filter that treats every e-mail alike scores the no-information rate, and this one clearly beats that.",
            ],
            [
                "The accuracy is impressive, since it is far better than a coin toss.",
                "Overall the accuracy looks great.",
            ],
        ),
        (
            [
                "Junking real mail is the worse error, because nobody may ever read that message.",
                "I would worry most about false positives: deleting spam takes a second, but a lost job offer is gone.",
            ],
            ["Missed spam is the bigger worry, as there is more of it.", "Both errors matter equally."],
        ),
    ],
    "q4d": [
        (
            ["The in-sample AUC is higher than the cross-validated one.", "`cv_auc` comes out below `in_sample_auc`."],
            ["Both AUCs are good."],
        ),
        (
            [
                "Each of the five models was fitted on four folds, and scored on the one that was left out.",
                "In every turn, one fold is held out for scoring and the rest are used for fitting.",
            ],
            ["The same model is scored on each fifth of the rows.", "Each model is fitted on one fold."],
        ),
        (
            [
                "The model was fitted to those same rows, so it has partly learnt their noise.",
                "That is overfitting: with so many predictors and so few e-mails, scoring the training rows flatters it.",
            ],
            ["The gap arises because each fold is smaller.", "The difference is just random."],
        ),
        (
            [
                "I would quote the cross-validated figure, as it stands for mail that the model has not seen.",
                "The customer should get the CV number, since their future e-mails will be new to the filter.",
            ],
            [
                "I would quote the in-sample AUC, because it uses all of the data.",
                "I would give the average of the two.",
            ],
        ),
        (
            [
                "The standard error, $s / \\sqrt{{5}}$, is a rough guide to the uncertainty, and tends to be too small.",
                "I would add give or take twice the standard error, and warn that the real uncertainty is larger.",
            ],
            ["The standard error is the share of e-mails that it gets wrong."],
        ),
    ],
    "q5d": [
        (
            [
                "An AUC is the chance that a random spam gets a higher score than a random real e-mail.",
                "Take one spam and one real message: the AUC is how often the filter ranks the spam higher.",
            ],
            ["The AUC is the share of e-mails that a filter classifies correctly.", "A larger AUC is better."],
        ),
        (
            [
                "The curves cross: {cautious} is higher at low false positive rates, and {broad} after that.",
                "On the far left {cautious} is on top, but {broad} overtakes it further along.",
            ],
            ["The curve of {broad} is mostly above the other.", "The two curves look similar."],
        ),
        (
            [
                "Within the promise {cautious} catches more spam, so I would ship {cautious}.",
                "I would choose {cautious}.",
            ],
            ["I would ship {broad}, which has the larger AUC."],
        ),
        (
            [
                "The AUC averages over every threshold, and we can use only a few of them.",
                "AUC does not settle it, because only the left edge of the plot matters here.",
            ],
            ["The AUC settles it, as it sums up the whole curve."],
        ),
    ],
    "q6d": [
        (
            [
                "The test accuracy is well above the no-information rate, so the model has learnt something.",
                "Always guessing the larger class would do much worse than `test_accuracy`.",
            ],
            ["The accuracy is high, which is good."],
        ),
        (
            [
                "It flags more real mail than the company has promised, so I would not ship it at this threshold.",
                "Its false positive rate breaks the promise: the threshold has to go up before we ship.",
            ],
            ["With such an accuracy, I would ship it as it is."],
        ),
        (
            [
                "The one-standard-error model is simpler, at the price of a slightly lower AUC.",
                "We give up a little AUC, and have fewer predictors to explain.",
            ],
            ["The one-standard-error model has the smallest error.", "Simple models are always more accurate."],
        ),
        (
            [
                "I would not trust `george` in another inbox.",
                "`hp` signals real mail only for someone who works there.",
            ],
            ["I would not trust `free`, because real mail can use that word too."],
        ),
        (
            [
                "The folds and the test set all come from George's inbox, so the word works in them too.",
                "No held-out row came from anyone else, so nothing could show the problem.",
            ],
            ["Cross-validation missed it because there were only five folds."],
        ),
    ],
}
_FACTS = {"caught": 87, "passed": 94, "cautious": "A", "broad": "B"}
QUESTIONS = list(_SENTENCES)


def written_answer(question: str, error_rate: float, chance: random.Random) -> tuple[str, list[int]]:
    """The text, and the positions of the items that it meets."""
    sentences, met = [], []
    for position, (meeting, missing) in enumerate(_SENTENCES[question]):
        if chance.random() >= error_rate:
            sentences.append(chance.choice(meeting))
            met.append(position)
        else:
            sentences.append(chance.choice([*missing, ""]))
    return " ".join([*filter(None, sentences), "*(Simulated answer.)*"]).format(**_FACTS), met
