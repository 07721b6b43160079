"""Drive one worker through a notebook, holding it to the limits. Nothing that it sends back is trusted."""

import json
import re
import secrets
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import psutil

from autograder.errors import AutograderError
from autograder.files import MB
from autograder.model.as_json import from_plain
from autograder.sandbox.clock import POLL_SECONDS, CellClock
from autograder.sandbox.limits import Limits
from autograder.sandbox.processes import Worker
from autograder.sandbox.steps import CROWDED, OUT_OF_TIME, Outcome, Setback, Step
from autograder.sandbox.worker.messages import Offer, Reply, Request, Setup, Tried
from autograder.sandbox.worker.setbacks import CAUSES

_PATIENCE_SECONDS = 30  # by the wall clock, beyond three times the limit, for a cell that is kept waiting
_GRACE_SECONDS = 2  # between the interrupt and the kill
_START_SECONDS = 120
_SIGNAL_REQUEST = re.compile(rb'\{"signal": (?P<number>\d{1,2}), "pid": (?P<pid>[1-9]\d{0,8})\}\n')


class _Lost(Exception):
    """The worker is of no more use."""


class Supervisor:
    """One notebook's run, across as many workers as it takes."""

    def __init__(self, start: Callable[[], Worker], setup: Setup, limits: Limits, deadline: float) -> None:
        self._start, self._setup, self._limits, self._deadline = start, setup, limits, deadline
        self._disk_at_start = _size(Path(setup["scratch"]))
        self._next_look = time.monotonic() + POLL_SECONDS
        self.has_sent_a_key = False

    def run(self, steps: list[Step], reset_folder: Callable[[], None]) -> list[Outcome]:
        """Run every step. After a kill, start again without the cell that caused it."""
        stopped: dict[int, Outcome] = {}
        skipped_whole: set[int] = set()
        outcomes: dict[int, Outcome] = {}
        while not self._attempt(steps, outcomes, stopped, skipped_whole) and time.monotonic() < self._deadline:
            reset_folder()
        unreached = _stopped(OUT_OF_TIME)
        return [
            outcomes.get(index, unreached if step.source.strip() else Outcome()) for index, step in enumerate(steps)
        ]

    def _attempt(
        self, steps: list[Step], outcomes: dict[int, Outcome], stopped: dict[int, Outcome], skipped_whole: set[int]
    ) -> bool:
        with self._worker() as worker:
            for index, step in enumerate(steps):
                if time.monotonic() >= self._deadline:
                    break
                try:
                    if index not in stopped:
                        outcome = self._run_cell(worker, index, step, step.stand_ins(outcomes))
                        if outcome.stopped:
                            stopped[index] = outcome
                        # A test's first outcome stands: by a later attempt, stand-ins have been seen.
                        if outcome.stopped or not (step.is_test and index in outcomes):
                            outcomes[index] = outcome
                    elif index not in skipped_whole:
                        self._run_cell(worker, index, Step("", start_over=step.start_over), step.stand_ins(outcomes))
                except _Lost as loss:
                    if index in stopped:
                        skipped_whole.add(index)
                    outcomes[index] = stopped.setdefault(index, _stopped(str(loss)))
                    return False
            return True

    @contextmanager
    def step_by_step(self) -> Iterator[Callable[[Step], Outcome]]:
        """Yields a function that runs one step. After a step that was stopped, the next has a new worker."""
        with ExitStack() as running:
            worker, numbers = None, count()

            def run(step: Step) -> Outcome:
                nonlocal worker
                worker = worker or running.enter_context(self._worker())
                try:
                    outcome = self._run_cell(worker, next(numbers), step, [])
                except _Lost as loss:
                    outcome = _stopped(str(loss))
                if outcome.stopped:
                    worker = None
                    running.close()
                return outcome

            yield run

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        worker = self._start()
        self._room = self._limits.output_mb * MB
        with ThreadPoolExecutor(1) as self._line:
            try:
                self._introduce(worker)
                yield worker
            finally:
                try:
                    worker.stop()
                finally:
                    self._line.shutdown()
                    for stream in (worker.requests, worker.replies):
                        with suppress(OSError):
                            stream.close()

    def _introduce(self, worker: Worker) -> None:
        try:
            problem = json.loads(self._send(worker, self._setup).result(_START_SECONDS)).get("problem")
        except OSError, ValueError:
            problem = "it ended, or never answered"
        if problem:
            raise AutograderError(f"A worker could not start: {problem}")

    def _send(self, worker: Worker, request: Setup | Request) -> Future[bytes]:
        def exchange() -> bytes:
            worker.requests.write(json.dumps(request).encode() + b"\n")
            worker.requests.flush()
            longest = (2 * self._limits.output_mb + 8) * MB + 8192 * self._limits.text_kb
            while asked := _SIGNAL_REQUEST.fullmatch(line := worker.replies.readline(longest)):
                worker.signal_child(int(asked["pid"]), int(asked["number"]))
            return line

        return self._line.submit(exchange)

    def _run_cell(self, worker: Worker, index: int, step: Step, stand_ins: list[Offer]) -> Outcome:
        if not (step.source.strip() or step.is_test or step.start_over or step.quote or step.trial or stand_ins):
            return Outcome()
        self.has_sent_a_key = self.has_sent_a_key or any(offer["is_secret"] for offer in stand_ins)
        if step.start_over or step.trial:
            self._room = self._limits.output_mb * MB
        token = secrets.token_hex(8)
        fields: Any = {name: value for name, value in vars(step).items() if not callable(value)}
        request = Request(
            **fields,  # type: ignore[typeddict-item]
            token=token,
            index=index,
            stand_ins=stand_ins,
            text_bytes=min(self._room, self._limits.text_kb * 1024),
            rich_bytes=self._room // 4,
        )
        clock = CellClock(worker.process)
        reply = self._send(worker, request)
        allowed = min(3 * self._limits.cell_seconds + _PATIENCE_SECONDS, self._deadline - time.monotonic())
        if too_slow := "" if self._wait(worker, reply, allowed, clock) else self._why_stopped(clock):
            if sys.platform != "win32":
                with suppress(psutil.Error):
                    worker.process.send_signal(signal.SIGINT)  # keeps what the cell has already defined
            if not self._wait(worker, reply, _GRACE_SECONDS):
                raise _Lost(too_slow)
        try:
            outcome = _read_reply(reply.result(), token, step)
        except OSError, ValueError, TypeError, KeyError, RecursionError:
            raise _Lost(too_slow or "ended the Python process") from None
        self._room -= len(reply.result()) - sum(map(len, outcome.kept.values()))
        if self._room < -self._limits.output_mb * MB:  # far more than the worker was told to keep
            raise _Lost("gave too much output")
        if too_slow:
            outcome.outputs.append(_error(too_slow))
            outcome.stopped = too_slow
        outcome.knew_a_key = self.has_sent_a_key
        return outcome

    def _why_stopped(self, clock: CellClock) -> str:
        if clock.charged >= self._limits.cell_seconds:
            return f"was stopped after {self._limits.cell_seconds:g} seconds"
        return OUT_OF_TIME if time.monotonic() >= self._deadline else CROWDED

    def _wait(self, worker: Worker, reply: Future[bytes], seconds: float, clock: CellClock | None = None) -> bool:
        """Whether the reply came within so many seconds, and before the `clock` had reached the cell's limit."""
        until = time.monotonic() + seconds
        while True:
            done = bool(wait([reply], max(0, min(POLL_SECONDS, until - time.monotonic()))).done)
            if not done or time.monotonic() >= self._next_look:
                family = self._enforce_limits(worker)
                self._next_look = time.monotonic() + POLL_SECONDS
                if clock:
                    clock.look(family)
            if done or time.monotonic() >= until or (clock and clock.charged >= self._limits.cell_seconds):
                return reply.done()

    def _enforce_limits(self, worker: Worker) -> list[psutil.Process]:
        """Returns the worker's processes."""
        limits = self._limits
        try:
            if worker.process.status() == psutil.STATUS_ZOMBIE:  # a child of its own may be holding the channel open
                raise _Lost("ended the Python process")
            family = worker.family()
        except psutil.Error:
            raise _Lost("ended the Python process") from None
        if len(family) > limits.processes:
            raise _Lost(f"started more than {limits.processes} processes")
        if _resident(family) > limits.memory_mb * MB and _unshared(family) > limits.memory_mb * MB:
            raise _Lost(f"used more than {limits.memory_mb} MB of memory")
        if _size(Path(self._setup["scratch"])) > self._disk_at_start + limits.disk_mb * MB:
            raise _Lost(f"wrote more than {limits.disk_mb} MB of files")
        return family


def _resident(family: list[psutil.Process]) -> int:
    """Quick to read, but it counts the pages that are shared with the fork server."""
    total = 0
    for member in family:
        with suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def _unshared(family: list[psutil.Process]) -> int:
    total = 0
    for member in family:
        try:
            total += member.memory_full_info().uss
        except psutil.Error:  # macOS tells only root
            total += _resident([member])
    return total


def _size(folder: Path) -> int:
    total = 0
    with suppress(OSError, RecursionError):
        for path in folder.rglob("*"):
            total += path.lstat().st_size + 4096
    return total


def _error(reason: str) -> dict[str, Any]:
    return {"output_type": "error", "ename": "Stopped", "evalue": reason, "traceback": [f"This cell {reason}."]}


def _stopped(reason: str) -> Outcome:
    return Outcome([_error(reason)], stopped=reason)


def _read_reply(line: bytes, token: str, step: Step) -> Outcome:
    reply: Reply = json.loads(line)
    if reply["token"] != token:
        raise ValueError("not the reply to this request")
    return Outcome(
        [_well_formed(output) for output in reply["outputs"]],
        [(int(str(cell)), int(str(line))) for cell, line in reply["frames"]],
        [(str(kind), str(name)) for kind, name in reply["allowances"]],
        [
            Setback(int(str(line)), cause, bool(skipped))
            for line, cause, skipped in reply["setbacks"]
            if cause in CAUSES
        ],
        replaced=list(map(str, reply.get("replaced", []))),
        kept={name: str(reply["kept"][name]) for name in step.keep if name in reply.get("kept", {})},
        quoted={text: dict(reply["quoted"][text]) for text in step.quote if text in reply.get("quoted", {})},
        tried=from_plain(list[Tried], reply.get("tried", [])) if step.trial else [],
    )


def _well_formed(output: dict[str, Any]) -> dict[str, Any]:
    kind = output["output_type"]
    if kind == "stream":
        return {
            "output_type": kind,
            "name": "stderr" if output["name"] == "stderr" else "stdout",
            "text": str(output["text"]),
        }
    if kind == "error":
        texts = {name: str(output[name]) for name in ("ename", "evalue")}
        return {"output_type": kind, **texts, "traceback": list(map(str, output["traceback"]))}
    if kind == "execute_result":
        return {"output_type": kind, "data": dict(output["data"]), "metadata": {}, "execution_count": None}
    return {"output_type": "display_data", "data": dict(output["data"]), "metadata": {}}
