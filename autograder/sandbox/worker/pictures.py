"""Draw a figure once, where Jupyter draws it up to three times. Plots are much of the time that grading takes."""

import io
import math
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

_MARGIN = 0.3  # of the figure's size, on each side, for legends and labels that stick out
_DPI = 80
_LONGEST_SIDE, _BORDER = 1600, 6  # pixels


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
    pixels = _drawn(figure)
    is_ink = pixels != pixels[0, 0]
    trimmed = pixels[_span(is_ink.any(axis=1)), _span(is_ink.any(axis=0))]
    picture = Image.frombytes("RGBA", trimmed.shape[::-1], trimmed.tobytes()).convert("RGB")
    png = io.BytesIO()
    picture.save(png, "png", compress_level=2)
    return png.getvalue()


def _drawn(figure: Figure) -> np.ndarray:
    """One number for each pixel."""
    frame = figure.bbox_inches.expanded(1 + 2 * _MARGIN, 1 + 2 * _MARGIN)
    dpi = min(_DPI, _LONGEST_SIDE / max(frame.size))
    width, height = (math.ceil(inches * dpi) for inches in frame.size)
    # matplotlib drops any part of a pixel, so half of one more settles the size of what it writes.
    frame = Bbox.from_bounds(frame.x0, frame.y0, (width + 0.5) / dpi, (height + 0.5) / dpi)
    raw = io.BytesIO()
    with matplotlib.rc_context({"text.hinting": "no_hinting"}):  # fitting letters to the grid is slow
        figure.savefig(raw, format="rgba", dpi=dpi, bbox_inches=frame, transparent=False)
    return np.frombuffer(raw.getbuffer(), np.uint32).reshape(height, width)


def _span(has_ink: np.ndarray) -> slice:
    first, end = has_ink.argmax(), len(has_ink) - has_ink[::-1].argmax()
    return slice(max(0, first - _BORDER), end + _BORDER)
