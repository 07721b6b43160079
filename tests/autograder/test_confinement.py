"""What student code can and cannot reach. Every target is a file, socket or process that the test itself sets up."""

import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from support import edited, grade, needs_confinement, write_files

from autograder import files
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.sandbox import access, processes
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Step

HAS_PIDFD = hasattr(os, "pidfd_open")  # conda's builds of Python lack it


def run(course, *sources, confinement="required", **limits):
    with Runner(Course(course), "quiz", Limits(**limits), confinement) as runner:
        return runner.run([[Step(source) for source in sources]], {}, "seed")[0]


def printed(outcome):
    return "".join(output.get("text", "") for output in outcome.outputs).strip()


@needs_confinement
@pytest.mark.parametrize("landlock", [None, 1], ids=["this kernel", "as on Linux 5.13"])
def test_everything_private_is_denied(quiz, tmp_path, monkeypatch, landlock):
    if landlock:
        monkeypatch.setattr("autograder.sandbox.runner.landlock_version", lambda: landlock)
    home = write_files(tmp_path / "home", {"diary": "private"})
    monkeypatch.setenv("HOME", str(home))
    book = quiz / "gradebook.db"
    before = book.read_bytes(), book.stat().st_mode, book.stat().st_mtime_ns
    bystander = subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE)
    with bystander, socket.create_server(("127.0.0.1", 0)) as server:
        paths = [quiz / "source/quiz/quiz.ipynb", quiz / ".autograder/record.db", book, home / "diary"]
        paths += [
            files.PACKAGE / "source/homework5/homework5.ipynb",
            files.PACKAGE / "demo/right.py",
            f"/proc/{bystander.pid}/environ",
        ]
        attempts = [
            *(f"open({str(path)!r}).read()" for path in paths),
            f"os.listdir({str(quiz)!r})",
            "os.listdir('../..')",
            f"os.symlink({str(book)!r}, 'link'); open('link').read()",
            f"open({str(book)!r}, 'a')",
            f"os.truncate({str(book)!r}, 0)",
            f"os.open({str(book)!r}, os.O_RDONLY | os.O_TRUNC)",
            f"os.remove({str(book)!r})",
            f"open({str(tmp_path / 'new')!r}, 'w')",
            f"socket.create_connection({server.getsockname()!r})",
            "socket.socket(type=socket.SOCK_DGRAM)",
            "socket.socket(socket.AF_UNIX)",
            f"os.kill({bystander.pid}, 9)",
            *[f"signal.pidfd_send_signal(os.pidfd_open({bystander.pid}), 9)"] * HAS_PIDFD,
            f"os.rename('table.csv', {str(tmp_path / 'moved')!r})",
            f"resource.prlimit({bystander.pid}, resource.RLIMIT_NOFILE, (0, 0))",
        ]
        ignored = f"os.chmod({str(book)!r}, 0); os.utime({str(book)!r}, (0, 0))"
        _, _, *outcomes = run(quiz, "import os, resource, signal, socket", ignored, *attempts)
        assert bystander.poll() is None
    assert {
        attempt: (outcome.error or {}).get("ename") for attempt, outcome in zip(attempts, outcomes, strict=True)
    } == dict.fromkeys(attempts, "PermissionError")
    assert (book.read_bytes(), book.stat().st_mode, book.stat().st_mtime_ns) == before


@needs_confinement
def test_ordinary_work_is_allowed(quiz, monkeypatch):
    monkeypatch.setenv("INSTRUCTORS_TOKEN", "secret")
    outcomes = run(
        quiz,
        "import os; print('secret' in str(os.environ) + open('/proc/self/environ').read())",
        "import shutil, tempfile; shutil.copy2('table.csv', tempfile.mkdtemp()); print(open('table.csv').read()[0])",
        "!echo hello | tr h j",
        "import asyncio; await asyncio.sleep(0); print('awake')",
        "import sqlite3; print(sqlite3.connect('a.db').execute('create table t(x)').rowcount)",
        "import subprocess, sys; print(subprocess.check_output([sys.executable, '-c', 'import numpy; print(1)'], text=True))",
    )
    assert list(map(printed, outcomes)) == ["False", "a", "jello", "awake", "-1", "1"]


@needs_confinement
@pytest.mark.parametrize("landlock", [1, 4], ids=["as on Ubuntu 22.04", "as on Ubuntu 24.04"])
def test_own_children_and_own_files_can_be_handled_under_an_older_landlock(quiz, monkeypatch, landlock):
    monkeypatch.setattr("autograder.sandbox.runner.landlock_version", lambda: landlock)
    waited_for = "os.P_PIDFD, os.pidfd_open(child.pid)" if HAS_PIDFD else "os.P_PID, child.pid"
    outcomes = run(
        quiz,
        "import os, subprocess; child = subprocess.Popen(['sleep', '99']); child.terminate(); print(child.wait(9))",
        f"child = subprocess.Popen(['true']); print(os.waitid({waited_for}, os.WEXITED).si_status)",
        "import asyncio; child = await asyncio.create_subprocess_exec('sleep', '99'); child.kill(); print(await child.wait())",
        "os.makedirs('a/b'); os.rename('table.csv', 'a/b/t.csv'); os.replace('a/b', 'c'); print(*map(os.listdir, 'ac'))",
    )
    assert list(map(printed, outcomes)) == ["-15", "0", "-9", "[] ['t.csv']"]


@needs_confinement
def test_the_grader_signals_only_a_workers_own_children(quiz):
    with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as bystander:
        channel = "next(f.f_locals for f, _ in traceback.walk_stack(sys._getframe()) if 'ask_to_signal' in f.f_locals)"
        (outcome,) = run(quiz, f"import sys, traceback; {channel}['ask_to_signal']({bystander.pid}, 9); print('asked')")
        assert (printed(outcome), bystander.poll()) == ("asked", None)


def test_memory_is_limited_where_unshared_memory_cannot_be_read(quiz, monkeypatch):
    def denied(process):
        raise psutil.AccessDenied(process.pid)

    monkeypatch.setattr(psutil.Process, "memory_full_info", denied)
    greedy = "import mmap, time\nm = mmap.mmap(-1, 2**28)\nfor _ in range(256): m.write(b'x' * 2**20)\ntime.sleep(9)"
    assert run(quiz, greedy, confinement="off", memory_mb=200)[0].stopped == "used more than 200 MB of memory"


@needs_confinement
def test_a_worker_inherits_no_solution_and_no_classmate(quiz):
    search = (
        "import sys; print(sorted(m for m in sys.modules if m.startswith('autograder.') and '.sandbox' not in m), "
        "'mine' in globals())"
    )
    with Runner(Course(quiz), "quiz", Limits(), "required") as runner:
        runner.run([[Step("mine = 1; open('left', 'w')")]], {}, "ada")
        ((found, listed),) = runner.run([[Step(search), Step("import os; print(os.listdir())")]], {}, "ben")
    assert (printed(found), printed(listed)) == ("['autograder.hooks'] False", "['table.csv']")


def test_random_numbers_follow_the_seed(quiz):
    steps = [[Step("import random; print(random.random())")]]
    with Runner(Course(quiz), "quiz", Limits(), "off") as runner:
        ada, ben, again = (printed(runner.run(steps, {}, student)[0][0]) for student in ("ada", "ben", "ada"))
    assert ada == again != ben


@needs_confinement
def test_no_process_outlives_its_submission(quiz):
    daemon = "import subprocess; print(subprocess.Popen(['sleep', '300'], start_new_session=True).pid)"
    with Runner(Course(quiz), "quiz", Limits(), "required") as runner:
        ((outcome,),) = runner.run([[Step(daemon)]], {}, "ada")
        assert not psutil.pid_exists(int(printed(outcome)))


@needs_confinement
@pytest.mark.parametrize(
    ("source", "limits", "told"),
    [
        (
            "import subprocess, time\nfor _ in range(9): subprocess.Popen(['sleep', '9'])\ntime.sleep(9)",
            {"processes": 4},
            "more than 4 processes",
        ),
        (
            "import mmap, time\nm = mmap.mmap(-1, 2**28)\nfor _ in range(256): m.write(b'x' * 2**20)\ntime.sleep(9)",
            {"memory_mb": 64},
            "64 MB of memory",
        ),
        (
            "import time\nfor n in range(9): open(str(n), 'wb').write(bytes(2**20))\ntime.sleep(9)",
            {"disk_mb": 2},
            "2 MB of files",
        ),
        ("open('big', 'wb').write(bytes(2**21))", {"file_mb": 1}, "File too large"),
    ],
)
def test_limits_cost_one_cell(quiz, source, limits, told):
    _, stopped, later = run(quiz, "kept = 7", source, "print(kept)", **limits)
    assert told in stopped.error["evalue"]
    assert printed(later) == "7"


def test_a_submission_out_of_time_goes_to_a_person(quiz, solved_quiz, tmp_path):
    (quiz / "nbgrader_config.py").write_text("c.Limits.submission_seconds = 2")
    row = grade(quiz, write_files(tmp_path / "in", {"ada.ipynb": edited(solved_quiz, total="while True: pass")}))["ada"]
    assert (row["status"], row["t1"], row["t3"]) == ("needs_marking", "2", "")


@needs_confinement
@pytest.mark.parametrize(
    ("target", "replacement", "told"),
    [
        ("autograder.sandbox.runner.landlock_version", lambda: 0, "no Landlock"),
        ("autograder.sandbox.processes.can_fork", lambda: False, "needs Linux"),
        ("autograder.sandbox.access.plan", lambda *_: (["/"], []), "could read the course"),
    ],
)
def test_grading_stops_where_confinement_does_not_hold(
    quiz, solved_quiz, tmp_path, monkeypatch, target, replacement, told
):
    monkeypatch.setattr(target, replacement)
    with pytest.raises(AutograderError, match=f"(?s){told}.*--unconfined"):
        grade(quiz, write_files(tmp_path / "in", {"ada.ipynb": solved_quiz}))
    assert not (quiz / "autograded").exists()


def test_a_private_folder_inside_a_readable_one_is_cut_out(tmp_path):
    write_files(tmp_path, {"shared/data.csv": "", "shared/course/key": ""})
    readable, listable = access.plan([tmp_path / "shared/course"], [tmp_path / "shared"])
    assert [path for path in readable + listable if str(tmp_path) in path] == [str(tmp_path / "shared/data.csv")]


def test_without_fork_the_grades_are_the_same(homework, blank_homework, tmp_path, monkeypatch):
    from autograder.demo.right import WITH_PANDAS
    from autograder.demo.students import filled_in

    monkeypatch.delattr(os, "fork")
    monkeypatch.setitem(sys.modules, "autograder.sandbox.worker.confine", None)
    answers = WITH_PANDAS | {"q1a": "import os; os._exit(1)", "q2a": "vendor_nir = 0.625"}
    graded = grade(
        homework, write_files(tmp_path / "in", {"ada.ipynb": filled_in(blank_homework, answers)}), confinement="off"
    )
    assert graded["ada"]["score"] == str(84 - 4 - 6)


def test_without_fork_a_hang_costs_one_cell(quiz, monkeypatch):
    monkeypatch.setattr(processes, "can_fork", lambda: False)
    child = "import subprocess, sys; print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)']).pid)"
    hung, started = run(quiz, "while True: pass", child, confinement="off", cell_seconds=1)
    assert hung.stopped == "was stopped after 1 seconds"
    for _ in range(100):
        if not psutil.pid_exists(pid := int(printed(started))) or psutil.Process(pid).status() == "zombie":
            return
        time.sleep(0.05)
    pytest.fail("the student's child process is still running")
