"""Time a cell so that it has the same allowance on a busy machine as on an idle one."""

import time
from contextlib import suppress

import psutil

POLL_SECONDS = 0.25
_IDLE = (psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE)


class CellClock:
    """`charged` is the time that the cell has spent computing or sleeping. Waiting for a free processor is not charged."""

    def __init__(self, worker: psutil.Process) -> None:
        self.charged = 0.0
        self._looked, self._used = time.monotonic(), _processor_time([worker])

    def look(self, family: list[psutil.Process]) -> None:
        """Charge for the time since the last look. `family` is the worker and the processes that it has started."""
        now, used = time.monotonic(), _processor_time(family)
        slept = POLL_SECONDS if all(map(_is_idle, family)) else 0
        self.charged += min(now - self._looked, max(used - self._used, slept))
        self._looked, self._used = now, used


def _processor_time(family: list[psutil.Process]) -> float:
    seconds = 0.0
    for member in family:
        with suppress(psutil.Error):
            times = member.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
    return seconds


def _is_idle(process: psutil.Process) -> bool:
    try:
        return process.status() in _IDLE
    except psutil.Error:
        return True
