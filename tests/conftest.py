import json
import os
import shutil

import matplotlib
import pytest
from filelock import FileLock
from hypothesis import settings

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def lasting_fork_servers(tmp_path_factory):
    """Loading the libraries takes seconds, so runners that would start the same fork server share one."""
    from autograder.sandbox import processes

    started = {}

    class Lasting(processes.Forker):
        def close(self):
            """Each supervisor has stopped its own worker."""

    def forker(unused_workspace, libraries):
        unused_workspace.rmdir()
        environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
        key = repr([libraries, sorted(environment.items())])
        if key not in started:
            started[key] = Lasting(tmp_path_factory.mktemp("forkserver"), libraries)
        return started[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(processes, "Forker", forker)
        yield
    for server in started.values():
        super(Lasting, server).close()


@pytest.fixture(scope="session")
def released_homework(tmp_path_factory):
    """A course in which Homework 5 has been released. Copy it before changing it."""
    from autograder.commands.release import release
    from autograder.course import add_homework

    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own  # the workers release it once between them
    with FileLock(shared / "homework.lock"):
        if not (shared / "homework/results").exists():
            release(add_homework(shared / "homework"), "homework5")
    return shared / "homework"


@pytest.fixture(scope="session")
def released_quiz(tmp_path_factory):
    from support import QUIZ, write_files

    from autograder.commands.release import release
    from autograder.course import Course

    root = write_files(
        tmp_path_factory.mktemp("quiz"), {"source/quiz/quiz.ipynb": QUIZ, "source/quiz/table.csv": "a\n1\n"}
    )
    release(Course(root), "quiz")
    return root


@pytest.fixture
def homework(released_homework, tmp_path):
    return shutil.copytree(released_homework, tmp_path / "course")


@pytest.fixture
def quiz(released_quiz, tmp_path):
    return shutil.copytree(released_quiz, tmp_path / "course")


@pytest.fixture(scope="session")
def blank_homework(released_homework):
    return json.loads((released_homework / "release/homework5/homework5.ipynb").read_bytes())


@pytest.fixture(scope="session")
def blank_quiz(released_quiz):
    return json.loads((released_quiz / "release/quiz/quiz.ipynb").read_bytes())


@pytest.fixture(scope="session")
def solved_quiz(blank_quiz):
    """Right in all three code answers, with the written one left blank: a final 9 of 10."""
    from support import QUIZ_ANSWERS, edited

    return edited(blank_quiz, **QUIZ_ANSWERS)


@pytest.fixture
def no_workers(monkeypatch):
    from support import run_in_this_process

    run_in_this_process(monkeypatch)
