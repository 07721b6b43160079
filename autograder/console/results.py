"""What the commands print about releases and results."""

from collections import Counter
from pathlib import Path

from rich.table import Table
from rich.text import Text

from autograder.commands.grade import Run
from autograder.console.terminal import command, say, short, show, show_next
from autograder.course import Course
from autograder.gradescope import container_for
from autograder.lms import canvas, moodle
from autograder.model.assignment import Assignment
from autograder.model.facts import Person
from autograder.model.grade import Grade, Status, format_points
from autograder.publish.results import Published
from autograder.release.handout import contents
from autograder.sandbox.limits import Limits
lazy from autograder.commands.lessons import KEY, SITE, WORKSHEET

_LONGEST_TABLE = 40
_MOST_CHANGES = 10
_COLOURS: dict[Status, str] = {"graded": "green", "needs_marking": "yellow", "unreadable": "red", "missing": "red"}


def show_init(course: Course, name: str) -> None:
    """After init."""
    say(f"The assignment, with its solutions, is in {short(course.folder('source', name))}.")
    show_next(f"Check it and make the handout: {command(course, name, 'release')}")


def show_lessons(folder: Path) -> None:
    """After lessons."""
    say(f"The lessons as web pages: {short(folder / SITE)}. Post that whole folder.")
    say(f"To print for class: {short(folder / WORKSHEET)}. Its key is {short(folder / KEY)}.")


def show_started_from(course: Course) -> None:
    """After init --from."""
    names = course.assignments()
    say(f"{short(course.home)} has {', '.join(names)}, with the rubrics, the late penalty and the limits.")
    say("It has no student, no due date and no excusal.")
    show_next(*(f"Check it and make the handout: {command(course, name, 'release')}" for name in names))


def show_release(course: Course, assignment: Assignment) -> None:
    """After release."""
    name = assignment.name
    say(f"Released {name} ({format_points(assignment.max_score)} points) to {short(course.folder('release', name))}.")
    if draws := assignment.pool.draws:
        replaced = f" {sum(draws)} set(s) of numbers failed their trial, and were replaced." if sum(draws) else ""
        say(f"It has {len(draws)} variant(s), from seed {assignment.pool.seed}.{replaced}")
    handout = course.results(name) / "handout.zip"
    say("The reference solution earns every automatic point. No solution was found in the handout, which holds:")
    for line in contents(handout):
        say(f"  {line}")
    for remark in assignment.remarks:
        say(remark, "yellow")
    steps = [
        f"Post {short(handout)} for the students.",
        f"After the deadline: {command(course, name, 'grade DOWNLOAD.zip --worksheet WORKSHEET.csv')}",
    ]
    if (solutions := handout.with_name("solutions.html")).exists():
        steps.append(f"When no more work can arrive, post {short(solutions)}.")
    show_next(*steps)


def show_gradescope(path: Path, assignment: Assignment, limits: Limits) -> None:
    """After gradescope."""
    automatic = sum(slot.points for slot in assignment.questions.values() if slot.role == "test")
    say(f"Wrote {short(path)}. It holds the solutions, so do not post it.")
    for remark in assignment.remarks:
        say(remark, "yellow")
    steps = [
        f"In Gradescope, make a programming assignment with {format_points(automatic)} autograder points, and upload the zip."
    ]
    megabytes, minutes = container_for(limits)
    steps.append(
        f"See that its autograder settings allow {megabytes} MB and {minutes} minutes (the defaults: 768 and 10)."
    )
    if manual := assignment.max_score - automatic:
        steps.append(f"Turn on manual grading there for the other {format_points(manual)} points.")
    show_next(*steps)


def show_run(course: Course, run: Run) -> None:
    """After grade."""
    say(f"Ran {run.graded} submission(s)" + (f"; {run.unchanged} had not changed." if run.unchanged else "."))
    show_published(course, run.published)


def show_demo(course: Course, run: Run) -> None:
    """After demo."""
    say("The students are simulated, and so are the marks on their written answers. Their notebooks really ran.")
    show_run(course, run)


def show_published(course: Course, published: Published) -> None:
    """The closing table, anything that needs a look, and the way on."""
    grades, name = published.grades, published.assignment.name
    if len(grades) <= _LONGEST_TABLE:
        show(_table(grades))
    urgent = [one for one in grades if one.notes and one.status != "graded"]
    routine = [one for one in grades if one.notes and one.status == "graded"]
    say()
    for one in urgent + (routine if len(routine) <= _LONGEST_TABLE else []):
        say(f"{one.person.label}: {' '.join(one.notes)}", _COLOURS[one.status] if one.status != "graded" else "")
    show_changes(published)
    show_problems(published)
    if published.pairs:
        say(f"{len(published.pairs)} pair(s) of students have look-alike work: see the report. No score has changed.")
    counts = Counter(one.status for one in grades)
    say(
        ", ".join(f"{counts[status]} {status}" for status in _COLOURS if counts[status])
        + f". Results are in {short(published.folder)}.",
        "bold",
    )
    if unfinal := counts["needs_marking"] + counts["unreadable"]:
        say(f"{unfinal} score(s) are not final, and are blank in the results.")
    steps = [f"See what to reteach, and who needs attention: {short(published.folder / 'report.html')}"]
    if counts["needs_marking"]:
        steps += [
            f"Mark what is waiting: {command(course, name, 'review')}",
            f"After marking, publish again: {command(course, name, 'export')}",
        ]
    show_next(*steps, *_upload_steps(course, published))


def show_changes(published: Published) -> None:
    """Scores that have moved are named. Those that have only become final are counted."""
    moved = [(person, change) for person, change in published.changes if _had_a_score(person)]
    for person, change in moved[:_MOST_CHANGES]:
        before, after = (format_points(score) or "blank" for score in (change.before, change.after))
        say(f"{person.label}: {before} → {after}. {change.why}", "cyan")
    if published.changes:
        others = len(published.changes) - min(len(moved), _MOST_CHANGES)
        say(
            f"{len(published.changes)} published score(s) changed"
            + (f", {others} of them not shown here" if moved and others else "")
            + f". Each is in {short(published.folder / 'changes.csv')}."
        )


def _had_a_score(person: Person) -> bool:
    return any(change.after is not None for change in person.history[:-1])


def show_problems(published: Published) -> None:
    """Files, rows and damage that the instructor should know of."""
    for problem in published.problems:
        say(problem, "yellow")


def show_upload(course: Course, published: Published) -> None:
    """How to get the results to the students."""
    show_next(*_upload_steps(course, published))


def _table(grades: list[Grade]) -> Table:
    table = Table("Student", "Status", box=None, header_style="bold", pad_edge=False)
    for heading in ("Auto", "Marked", "Score"):
        table.add_column(heading, justify="right", no_wrap=True)
    for one in grades:
        scores = map(format_points, (one.auto_score, one.manual_score, one.score))
        table.add_row(one.person.label, Text(one.status, _COLOURS[one.status]), *scores)
    return table


def _upload_steps(course: Course, published: Published) -> list[str]:
    paths = {
        "worksheet": short(published.folder / "worksheet.csv"),
        "feedback": short(published.folder / "feedback.zip"),
    }
    if published.worksheet:
        steps = {moodle.NAME: moodle.UPLOAD, canvas.NAME: canvas.UPLOAD}[published.worksheet.lms]
        column = published.worksheet.rows[0][published.worksheet.grade].strip()
        export = command(course, published.assignment.name, "export --worksheet FILE")
        return [step.format(**paths, column=column, export=export) for step in steps]
    if any(one.person.lms for one in published.grades):
        return [f"Fill in the LMS's worksheet: {command(course, published.assignment.name, 'export --worksheet FILE')}"]
    return [f"Hand back the pages in {paths['feedback']}. The scores are in grades.csv beside it."]
