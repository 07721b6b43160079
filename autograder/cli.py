"""The command line. It only parses and prints, and imports nothing heavy until a command runs."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from autograder import hooks
from autograder.errors import AutograderError
from autograder.model.pool import MOST_VARIANTS
lazy from autograder.commands import adjust as adjusting
lazy from autograder.commands import export as exporting
lazy from autograder.commands import forget as forgetting
lazy from autograder.commands import grade as grading
lazy from autograder.commands import release as releasing
lazy from autograder.commands.init import start_from
lazy from autograder.commands.lessons import write_lessons
lazy from autograder.commands.options import Options
lazy from autograder.console import results as console
lazy from autograder.console.adjustments import show_adjusted, show_history
lazy from autograder.console.desk import show_closed, show_links
lazy from autograder.console.forgetting import ask_to_forget, show_forgotten
lazy from autograder.console.terminal import progress_bar
lazy from autograder.course import Course, add_homework, default_folder, locked, open_course, require_course
lazy from autograder.demo.course import run_demo
lazy from autograder.desk.server import serve
lazy from autograder.gradescope import limits_of, write_zip
lazy from autograder.lms.sheet import Columns
lazy from autograder.log import show_the_log
lazy from autograder.release.variants import Wanted
lazy from autograder.sandbox import libraries, processes
lazy from autograder.sandbox.processes import Launcher
lazy from autograder.sandbox.runner import Confinement

app = typer.Typer(
    help="Release, grade, mark and return a Jupyter assignment. To see it all at work: autograder demo",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)

CourseOption = Annotated[
    Path | None,
    typer.Option("--course", metavar="DIR", help="The course. Default: this folder if it is one, else ./course."),
]
AssignmentOption = Annotated[str | None, typer.Option(metavar="NAME", help="The assignment. Default: the only one.")]
WorksheetOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Moodle's grading worksheet or Canvas's gradebook CSV. It is remembered."),
]
GradeColumn = Annotated[
    str | None, typer.Option(metavar="HEADING", help="The worksheet's grade column, if it cannot be told.")
]
CommentColumn = Annotated[str | None, typer.Option(metavar="HEADING", help="The worksheet's comment column, likewise.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", help="Print the log too: what ran, and any fault inside the grader.")
]
Unconfined = Annotated[bool, typer.Option("--unconfined", help="Let student code read and change all that you can.")]


@contextmanager
def _working_on(folder: Path | None, assignment: str | None, *, create: bool = False) -> Iterator[tuple[Course, str]]:
    """The course and the assignment, under the course's lock."""
    folder = folder or default_folder()
    if not create:
        require_course(folder)
    with locked(folder):
        course = open_course(folder, create=create)
        yield course, course.pick_assignment(assignment)


def _launch_for(folder: Path | None, assignment: str | None) -> Launcher:
    """Opening a course is slow, so this looks where the source usually is. The runner adds any library that it misses."""
    notebooks = (folder or default_folder()).glob("source/[!.]*/[!.]*.ipynb")
    return processes.launch(libraries.imported_by(one for one in notebooks if assignment in (None, one.parent.name)))


@app.command()
def demo(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("demo")) -> None:
    """Make a course with a simulated class, grade it, and show the results."""
    with progress_bar() as progress:
        course, run = run_demo(folder, progress)
    console.show_demo(course, run)


@app.command()
def lessons(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("lessons")) -> None:
    """Write the lessons as web pages, and the class worksheet with its key."""
    write_lessons(folder)
    console.show_lessons(folder)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    old: Annotated[
        Path | None, typer.Option("--from", metavar="OLD", help="Start from this course, without its students.")
    ] = None,
    assignment: Annotated[
        str, typer.Option(metavar="NAME", help="homework5, or homework6, which shows every kind of answer.")
    ] = "homework5",
) -> None:
    """Make an nbgrader course that holds one of our assignments, or add it to a course."""
    if old:
        console.show_started_from(start_from(folder, old))
    else:
        with locked(folder):
            console.show_init(add_homework(folder, assignment), assignment)


@app.command()
def release(
    course: CourseOption = None,
    assignment: AssignmentOption = None,
    variants: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_VARIANTS, metavar="N", help="Give students N sets of numbers. It is remembered."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=10**18, metavar="S", help="Draw other numbers, as for a new year.")
    ] = None,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Also write solutions.html, to post after the deadline.")
    ] = False,
    verbose: Verbose = False,
) -> None:
    """Check the source, then write the student notebook and the handout zip."""
    if verbose:
        show_the_log()
    with _working_on(course, assignment) as (opened, name):
        with progress_bar("Trying variants") as progress:
            released = releasing.release(opened, name, Wanted(variants, seed, progress), solutions=solutions)
        console.show_release(opened, released)


@app.command()
def grade(
    submissions: Annotated[
        Path | None,
        typer.Argument(help="An LMS zip, a folder or one notebook. Default: the course's submitted folder."),
    ] = None,
    course: CourseOption = None,
    assignment: AssignmentOption = None,
    worksheet: WorksheetOption = None,
    grade_column: GradeColumn = None,
    comment_column: CommentColumn = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Submissions to run at once. Default: one per core.")] = None,
    cell_timeout: Annotated[
        float | None,
        typer.Option(min=0.01, metavar="SECONDS", help="Time for one cell. Default: 30. It is remembered."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged submissions again. Marks are kept.")] = False,
    unconfined: Unconfined = False,
    verbose: Verbose = False,
) -> None:
    """Grade, record and publish. Makes and releases the course first if it is missing."""
    if verbose:
        show_the_log()
    if submissions and not submissions.exists():
        raise AutograderError(f"There is no file or folder at {submissions}.")
    with (
        closing(_launch_for(course, assignment)) as launcher,  # its libraries load while ours do
        _working_on(course, assignment, create=submissions is not None) as (opened, name),
        progress_bar() as progress,
    ):
        columns = Columns(grade_column, comment_column)
        confinement: Confinement = "off" if unconfined else "required"
        options = Options(jobs, cell_timeout, force, confinement, worksheet, columns, progress, launcher)
        run = grading.grade(opened, name, submissions, options)
    console.show_run(opened, run)
    if run.failed:
        raise AutograderError(f"The grader itself failed on {run.failed} submission(s). They have no score yet.")


@app.command()
def review(
    course: CourseOption = None,
    assignment: AssignmentOption = None,
    marker: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Print a link for this marker too. Repeat it for each.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="The port on this machine, or the next free one. Default: as last time."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser.")] = True,
) -> None:
    """Open the marking desk, for the written answers and anything that is held."""
    require_course(course := course or default_folder())
    opened = Course(course)
    name = opened.pick_assignment(assignment)
    serve(opened, name, marker or [], port, show_links, open_browser=browser)
    show_closed(opened, name)


@app.command()
def export(
    course: CourseOption = None,
    assignment: AssignmentOption = None,
    worksheet: WorksheetOption = None,
    grade_column: GradeColumn = None,
    comment_column: CommentColumn = None,
) -> None:
    """Publish again after marking. Runs no student code."""
    with _working_on(course, assignment) as (opened, name):
        console.show_published(opened, exporting.export(opened, name, worksheet, Columns(grade_column, comment_column)))


@app.command()
def adjust(
    student: Annotated[
        str | None, typer.Argument(help="An id, a name or an address. Leave it out for the whole class.")
    ] = None,
    attempt: Annotated[int | None, typer.Option(metavar="N", help="Count this attempt, and not the newest.")] = None,
    extend: Annotated[float | None, typer.Option(metavar="DAYS", help="Give an extension.")] = None,
    excuse: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION", help="Leave out a question, by its id or number, and scale the rest."),
    ] = None,
    late_penalty: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="Charge this share of the maximum for each started day.")
    ] = None,
    days_late: Annotated[
        float | None,
        typer.Option(metavar="DAYS", help="Say how late an attempt is. With no student: each one that is not known."),
    ] = None,
    due: Annotated[
        str | None, typer.Option(metavar="DATE", help='Set the due date, as in "2027-01-02 23:59 -0500".')
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take back what the options name or, with none, everything.")
    ] = False,
    course: CourseOption = None,
    assignment: AssignmentOption = None,
    unconfined: Unconfined = False,
) -> None:
    """Choose an attempt, extend, excuse or charge for lateness, and publish again. With no option, show the history."""
    request = adjusting.Request(student, attempt, extend, days_late, excuse or [], late_penalty, undo, due)
    with _working_on(course, assignment) as (opened, name):
        if request.is_question:
            show_history(*adjusting.look_up(opened, name, student))
        else:
            options = Options(confinement="off" if unconfined else "required")
            show_adjusted(opened, adjusting.adjust(opened, name, request, options))


@app.command()
def forget(
    student: Annotated[str, typer.Argument(help="An id, a name or an address.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    course: CourseOption = None,
    assignment: Annotated[
        str | None, typer.Option(metavar="NAME", help="The assignment in which they have this id, if that matters.")
    ] = None,
) -> None:
    """Erase one person's files, marks, pages and rows from every assignment. It first says what will go."""
    require_course(course := course or default_folder())
    agrees = partial(ask_to_forget, confirm=(lambda _: True) if yes else typer.confirm)
    show_forgotten(forgetting.forget(Course(course), student, assignment, agrees))


@app.command()
def gradescope(course: CourseOption = None, assignment: AssignmentOption = None) -> None:
    """Write the Gradescope autograder zip."""
    with _working_on(course, assignment) as (opened, name):
        console.show_gradescope(*write_zip(opened, name), limits_of(opened))


def main() -> None:
    """Run a command, ending any foreseeable failure with a message instead of a traceback."""
    hooks.skip_nbgraders_server()
    gc.set_threshold(100_000)  # a large class is many small objects, which the default would sweep again and again
    atexit.register(gc.freeze)  # or Python spends a third of a second taking the libraries apart
    # A name must not end the run on a terminal that lacks its letters.
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="autograder", windows_expand_args=False)
    except AutograderError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(
            f"Error: {error}. No student is to blame and no grade is lost; run the command again once that is fixed."
        )
    except Exception as error:
        library = type(error).__module__.partition(".")[0]  # by name, so that neither has to be imported here
        if library == "traitlets":
            sys.exit(f"Error: a setting in nbgrader_config.py is wrong. {error}")
        if library in ("sqlalchemy", "sqlite3"):
            sys.exit(
                f"Error: a database of the course cannot be used: {getattr(error, 'orig', error)}. If gradebook.db is old, see "
                "`nbgrader db upgrade`. If it is damaged, move it away and run the command again: it is made anew from the "
                "record, without any mark typed in Formgrader since the last autograder command."
            )
        raise
