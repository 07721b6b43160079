"""Make the key by running the reference solution, check the source, and release it."""

from dataclasses import replace
from importlib.metadata import PackageNotFoundError, version

from nbgrader.api import MissingEntry

from autograder import files
from autograder.assignment import Assignment, Master
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.judge.incidents import environment_trouble
from autograder.judge.notebook import judge_tests
from autograder.release.handout import write_handout
from autograder.release.leaks import find_leaks
from autograder.release.masters import Draft, draft_master, files_for_students, register, write_release
from autograder.repair.placed import Placed, blank
from autograder.run.runner import Runner
from autograder.run.session import Outcome
from autograder.run.steps import steps_of

_MACHINE_ERRORS = ("PermissionError", "FileNotFoundError", "OSError", "URLError", "ConnectionError", "MemoryError")


def current_assignment(course: Course, name: str, runner: Runner) -> Assignment:
    """The stored assignment, rebuilt if its source has changed, and released if it never has been."""
    stored = Assignment.load(course.state(name))
    healthy = stored and not any(master.faults for master in stored.masters)
    if stored and healthy and stored.digest == _digest(course, name) and _is_registered(course, stored):
        return stored
    return prepare(course, name, runner, strict=False, hand_out=not any(course.folder("release", name).glob("*.ipynb")))


def _digest(course: Course, name: str) -> str:
    paths = [*course.source_notebooks(name), *course.support_files(name).values(), *course.headers()]
    paths += [course.marking_file(name), course.root / "autotests.yml"]
    try:
        grader = version("classeval")
    except PackageNotFoundError:  # on Gradescope the packages are not installed
        grader = ""
    editable = repr(course.config.Autograde.get("exclude_overwriting") or "")
    return files.digest(
        [grader, editable, *(piece for path in paths if path.is_file() for piece in (path.name, path.read_bytes()))]
    )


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
    judged = any("classeval.checks" in slot.cell["source"] for slot in assignment.questions().values())
    problems = _run_reference(course, assignment, drafts, runner, judged)
    if strict or (judged and hand_out):
        support = {file: path.read_bytes() for file, path in course.support_files(name).items()}
        problems += find_leaks(drafts, support)
    if strict and not problems:
        problems += _free_points(course, assignment, runner)
    if problems and (strict or judged):  # an ordinary assignment may well have no reference solution
        raise AutograderError(f"{name} is not ready:\n" + "\n".join(f"- {problem}" for problem in problems))
    if judged:
        course.enable_judge()
    register(course, name, drafts)
    if hand_out:
        student_files = files_for_students(course, name, drafts)
        write_handout(course.results(name) / "handout.zip", student_files, with_lessons=judged)
        write_release(course, name, student_files)
    assignment.save(course.state(name))
    return assignment


def _run_reference(
    course: Course, assignment: Assignment, drafts: list[Draft], runner: Runner, judged: bool
) -> list[str]:
    """Fill in each master's key and faults. The problems that keep the reference from full marks."""
    notebooks = [
        [replace(cell, source=source) for cell, source in zip(blank(draft.master).cells, draft.solved, strict=True)]
        for draft in drafts
    ]
    runs = runner.run_own([steps_of(cells) for cells in notebooks])
    problems: list[str] = []
    rubric = {}
    if judged:
        from autograder.judge.rubric import load_rubric

        rubric = load_rubric(course.marking_file(assignment.name))
        assignment.reread = {grade_id: question.reread for grade_id, question in rubric.items()}
        known = {slot.grade_id for slot in assignment.questions().values()}
        problems += [f"The marking file has {grade_id}, which is not a question." for grade_id in rubric.keys() - known]
    for master, cells, outcomes in zip(assignment.masters, notebooks, runs, strict=True):
        outputs = _test_outputs(cells, outcomes)
        if judged:
            problems += _make_key(master, rubric, outputs)
        verdicts = judge_tests(master, rubric, outputs, "")
        trouble = first_error = ""
        for cell, outcome in zip(cells, outcomes, strict=True):
            if error := outcome.error:
                first_error = first_error or f"{error['ename']}: {error['evalue']}"
                if outcome.stopped or environment_trouble(outcome) or error["ename"] in _MACHINE_ERRORS:
                    trouble = (
                        trouble
                        or f"the reference solution cannot run here either ({error['ename']}: {error['evalue']})"
                    )
            if not (cell.is_test and (slot := cell.slot)):
                continue
            complaint = "".join(
                one["text"] for one in outcome.outputs if one.get("name") == "stderr" and "✗" in one["text"]
            )
            if verdicts[slot.grade_id].score != slot.points or error or (complaint and slot.grade_id in master.key):
                why = (
                    first_error
                    or complaint.strip()
                    or verdicts[slot.grade_id].fault
                    or "it earns only part of the points"
                )
                problems.append(f"The reference solution does not earn full marks on {slot.grade_id}: {why}")
                master.faults |= {slot.grade_id: trouble} if trouble else {}
            first_error = ""
    return problems


def _test_outputs(cells: list[Placed], outcomes: list[Outcome]) -> dict[str, list[dict]]:
    return {
        cell.slot.grade_id: outcome.outputs
        for cell, outcome in zip(cells, outcomes, strict=True)
        if cell.is_test and cell.slot
    }


def _make_key(master: Master, rubric: dict, outputs: dict[str, list[dict]]) -> list[str]:
    from autograder.judge.rubric import Question
    from autograder.judge.values import make_key, reports_in, values_of

    reports = {grade_id: reports_in(cell) for grade_id, cell in outputs.items()}
    key_values, problems = values_of(list(reports.values())), []
    for slot in (slot for slot in master.slots if slot.role == "test"):
        question = rubric.get(slot.grade_id, Question())
        if reports[slot.grade_id] or question.parts:
            try:
                master.key[slot.grade_id] = make_key(question, reports[slot.grade_id], key_values)
            except Exception as error:
                problems.append(f"There is no key for {slot.grade_id}: {error} ({type(error).__name__})")
        elif "classeval.checks" in slot.cell["source"] and "assert" not in slot.cell["source"] and slot.points:
            problems.append(
                f"{slot.grade_id} reports no value, so any answer would pass. Add hidden.report(...) to its hidden tests."
            )
    return problems


def _free_points(course: Course, assignment: Assignment, runner: Runner) -> list[str]:
    """A judged test that the blank notebook passes has its solution outside the solution region."""
    masters = [master for master in assignment.masters if master.key]
    if not masters:
        return []
    from autograder.judge.rubric import load_rubric

    rubric, notebooks = load_rubric(course.marking_file(assignment.name)), [blank(master).cells for master in masters]
    runs = runner.run_own([steps_of(cells) for cells in notebooks])
    return [
        f"The blank notebook earns points on {grade_id}, so its solution would reach students."
        for master, cells, outcomes in zip(masters, notebooks, runs, strict=True)
        for grade_id, verdict in judge_tests(master, rubric, _test_outputs(cells, outcomes), "").items()
        if verdict.score and grade_id in master.key
    ]
