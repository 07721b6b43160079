"""Draw a figure once, where Jupyter draws it up to three times. Plots are much of the time that grading takes."""

import io
from typing import Any

from matplotlib.figure import Figure
from PIL import Image, ImageChops

_MARGIN = 0.3  # of the figure's size, on each side, for legends and labels that stick out
_DPI = 80
_LONGEST_SIDE = 1600  # pixels


def install(shell: Any) -> None:
    """Take over from the inline backend's PNG formatter, and drop pyplot's redraw for a window that is not there."""
    shell.display_formatter.formatters["image/png"].for_type(Figure, as_png)
    for callback in list(shell.events.callbacks["post_execute"]):
        if callback.__module__ == "matplotlib.pyplot":
            shell.events.unregister("post_execute", callback)


def as_png(figure: Figure) -> bytes | None:
    """The figure with a wide margin, trimmed to what was drawn."""
    if not figure.axes and not figure.lines:
        return None
    frame = figure.bbox_inches.expanded(1 + 2 * _MARGIN, 1 + 2 * _MARGIN)
    drawn = io.BytesIO()
    figure.savefig(
        drawn, format="tiff", dpi=min(_DPI, _LONGEST_SIDE / max(frame.size)), bbox_inches=frame, transparent=False
    )
    picture = Image.open(drawn).convert("RGB")
    background = Image.new("RGB", picture.size, picture.getpixel((0, 0)))
    left, top, right, bottom = ImageChops.difference(picture, background).getbbox() or (0, 0, 1, 1)
    trimmed = io.BytesIO()
    picture.crop(
        (max(0, left - 6), max(0, top - 6), min(picture.width, right + 6), min(picture.height, bottom + 6))
    ).save(trimmed, "png", compress_level=3)
    return trimmed.getvalue()
