"""The process that runs one student's notebook: a JSON request per line in, a JSON reply per line out."""

import importlib
import json
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import BinaryIO

import psutil

from autograder.sandbox.worker import chance, habits, keeping, older_landlock, stand_ins, trials
from autograder.sandbox.worker.messages import Extras, Reply, Request, Setup
from autograder.sandbox.worker.outputs import Outputs
from autograder.sandbox.worker.shell import Shell

_encode, _decode = json.JSONEncoder(default=str).encode, json.JSONDecoder().decode


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO) -> None:
    """Set up as the first request says, then run cells until the grader hangs up."""

    def reply(message: Reply | dict[str, int | str]) -> None:
        replies.write(_encode(message).encode() + b"\n")
        replies.flush()

    def ask_to_signal(pid: int, number: int) -> None:
        reply({"signal": int(number), "pid": pid})

    try:
        _settle_in(shell, _decode(requests.readline().decode()), ask_to_signal)
    except Exception as error:
        reply({"problem": f"{type(error).__name__}: {error}"})
        return
    reply({})
    me = os.getpid()
    for line in requests:
        request: Request = _decode(line.decode())
        outputs = Outputs(request["index"], request["text_bytes"], request["rich_bytes"])
        habits.allowances.clear()
        extras: Extras = {}
        with suppress(KeyboardInterrupt), chance.drawing_from(request["seed"]) if request["seed"] else nullcontext():
            signal.signal(signal.SIGINT, signal.default_int_handler)
            _run_step(shell, request, outputs, extras)
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        if os.getpid() != me:  # the cell forked, and this copy came back
            os._exit(0)
        reply(
            {
                "token": request["token"],
                "outputs": outputs.items,
                "frames": outputs.frames,
                "setbacks": sorted(outputs.setbacks),
                "allowances": sorted(habits.allowances),
                **extras,
            }
        )


def _run_step(shell: Shell, step: Request, outputs: Outputs, extras: Extras) -> None:
    """The cell, with whatever is asked for before and after it."""
    if step["start_over"]:
        shell.start_over(**step["start_over"])
    if step["luck"]:
        chance.disturb(shell.user_ns, step["luck"])
    if step["stand_ins"]:
        extras["replaced"] = stand_ins.put_in_place(shell.user_ns, step["stand_ins"])
    shell.show_values(step["is_seen"])
    if step["trial"]:
        shell.trials = shell.trials or trials.Trials(shell)
        extras["tried"] = list(map(vars, shell.trials.run(step["trial"])))
        return
    with stand_ins.lent(shell.user_ns, step["borrows"]):
        shell.execute(step["source"], outputs, author=step["author"], is_test=step["is_test"], imports=step["imports"])
    extras["kept"] = keeping.keep(shell.user_ns, step["keep"])
    extras["quoted"] = keeping.quote(shell.user_ns, step["quote"])


def preload(libraries: list[str]) -> None:
    """Import now, so that it counts against no cell's time, and no file of the student's can take a library's place."""
    for library in libraries:
        with suppress(ImportError):
            importlib.import_module(library)


def _settle_in(shell: Shell, setup: Setup, ask_to_signal: Callable[[int, int], None]) -> None:
    scratch = setup["scratch"]
    os.chdir(setup["folder"])
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP", "MPLCONFIGDIR"), scratch))
    tempfile.tempdir = scratch
    sys.path.insert(0, "")
    sys.argv = [""]  # unittest.main() and argparse would read the worker's own arguments
    sys.unraisablehook = lambda _: None  # an error in a __del__ would otherwise be written by whichever test is running
    chance.seed_everything(setup["seed"])
    shell.scratch, shell.given_files = scratch, setup["given_files"]
    if checks := sys.modules.get("classeval.checks.notebook"):
        checks.error_listeners.append(shell.notice_error_in_call)
    habits.accommodate(shell, setup["data_files"])
    if sys.platform == "linux":
        from autograder.sandbox.worker import confine

        confine.limit(setup["memory_bytes"], setup["file_bytes"])
        if setup["confinement"]:
            confine.confine(scratch, **setup["confinement"])
            older_landlock.make_up_for(setup["confinement"]["version"], ask_to_signal)


def _die_with(grader: psutil.Process) -> None:
    with suppress(psutil.Error):
        while grader.is_running() and grader.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    os._exit(1)


def main() -> None:
    """Serve over standard input and output, where there is no fork server to fork from."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    threading.Thread(target=_die_with, args=[psutil.Process(int(sys.argv[1]))], daemon=True).start()
    shell = Shell.create()
    preload(sys.argv[2:])
    serve(shell, requests, replies)
    os._exit(0)


if __name__ == "__main__":
    main()
