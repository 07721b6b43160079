"""What classeval raises and warns with."""

import inspect
import warnings


class ClassevalError(ValueError):
    """Input that classeval cannot use. The message says what to change."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback through code that the student did not write.
        return [f"ClassevalError: {self}"]


class ClassevalWarning(UserWarning):
    """A result that needs care, with the reason."""


def warn(message: str) -> None:
    """Warn at the line that called into classeval."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("classeval."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, ClassevalWarning, stacklevel=level)
