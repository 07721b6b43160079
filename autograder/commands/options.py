"""How to grade."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.lms.sheet import Columns
from autograder.sandbox.limits import Limits
from autograder.sandbox.processes import Launcher
from autograder.sandbox.runner import Confinement, Runner
from autograder.store.facts import Store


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

    def runner(self, store: Store, source: Path | None) -> Runner:
        """Students' code is kept from the files that the instructor has passed in, as it is from the course."""
        passed_in = filter(None, [source, self.worksheet])
        return Runner(store.course, store.name, self._limits(store), self.confinement, passed_in, self.launcher)

    def _limits(self, store: Store) -> Limits:
        """--cell-timeout holds for the assignment until the instructor gives another, there or in the configuration."""
        configured = Limits.of(store.course.config)
        if self.cell_seconds:
            store.shared.cell_timeout = self.cell_seconds, configured.cell_seconds
        asked, configured_then = store.shared.cell_timeout or (None, None)
        return Limits.of(store.course.config, asked) if configured_then == configured.cell_seconds else configured
