"""Check the source, store the assignment and release it, whenever what it is made from has changed."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from nbgrader.api import MissingEntry

from autograder import files, settings
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.assignment import Assignment
from autograder.release.handout import build_handout, classeval_files, course_material
from autograder.release.leaks import find_leaks
from autograder.release.masters import draft_master, files_for_students, register, write_release
from autograder.release.reference import Reference
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner

_NUMERICAL = ("numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "formulaic", "glum", "matplotlib", "seaborn")
_RELEASE_SETTINGS = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "LockCells", "InstantiateTests")


def current_assignment(course: Course, name: str, runner: Runner) -> Assignment:
    """The stored assignment, rebuilt if its source has changed, and released if it never has been."""
    stored = Assignment.load(course.state(name))
    healthy = stored and not any(master.faults for master in stored.masters)
    if stored and healthy and stored.digest == _digest(course, name) and _is_registered(course, stored):
        return stored
    return prepare(course, name, runner, strict=False, hand_out=not any(course.folder("release", name).glob("*.ipynb")))


def _digest(course: Course, name: str) -> str:
    return files.digest(_ingredients(course, name))


def _ingredients(course: Course, name: str) -> Iterator[str | bytes]:
    """All that a key or a score can depend on. A version number does not show a changed table or a mended function."""
    for path in course.assignment_files(name):
        yield path.relative_to(course.root).as_posix() if path.is_relative_to(course.root) else path.name
        yield path.read_bytes()
    for path in [*classeval_files().values(), *sorted(files.PACKAGE.rglob("*.py"))]:
        yield path.read_bytes()
    for extra in (course.root / path for path in Limits.of(course.config).readable):
        for path in files.files_under(extra).values() if extra.is_dir() else filter(Path.exists, [extra]):
            yield f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"  # these can be too large to read
    for library in _NUMERICAL:
        with suppress(PackageNotFoundError):
            yield version(library)
    yield repr(course.config.Autograde.get("exclude_overwriting") or "")
    yield from (repr(course.config[section]) for section in _RELEASE_SETTINGS)


def _is_registered(course: Course, assignment: Assignment) -> bool:
    with course.gradebook() as gradebook:
        try:
            notebooks = gradebook.find_assignment(assignment.name).notebooks
        except MissingEntry:
            return False
        saved = {(notebook.name, cell.name) for notebook in notebooks for cell in notebook.source_cells}  # saved last
    return saved == {
        (master.name, slot.grade_id) for master in assignment.masters for slot in master.slots if slot.grade_id
    }


def prepare(course: Course, name: str, runner: Runner, *, strict: bool, hand_out: bool) -> Assignment:
    """Check the source, store the assignment, and `hand_out` the student files. A source that fails changes nothing."""
    runner.warm_up()
    digest = _digest(course, name)
    course.gradebook().close()  # creating it is slow, and the template is still loading
    drafts = [draft_master(course, name, path) for path in course.source_notebooks(name)]
    assignment = Assignment(name, digest, [draft.master for draft in drafts])
    if not assignment.questions():
        raise AutograderError(f"{name} has no graded cells. Mark some as tests or answers with nbgrader's toolbar.")
    reference = Reference(course, assignment, drafts, runner)
    problems, leaks = reference.check(), []
    if hand_out:
        student_files = files_for_students(course, name, drafts)
        material = course_material() if reference.is_judged else {}
        handout = build_handout(student_files, material)
        leaks = find_leaks(handout, drafts, course.marking_file(name), material.keys())
    if strict:
        problems = problems + leaks or reference.free_points()
    if problems and (strict or reference.is_judged):  # an ordinary assignment may well have no reference solution
        raise AutograderError(f"{name} is not ready:\n" + "\n".join(f"- {problem}" for problem in problems))
    if reference.is_judged or settings.has_judge(course.config):
        settings.add_our_steps(course.home)
    register(course, name, drafts)
    if hand_out and not leaks:  # grading can go on without a handout
        files.write(course.results(name) / "handout.zip", handout)
        write_release(course, name, student_files)
    assignment.save(course.state(name))
    return assignment
