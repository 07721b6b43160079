"""Gradescope: the autograder zip, and the entry point that it runs for each submission."""

import json
import math
import sys
import zipfile
from importlib.metadata import requires, version
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement

from autograder import files
from autograder.commands.grade_submission import Graded, Grader
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.intake.entries import list_entries
from autograder.model.as_json import from_json, to_json
from autograder.model.assignment import Assignment, Json
from autograder.model.facts import Attempt, now
from autograder.model.pool import Pool
from autograder.release.reference import ReferenceRun
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.settings import CONFIG
from autograder.store.facts import Store
lazy from autograder.commands.editions import ready_to_run
lazy from autograder.commands.opening import working_on
lazy from autograder.release.masters import draft_master

# Gradescope allows 768 MB and 10 minutes unless told otherwise, and the grader and the libraries need a share.
_OUR_MB, _OUR_SECONDS = 448, 120
_WITHIN_ITS_DEFAULTS = {"memory_mb": 768 - _OUR_MB, "submission_seconds": 600 - _OUR_SECONDS}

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
cp source/private/unfinished.json results/results.json  # stands if the grader fails or is killed
export PATH="$PWD/venv/bin:$PATH" PYTHONPATH="$PWD/source/private:$PWD/source/public"
python3 -P -m autograder.gradescope "$PWD" || echo "The grader failed." >&2
"""
_RELOCATE = """
import pathlib as _pathlib
c.CourseDirectory.root = str(_pathlib.Path(__file__).parent)
"""
_SHOWN_AS = {"output_format": "text", "visibility": "visible", "stdout_visibility": "hidden"}


def limits_of(course: Course) -> Limits:
    """Our limits inside Gradescope's, except where the course has set one by name."""
    limits = Limits.of(course.config)
    for name, most in _WITHIN_ITS_DEFAULTS.items():
        if name not in course.config.Limits:
            setattr(limits, name, min(getattr(limits, name), most))
    return limits


def container_for(limits: Limits) -> tuple[int, int]:
    """The megabytes and minutes that Gradescope must allow."""
    return limits.memory_mb + _OUR_MB, math.ceil((limits.submission_seconds + _OUR_SECONDS) / 60)


def write_zip(course: Course, name: str) -> tuple[Path, Assignment]:
    """The grader, the assignment with its key, and the versions of the libraries that the key was made with."""
    with working_on(course) as record:
        with Runner(course, name, Limits.of(course.config), "if possible") as runner:
            assignment = ready_to_run(Store(record, name), runner)
        _require_room(course, assignment)
        assignment.remarks[:] = record.notices
        return _write_zip(course, assignment), assignment


def _write_zip(course: Course, assignment: Assignment) -> Path:
    name = assignment.name
    ours = [*course.assignment_files(name), *course.home.glob("*.py")]
    paths = {
        f"private/course/{path.relative_to(course.root).as_posix()}": path
        for path in ours
        if path.is_relative_to(course.root)
    }
    paths |= {
        f"private/autograder/{file}": path
        for file, path in files.files_under(files.PACKAGE).items()
        if path.suffix == ".py"
    }
    paths |= {f"public/{file}": path for file, path in files.classeval_files().items()}
    content = {file: path.read_bytes() for file, path in paths.items()}
    config = course.home / CONFIG
    content[f"private/course/{CONFIG}"] = (config.read_bytes() if config.exists() else b"") + _RELOCATE.encode()
    unfinished = _not_graded("needs_marking", "The autograder could not finish. Please tell your instructor.")
    texts = {
        "setup.sh": _SETUP.format(python=f"{sys.version_info.major}.{sys.version_info.minor}"),
        "run_autograder": _RUN,
        "private/assignment.json": to_json(assignment),
        "private/unfinished.json": json.dumps(unfinished),
        "requirements.txt": "".join(f"{library}=={version(library)}\n" for library in _libraries()),
    }
    target = course.results(name) / "gradescope.zip"
    with files.replacing(target) as draft, zipfile.ZipFile(draft, "w") as archive:
        for file, data in sorted((content | {file: text.encode() for file, text in texts.items()}).items()):
            info = zipfile.ZipInfo(file)
            info.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return target


def _require_room(course: Course, assignment: Assignment) -> None:
    """Right work must not fail there for want of memory or time."""
    name, limits = assignment.name, limits_of(course)
    drafts = [draft_master(course, name, path, Pool()) for path in course.source_notebooks(name)]
    with Runner(course, name, limits, "if possible") as runner:
        ReferenceRun(course, Assignment(name, "", [draft.master for draft in drafts]), runner).check()
    for draft, master in zip(drafts, assignment.masters, strict=True):
        if failing := sorted(draft.master.faults.keys() - master.faults.keys()):
            raise AutograderError(
                f"The reference solution fails {', '.join(failing)} within {limits.memory_mb} MB and "
                f"{limits.submission_seconds:g} seconds. Raise the limits in Gradescope's autograder settings, then set "
                f"c.Limits.memory_mb or c.Limits.submission_seconds in {CONFIG}."
            )


def _libraries() -> list[str]:
    """pandas keeps text in pyarrow where it finds it, and the reference's pickled tables then need it too."""
    ours = [needed.name for needed in map(Requirement, requires("classeval-course") or []) if not needed.marker]
    return ours + (["pyarrow"] if find_spec("pyarrow") else [])


def grade_one(root: Path) -> Json:
    """Grade `root`/submission against the key in the zip. There is no gradebook to keep, and nothing to publish."""
    private = root / "source" / "private"
    course, assignment = Course(private / "course"), from_json(Assignment, (private / "assignment.json").read_bytes())
    attempt, entries = Attempt(1, now(), "Gradescope", "Gradescope", []), list_entries(root / "submission")
    hidden = [private, root / "results", root / "submission_metadata.json"]
    with Runner(course, assignment.name, limits_of(course), "container", hidden) as runner:
        runner.warm_up()
        grader = Grader(course, assignment, runner)
        grader.get_ready()
        return results(grader.grade("student", attempt, entries), assignment)


def _not_graded(status: str, why: str) -> Json:
    """Gradescope rejects results that have no score."""
    output = f"Not graded, and the 0 is only a placeholder. {why}"
    return _SHOWN_AS | {"score": 0, "output": output, "extra_data": {"status": status}}


def results(graded: Graded, assignment: Assignment) -> Json:
    """results.json. Before grades are published a student sees only what was repaired, or why the file is unreadable."""
    result = graded.result
    if result.state == "unreadable":
        return _not_graded("unreadable", " ".join([*result.notes, "Please submit again."]))
    automatic = {question: slot for question, slot in assignment.questions.items() if slot.role == "test"}
    waiting = [question for question in automatic if (one := result.questions[question]).held or one.score is None]
    titles = assignment.titles
    tests = [
        {
            "name": titles[question] + (" (for a person to check)" if question in waiting else ""),
            "score": result.questions[question].score or 0,
            "max_score": slot.points,
            "output": "\n".join(finding.line for finding in result.questions[question].findings),
            "visibility": "after_published",
        }
        for question, slot in automatic.items()
    ]
    for name, notes, visibility in [
        ("Notes from the autograder", result.notes, "after_published"),
        ("For the instructor", result.staff_notes, "hidden"),
    ]:
        if notes:
            tests.append(
                {"name": name, "score": 0, "max_score": 0, "output": "\n".join(notes), "visibility": visibility}
            )
    # Notes from the run itself, such as a test that hung, would say something about the hidden tests.
    received = "Your notebook was received. Results appear when grades are published."
    return _SHOWN_AS | {
        "output": "\n".join([received, *graded.file_notes]),
        "extra_data": {"status": "needs_marking" if waiting else "graded"},
        **({"tests": tests} if tests else {"score": 0}),
    }


if __name__ == "__main__":
    files.write(Path(sys.argv[1]) / "results" / "results.json", json.dumps(grade_one(Path(sys.argv[1])), indent=1))
