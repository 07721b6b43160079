"""Builders that the grader's tests share."""

import copy
import csv
import io
import itertools
import json
import os
import shutil
import subprocess
import sys
import zipfile
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import pytest
from commands import stock

from autograder.commands import export as exporting
from autograder.commands import grade as grading
from autograder.commands.adjust import Request, adjust
from autograder.commands.options import Options
from autograder.course import Course
from autograder.gradescope import write_zip
from autograder.lms.sheet import Columns, as_csv
from autograder.sandbox.processes import can_fork
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Outcome, Setback
from autograder.store.facts import Store
from autograder.store.gradebook import Book
from autograder.store.record import Record


def can_confine():
    if not can_fork():
        return False
    from autograder.sandbox.worker.confine import landlock_version

    return landlock_version() > 0


CONFINEMENT = "required" if can_confine() or os.environ.get("REQUIRE_CONFINEMENT") == "1" else "off"
UNCONFINED = [] if CONFINEMENT == "required" else ["--unconfined"]
needs_confinement = pytest.mark.skipif(CONFINEMENT == "off", reason="confinement needs Linux with Landlock")


def autograde_with_stock(course, name, students):
    """Have nbgrader itself grade these students afresh. The others' submissions are deleted, to save time."""
    for folder in (course / "submitted").iterdir():
        if folder.name not in students:
            shutil.rmtree(folder)
    with Course(course).gradebook() as gradebook:
        for student in students:
            gradebook.remove_submission(name, student)
    stock(course, "autograde", name, "--force")


def write_files(folder, files):
    """A dictionary is a notebook, and is written as JSON."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def as_bytes(content):
    content = json.dumps(content) if isinstance(content, dict) else content
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


class Graded:
    """A course after a run, read the way an instructor would read it."""

    def __init__(self, root, name):
        self.root, self.name, self.results = root, name, root / "results" / name
        self.rows = {row["student"]: row for row in self.table("grades.csv")}

    def __getitem__(self, student):
        return self.rows[student]

    def table(self, name):
        with (self.results / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def pages(self):
        with zipfile.ZipFile(self.results / "feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def page(self, student):
        with zipfile.ZipFile(self.results / "feedback.zip") as archive:
            return archive.read(f"{student}.html").decode()

    def autograded(self, student):
        return nbformat.read(self.root / "autograded" / student / self.name / f"{self.name}.ipynb", 4)


def grade(root, source=None, name=None, **options):
    course = Course(root)
    name = course.pick_assignment(name)
    run = grading.grade(course, name, source, Options(**{"confinement": CONFINEMENT} | options))
    graded = Graded(root, name)
    graded.run = run
    return graded


def export(root, worksheet=None, name="quiz"):
    published = exporting.export(Course(root), name, worksheet, Columns())
    graded = Graded(root, name)
    graded.problems = published.problems
    return graded


def adjusted(root, student=None, name="quiz", **request):
    done = adjust(Course(root), name, Request(student, **request), Options(confinement=CONFINEMENT))
    return done.published and Graded(root, name)


def stored(root, name="quiz"):
    """An assignment's facts, as the record has them."""
    return Store(Record(Course(root)), name)


def download(path, work):
    """A Moodle zip, from each participant's number to their notebook."""
    names = {f"Student {number}_{number}_assignsubmission_file/quiz.ipynb": one for number, one in work.items()}
    return write_files(path.parent, {path.name: zipped(names)}) / path.name


def statuses(path, status):
    """A Moodle worksheet, from each participant's number to their Status."""
    rows = [
        [f"Participant {number}", f"Student {number}", said, "", "10", "Yes", ""] for number, said in status.items()
    ]
    header = [
        "Identifier",
        "Full name",
        "Status",
        "Grade",
        "Maximum grade",
        "Grade can be changed",
        "Feedback comments",
    ]
    return write_files(path.parent, {path.name: as_csv([header, *rows])}) / path.name


def unpacked_for_gradescope(course, name, root):
    path, _ = write_zip(Course(course), name)
    with zipfile.ZipFile(path) as archive:
        assert all(archive.getinfo(script).external_attr >> 16 & 0o111 for script in ("setup.sh", "run_autograder"))
        archive.extractall(root / "source")
    return write_files(root, {"run_autograder": (root / "source/run_autograder").read_bytes()})


def run_on_gradescope(root, notebook):
    write_files(root, {"submission/mine.ipynb": notebook})
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    subprocess.run(["bash", "run_autograder"], cwd=root, env={"PATH": path}, check=True)
    results = json.loads((root / "results/results.json").read_bytes())
    assert "score" in results or all("score" in test for test in results["tests"])
    return results


class Killed(BaseException):
    """Nothing in the product may catch this."""


@contextmanager
def killed_at(moment):
    """Stop the product just before its `moment`-th change to the disk, if it gets that far. Yields whether it did."""
    calls, stopped = itertools.count(1), []

    def mortal(change):
        def call(*arguments, **options):
            if stopped or next(calls) == moment:
                stopped.append(True)
                raise Killed
            return change(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for owner, name in [
            (Path, "replace"),
            (Path, "rename"),
            (shutil, "move"),
            (Book, "flush"),
            (Record, "writing"),
        ]:
            patch.setattr(owner, name, mortal(getattr(owner, name)))
        yield stopped


def upgraded(patch, version):
    """As if any file of ours had changed."""
    patch.setattr("autograder.files.own_code", lambda: version)


def run_in_this_process(patch):
    """For tests of what is remembered, which play many commands: the quiz's cells need no worker."""

    def run(steps):
        outcomes, names = [], {}
        for step in steps:
            try:
                exec(step.source, names)
                outcomes.append(Outcome())
            except Exception as error:
                shown = {"output_type": "error", "ename": type(error).__name__, "evalue": "", "traceback": []}
                setbacks = [Setback(1, "import", skipped=True)] if isinstance(error, ImportError) else []
                outcomes.append(Outcome([] if setbacks else [shown], setbacks=setbacks))
        return outcomes

    patch.setattr(Runner, "warm_up", lambda _: None)
    patch.setattr(Runner, "start", lambda _: None)
    patch.setattr(Runner, "_run", lambda _, notebooks, *rest: list(map(run, notebooks)))


def mark(root, student, grade_id, score, comment=None, name="quiz"):
    """What Formgrader stores when a marker types a score."""
    with Course(root).gradebook() as gradebook:
        row = gradebook.find_grade(grade_id, name, name, student)
        row.manual_score, row.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(grade_id, name, name, student).manual_comment = comment
        gradebook.db.commit()


def code(source, **extra):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None, **extra}


def markdown(source, **extra):
    return {"cell_type": "markdown", "source": source, "metadata": {}, **extra}


def tagged(cell, grade_id, **tags):
    defaults = {"grade": False, "locked": False, "solution": False, "task": False, "schema_version": 3}
    return cell | {"id": grade_id, "metadata": {"nbgrader": defaults | {"grade_id": grade_id} | tags}}


def notebook_of(cells):
    cells = [{"id": f"cell{number}"} | cell for number, cell in enumerate(cells)]
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}


def position(notebook, cell_id):
    return next(index for index, cell in enumerate(notebook["cells"]) if cell.get("id") == cell_id)


def edited(notebook, **changes):
    """A copy in which each named cell has a new source, is replaced by what a function returns for it, or is deleted."""
    notebook = copy.deepcopy(notebook)
    for cell_id, change in changes.items():
        index = position(notebook, cell_id)
        cell = notebook["cells"][index]
        new = [] if change is None else change(cell) if callable(change) else [cell | {"source": change}]
        notebook["cells"][index : index + 1] = new
    return notebook


def after(*cells):
    return lambda cell: [cell, *cells]


def before(*cells):
    return lambda cell: [*cells, cell]


def stripped(notebook):
    cells = [
        {key: value for key, value in cell.items() if key != "id"} | {"metadata": {}} for cell in notebook["cells"]
    ]
    return notebook | {"cells": cells, "metadata": {}, "nbformat_minor": 2}


def solution(header, body):
    indent = "    " * bool(header)
    return code(f"{header}\n{indent}### BEGIN SOLUTION\n{indent}{body}\n{indent}### END SOLUTION".strip())


def check(visible, hidden):
    return code(f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS")


# An ordinary nbgrader assignment that needs no heavy library: 2 + 3 + 4 automatic points and 1 written.
QUIZ = notebook_of(
    [
        markdown("# A short quiz\n\nAnswer every question in the cell below it.", id="intro"),
        tagged(code("import math\n\nprices = [3, 4, 5]"), "given", locked=True),
        markdown("## Doubling\n\nWrite a function that doubles its argument.", id="ask1"),
        tagged(solution("def double(x):", "return 2 * x"), "double", solution=True),
        tagged(
            check("assert double(1) == 2", "assert double(7919) == 15838, 'wanted 15838'"),
            "t1",
            grade=True,
            locked=True,
            points=2,
        ),
        markdown("## Adding up\n\nSet `total` to the sum of the prices.", id="ask2"),
        tagged(solution("", "total = sum(prices)"), "total", solution=True),
        tagged(check("assert total > 0", "assert total == 12"), "t2", grade=True, locked=True, points=3),
        markdown("## Roots\n\nWrite a function that gives the square root.", id="ask3"),
        tagged(solution("def root(x):", "return math.sqrt(x)"), "root", solution=True),
        tagged(check("assert root(4) == 2", "assert root(10201) == 101"), "t3", grade=True, locked=True, points=4),
        markdown("## Why\n\nSay in a sentence why tests matter.", id="ask4"),
        tagged(
            markdown("Award the point for any mention of regressions creeping back."),
            "why",
            grade=True,
            solution=True,
            points=1,
        ),
    ]
)
QUIZ_ANSWERS = {
    "double": "def double(x):\n    return x + x",
    "total": "total = prices[0] + prices[1] + prices[2]",
    "root": "def root(x):\n    return x ** 0.5",
}
