"""Check the source, store the assignment and release it, whenever what it is made from has changed."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from autograder import files, settings
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.assignment import Assignment
from autograder.release.handout import build_handout, classeval_files, course_material
from autograder.release.leaks import find_leaks
from autograder.release.masters import Draft, draft_master, files_for_students, write_release
from autograder.release.prose import Quotes, stale_points
from autograder.release.reference import Reference
from autograder.release.unreleased import require_no_stray_notebook, require_released_givens
from autograder.release.upgrade import remove_retired_calls
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.store.cells import is_registered, register
from autograder.store.folder import load_assignment, save_assignment
from autograder.store.migration import migrate
from autograder.store.stored import DamagedFile

_NUMERICAL = ("numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "formulaic", "matplotlib", "seaborn")
_PICKLING = ("cloudpickle", "pyarrow")
_RELEASE_SETTINGS = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "LockCells", "InstantiateTests")


def current_assignment(course: Course, name: str, runner: Runner) -> Assignment:
    """The stored assignment, rebuilt if its source has changed, and released if it never has been."""
    migrate(course, name)
    try:
        stored = load_assignment(course.state(name))
    except DamagedFile:  # nothing is lost, since it is made from the source
        stored = None
    healthy = stored and not any(master.faults for master in stored.masters)
    if stored and healthy and stored.digest == _digest(course, name) and is_registered(course, stored):
        return stored
    return prepare(course, name, runner, strict=False, hand_out=not any(course.folder("release", name).glob("*.ipynb")))


def _digest(course: Course, name: str) -> str:
    return files.digest(_ingredients(course, name))


def _ingredients(course: Course, name: str) -> Iterator[str | bytes]:
    """All that a key or a score can depend on. A version number does not show a changed table or a mended function."""
    for path in course.assignment_files(name):
        yield path.relative_to(course.root).as_posix() if path.is_relative_to(course.root) else path.name
        yield path.read_bytes()
    yield files.own_code()
    yield from (path.read_bytes() for path in classeval_files().values())
    for extra in (course.root / path for path in Limits.of(course.config).readable):
        for path in files.files_under(extra).values() if extra.is_dir() else filter(Path.exists, [extra]):
            yield f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"  # these can be too large to read
    yield repr(sys.version_info[:2])  # a pickled function is for one version of Python
    for library in _NUMERICAL + _PICKLING:
        with suppress(PackageNotFoundError):
            yield version(library)
    yield repr(course.config.Autograde.get("exclude_overwriting") or "")
    yield from (repr(course.config[section]) for section in _RELEASE_SETTINGS)


def _with_quotes(course: Course, name: str, draft: Draft, quotes: Quotes | None) -> Draft:
    """The draft again, now that the values for its text are known."""
    if not quotes:
        return draft
    filled = draft_master(course, name, draft.folder / f"{draft.master.name}.ipynb", quotes)
    return replace(filled, master=replace(draft.master, slots=filled.master.slots))


def prepare(course: Course, name: str, runner: Runner, *, strict: bool, hand_out: bool) -> Assignment:
    """Check the source, store the assignment, and `hand_out` the student files. A source that fails changes nothing."""
    migrate(course, name)
    runner.warm_up()
    upgraded = remove_retired_calls(course, name)
    digest = _digest(course, name)
    course.gradebook().close()  # creating it is slow, and the template is still loading
    drafts = [draft_master(course, name, path) for path in course.source_notebooks(name)]
    assignment = Assignment(name, digest, [draft.master for draft in drafts], remarks=upgraded)
    if not assignment.questions:
        raise AutograderError(f"{name} has no graded cells. Mark some as tests or answers with nbgrader's toolbar.")
    require_no_stray_notebook(course, assignment, hand_out=hand_out)
    reference = Reference(course, assignment, runner)
    problems, leaks = reference.check(), []
    if reference.is_judged and not hand_out:
        require_released_givens(course, assignment)
    conditions = reference.broken_conditions()
    if problems or strict:
        problems = conditions + problems
    else:  # the handout is out, and its model answers are only for markers to read
        assignment.warnings += [f"Check the model answers. {condition}" for condition in conditions]
    unquotable = reference.work_out_quotes()
    problems = problems or unquotable + reference.run_slips()
    drafts = [_with_quotes(course, name, draft, reference.quotes.get(draft.master.name)) for draft in drafts]
    assignment = replace(assignment, masters=[draft.master for draft in drafts])
    assignment.remarks += [remark for draft in drafts for remark in stale_points(draft.originals)]
    if hand_out:
        student_files = files_for_students(course, name, drafts)
        material = course_material(assignment) if reference.is_judged else {}
        handout = build_handout(student_files, material)
        leaks = find_leaks(handout, drafts, course.marking_file(name), material.keys())
    if strict:
        problems = problems + leaks or reference.free_points()
    if problems and (strict or reference.is_judged):  # an ordinary assignment may well have no reference solution
        raise AutograderError(f"{name} is not ready:\n" + "\n".join(f"- {problem}" for problem in problems))
    if reference.is_judged or settings.has_judge(course.config) or any(draft.has_blanks for draft in drafts):
        settings.add_our_steps(course.home)
    register(course, assignment)
    if hand_out and not leaks:  # grading can go on without a handout
        files.write(course.results(name) / "handout.zip", handout)
        write_release(course, name, student_files)
    save_assignment(course.state(name), assignment)
    return assignment
