"""How to grade."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import Course
from autograder.lms.sheet import Columns
from autograder.sandbox.limits import Limits
from autograder.sandbox.processes import Launcher
from autograder.sandbox.runner import Confinement, Runner


@dataclass(frozen=True)
class Options:
    """Those of `autograder grade`."""

    jobs: int | None = None
    cell_seconds: float | None = None
    force: bool = False
    confinement: Confinement = "required"
    worksheet: Path | None = None
    columns: Columns = field(default_factory=Columns)
    progress: Callable[[int, int], None] = lambda done, total: None
    launcher: Launcher | None = None  # one that has been started already

    def runner(self, course: Course, assignment: str, source: Path | None) -> Runner:
        """Students' code is kept from the files that the instructor has passed in, as it is from the course."""
        passed_in = filter(None, [source, self.worksheet])
        limits = Limits.of(course.config, self.cell_seconds)
        return Runner(course, assignment, limits, self.confinement, passed_in, self.launcher)
