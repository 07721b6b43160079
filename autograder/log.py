"""The course's log, for what went wrong inside the grader without stopping it."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

from autograder.files import MB

log = logging.getLogger("autograder")
log.setLevel(logging.INFO)
log.propagate = False
log.addHandler(logging.NullHandler())


@contextmanager
def logging_to(path: Path) -> Iterator[None]:
    """Add to this file. Once it is large, it is set aside in place of the last that was."""
    with closing(RotatingFileHandler(path, maxBytes=2 * MB, backupCount=1, encoding="utf-8", delay=True)) as handler:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(handler)
        try:
            yield
        finally:
            log.removeHandler(handler)


def show_the_log() -> None:
    """Print it too."""
    log.addHandler(logging.StreamHandler())
