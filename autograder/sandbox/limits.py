"""The limits on student code. Set them in nbgrader_config.py, as `c.Limits.memory_mb = 4096`."""

from typing import Self

from traitlets import Float, Integer, List, Unicode
from traitlets.config import Config, Configurable


class Limits(Configurable):
    """docs/limits.md says what happens past each one."""

    cell_seconds = Float(30, min=0.01).tag(config=True)
    submission_seconds = Float(600, min=0.01).tag(config=True)
    memory_mb = Integer(2048, min=64).tag(config=True)
    processes = Integer(64, min=1).tag(config=True)
    text_kb = Integer(64, min=1, help="Printed text kept from one cell").tag(config=True)
    output_mb = Integer(8, min=1, help="Text and pictures kept from one notebook").tag(config=True)
    file_mb = Integer(100, min=1).tag(config=True)
    disk_mb = Integer(500, min=1).tag(config=True)
    readable = List(Unicode(), help="More files and folders that student code may read").tag(config=True)

    @classmethod
    def of(cls, config: Config, cell_seconds: float | None = None) -> Self:
        """The course's limits. The cell limit is the option, else ours, else nbgrader's own timeout."""
        limits = cls(config=config)
        theirs = [config[section] for section in ("Execute", "ExecutePreprocessor") if "timeout" in config[section]]
        if cell_seconds:
            limits.cell_seconds = cell_seconds
        elif theirs and "cell_seconds" not in config.Limits:
            limits.cell_seconds = theirs[0].timeout if (theirs[0].timeout or 0) > 0 else limits.submission_seconds
        if "submission_seconds" not in config.Limits:
            limits.submission_seconds = max(limits.submission_seconds, 3 * limits.cell_seconds)
        return limits

    def numbers(self) -> dict[str, float]:
        """Every limit that is an amount, by name."""
        return {name: value for name, value in self.values().items() if isinstance(value, int | float)}

    def values(self) -> dict[str, object]:
        """Every limit by name."""
        return dict(sorted(self.trait_values(config=True).items()))
