"""A process that imports the libraries once and forks a fresh worker on request. Linux only.

It never sees a notebook, so no worker can inherit a classmate's work or a solution. It outlives a killed grader just long
enough to stop every worker and remove their folders.
"""

import gc
import os
import shutil
import signal
import socket
import sys
from contextlib import suppress

from autograder.sandbox.worker import confine
from autograder.sandbox.worker.outputs import Outputs
from autograder.sandbox.worker.serve import preload, serve
from autograder.sandbox.worker.shell import Shell

# The first use of these libraries costs far more than the second, so the first happens here, on made-up numbers.
_WARM_UP = {
    "matplotlib.pyplot": """
import autograder.sandbox.worker.pictures, matplotlib.pyplot as plt
plt.plot([0, 1], label="a"); plt.legend(); plt.xlabel("a"); plt.ylabel("b")
autograder.sandbox.worker.pictures.install(get_ipython())
plt.show()
""",
    "seaborn": "import matplotlib.pyplot as plt, seaborn; seaborn.boxplot(x=['a', 'b'], y=[1, 2]); plt.close()",
    "sklearn.linear_model": """
import pandas, sklearn
sklearn.linear_model.LogisticRegression().fit(pandas.DataFrame({"x": [1, 2]}), pandas.Series([0, 1]))
""",
    "statsmodels.formula.api": """
import pandas, statsmodels.formula.api
statsmodels.formula.api.logit("y ~ x", pandas.DataFrame({"x": [1, 2, 3, 4], "y": [0, 1, 0, 1]})).fit()
""",
    "classeval": """
import pandas, sys
rows = pandas.DataFrame({"x": [1, 2, 3]})
if "matplotlib.pyplot" in sys.modules:
    sys.modules["matplotlib.pyplot"].close(rows.boxplot("x").figure)
rows
""",
    "classeval.warming": "import classeval.warming; classeval.warming.warm_up()",
}


def main(control: socket.socket, workspace: str) -> None:
    """Answer "fork" (with a channel) by a process id, and "stop PID" once that worker and all its children are gone.

    "load LIBRARY..." has no answer.
    """
    workers: set[int] = set()
    confine.adopt_orphans()
    try:
        shell = Shell.create()
        _load(shell, [])  # no "load" may ever come, and the shell must still be made ready to fork
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, 4096, 1)
            match request.decode().split():
                case ["load", *libraries]:
                    _load(shell, libraries)
                case ["fork"]:
                    workers.add(pid := _fork(shell, control, descriptors[0]))
                    control.send(b"%d" % pid)
                case ["stop", number]:
                    _stop(pid := int(number))
                    workers.remove(pid)
                    control.send(b"%d" % pid)
                case _:
                    return
    finally:
        for pid in workers:
            _stop(pid)
        shutil.rmtree(workspace, ignore_errors=True)


def _load(shell: Shell, libraries: list[str]) -> None:
    gc.disable()
    preload(libraries)
    for library in libraries:
        shell.execute(_WARM_UP.get(library, "pass"), Outputs())
    gc.freeze()  # so that collecting garbage in a worker does not copy every shared page
    shell.reset(new_session=True)
    gc.set_threshold(20_000)
    gc.enable()
    confine.drop_freed_memory()


def _fork(shell: Shell, control: socket.socket, channel: int) -> int:
    if pid := os.fork():
        os.close(channel)
        return pid
    try:
        os.setsid()
        confine.die_with_parent()
        control.close()
        os.dup2(0, 2)  # the null device, in place of the fork server's error log
        os.set_inheritable(channel, False)
        serve(shell, os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb"))
    finally:
        os._exit(0)


def _stop(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)  # it may not lead its own group yet
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    os.waitpid(pid, 0)
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)


if __name__ == "__main__":
    with suppress(ConnectionError):
        main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
    os._exit(0)
