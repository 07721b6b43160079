"""Gradescope: the autograder zip, and the entry point that it runs for each submission."""

import json
import shutil
import sys
import tempfile
import zipfile
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement

from autograder import files
from autograder.assignment import Assignment, Json
from autograder.course import CONFIG, Course
from autograder.errors import AutograderError
from autograder.intake.entries import list_entries
from autograder.intake.submission import Submission
from autograder.pipeline import Options, grade_submissions
from autograder.publish.standings import Standing
from autograder.release.handout import classeval_files
from autograder.release.prepare import current_assignment
from autograder.run.limits import Limits
from autograder.run.runner import Runner

_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
apt-get update
apt-get install -y python3-venv
python3 -m venv ../installer
../installer/bin/pip install uv
UV_PYTHON_INSTALL_DIR="$PWD/../python" ../installer/bin/uv venv --python {python} ../venv
../installer/bin/uv pip install --compile-bytecode --python ../venv/bin/python -r requirements.txt
"""
_RUN = """#!/usr/bin/env bash
set -euo pipefail
mkdir -p results
chmod go-rwx source/private results
export PATH="$PWD/venv/bin:$PATH" PYTHONPATH="$PWD/source/private:$PWD/source/public"
exec python3 -P -m autograder.lms.gradescope "$PWD" "$(cat source/private/assignment)"
"""
_RELOCATE = """
import pathlib as _pathlib
c.CourseDirectory.root = str(_pathlib.Path(__file__).parent)
c.CourseDirectory.db_url = "sqlite:///gradebook.db"
"""


def write_zip(course: Course, assignment: str) -> tuple[Path, Assignment]:
    """The grader, the checked assignment, and the versions of the libraries installed here."""
    with Runner(course, assignment, Limits.of(course.config), "if possible") as runner:
        checked = current_assignment(course, assignment, runner)
    ours = [*course.source_notebooks(assignment), *course.support_files(assignment).values(), *course.headers()]
    ours += [course.marking_file(assignment), course.root / "autotests.yml", *course.home.glob("*.py")]
    paths = {
        f"private/course/{path.relative_to(course.root).as_posix()}": path
        for path in ours
        if path.is_file() and path.is_relative_to(course.root)
    }
    paths |= {
        f"private/autograder/{name}": path
        for name, path in files.files_under(files.PACKAGE).items()
        if path.suffix in (".py", ".html", ".css")
    }
    paths |= {f"public/{name}": path for name, path in classeval_files().items()}
    content = {name: path.read_bytes() for name, path in paths.items()}
    config = course.home / CONFIG
    content[f"private/course/{CONFIG}"] = (config.read_bytes() if config.exists() else b"") + _RELOCATE.encode()
    texts = {
        "setup.sh": _SETUP.format(python=f"{sys.version_info.major}.{sys.version_info.minor}"),
        "run_autograder": _RUN,
        "private/assignment": assignment,
        "requirements.txt": "".join(f"{name}=={version(name)}\n" for name in _libraries()),
    }
    target = course.results(assignment) / "gradescope.zip"
    with files.replacing(target) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, data in sorted((content | {name: text.encode() for name, text in texts.items()}).items()):
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return target, checked


def _libraries() -> list[str]:
    return [needed.name for needed in map(Requirement, requires("classeval") or []) if not needed.marker]


def grade_one(root: Path, name: str) -> Json:
    """Grade `root`/submission with the ordinary pipeline, in a throwaway copy of the course."""
    with tempfile.TemporaryDirectory() as scratch:
        course = Course(shutil.copytree(root / "source" / "private" / "course", Path(scratch) / "course"))
        submission = Submission("student", lms="Gradescope", entries=list_entries(root / "submission"))
        private = [root / "source" / "private", root / "results", root / "submission_metadata.json"]
        run = grade_submissions(course, name, [submission], Options(confinement="container"), private=private)
        (standing,) = run.published.standings
        if faults := standing.record.staff_notes:  # with no results, Gradescope reports a failure instead of a zero
            raise AutograderError(" ".join(faults))
        return results(standing, run.published.assignment)


def results(standing: Standing, assignment: Assignment) -> Json:
    """results.json. Before grades are published a student sees only what was repaired, or why the file is unreadable."""
    record = standing.record
    common = {"output_format": "text", "visibility": "visible", "stdout_visibility": "hidden"}
    if standing.status == "unreadable":
        return common | {
            "output": "Not graded. " + " ".join(record.notes) + " Please submit again.",
            "extra_data": {"status": "unreadable"},
        }
    automatic = {question: slot for question, slot in assignment.questions().items() if slot.role == "test"}
    tests = [
        {
            "name": assignment.titles()[question],
            "score": standing.marks[question].score,
            "max_score": slot.points,
            "output": "\n".join(finding.line for finding in record.findings[question]),
            "visibility": "after_published",
        }
        for question, slot in automatic.items()
    ]
    needs_a_look = any(standing.marks[question].pending for question in automatic)
    # Notes from the run itself, such as a test that hung, would say something about the hidden tests.
    shown = "\n".join(
        [
            "Your notebook was received. Results appear when grades are published.",
            *record.file_notes,
            *record.file_doubts,
        ]
    )
    notes = {
        "name": "Notes from the autograder",
        "output": "\n".join(record.notes),
        "visibility": "after_published",
        "score": 0,
        "max_score": 0,
    }
    status = {"status": "needs_marking" if needs_a_look else "graded"}
    return common | {"output": shown, "tests": tests + [notes] * bool(record.notes), "extra_data": status}


if __name__ == "__main__":
    try:
        files.write(
            Path(sys.argv[1]) / "results" / "results.json",
            json.dumps(grade_one(Path(sys.argv[1]), sys.argv[2]), indent=1),
        )
    except AutograderError as error:
        sys.exit(str(error))
