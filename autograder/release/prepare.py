"""Check the source, store the assignment and release it, whenever what it is made from has changed."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version
from itertools import combinations
from pathlib import Path

from autograder import files, settings
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.assignment import Assignment, Master
from autograder.release.handout import build_handout, classeval_files, course_material
from autograder.release.leaks import find_leaks
from autograder.release.masters import Draft, draft_master, files_for_students, write_release
from autograder.release.prose import Quotes, stale_points
from autograder.release.reference import Reference
from autograder.release.upgrade import remove_retired_calls
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.store.autograded import read_cells
from autograder.store.cells import is_registered, register
from autograder.store.folder import load_assignment, save_assignment
from autograder.store.migration import migrate
from autograder.store.stored import DamagedFile

_ALIKE = 0.7  # the share of their questions that a notebook and its copy have in common
_NUMERICAL = ("numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "formulaic", "glum", "matplotlib", "seaborn")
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


def _require_no_stray_notebook(course: Course, assignment: Assignment, *, hand_out: bool) -> None:
    """Every notebook in the source folder counts toward the maximum, whether or not it was meant to."""
    folder = course.folder("source", assignment.name)
    graded = [master for master in assignment.masters if any(slot.is_question for slot in master.slots)]
    for one, other in combinations(sorted(graded, key=lambda master: len(master.name)), 2):
        if _is_copy(other, one):
            raise AutograderError(
                f"{other.name}.ipynb is a copy of {one.name}.ipynb, so every question would count twice. "
                f"Move the one that you do not want out of {folder}."
            )
    for master in [] if hand_out else graded:
        released = course.folder("release", assignment.name) / f"{master.name}.ipynb"
        given = {cell.get("metadata", {}).get("nbgrader", {}).get("grade_id") for cell in read_cells(released) or []}
        new = [slot.grade_id for slot in master.slots if slot.is_answer and slot.grade_id not in given]
        if new or not released.is_file():
            what = f"The answer cell {new[0]} of {released.name}" if released.is_file() else released.name
            raise AutograderError(
                f"{what} was never released, so no student can have answered it. Take it out of {folder}, "
                "or run `autograder release` if it is meant to count."
            )


def _is_copy(copy: Master, original: Master) -> bool:
    def questions(master: Master) -> set[tuple[str, str, str]]:
        """Each with the text above it. A header, which every notebook shares, plays no part."""
        pairs = zip([master.slots[-1], *master.slots], master.slots, strict=False)
        return {(slot.grade_id, above.released, slot.cell["source"]) for above, slot in pairs if slot.is_question}

    ours, theirs = questions(copy), questions(original)
    return copy.name.startswith(f"{original.name}-Copy") or len(ours & theirs) > _ALIKE * max(len(ours), len(theirs))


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
    _require_no_stray_notebook(course, assignment, hand_out=hand_out)
    reference = Reference(course, assignment, runner)
    problems, leaks = reference.check(), []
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
        material = course_material() if reference.is_judged else {}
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
