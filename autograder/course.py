"""An ordinary nbgrader course folder: its configuration, its folders, its gradebook and its lock."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
lazy from nbgrader.api import Gradebook
lazy from nbgrader.coursedir import CourseDirectory
lazy from sqlalchemy import URL, Engine, make_url

from autograder import files, hooks
from autograder.errors import AutograderError
from autograder.settings import CONFIG, add_our_steps, load_config

HOMEWORK = "homework5"
_HISTORIES = [".git", ".hg", ".svn", ".ipynb_checkpoints"]  # these hold earlier versions of the source
_ANY = "\0"  # stands for any name, and is the one character that no path holds


class Busy(AutograderError):
    """Another command has the course."""


def is_course(folder: Path) -> bool:
    """Whether a folder holds an nbgrader course."""
    return (folder / CONFIG).is_file() or (folder / "gradebook.db").is_file() or any(folder.glob("source/*/*.ipynb"))


def require_course(folder: Path) -> None:
    """Refuse a folder that holds no course, before anything is written there."""
    if not is_course(folder):
        raise AutograderError(
            f"There is no course at {folder}. Name one with --course, or make one: "
            f"autograder init {shlex.quote(str(folder))}"
        )


def default_folder() -> Path:
    """The current folder if it is a course, else ./course."""
    return Path.cwd() if is_course(Path.cwd()) else Path.cwd() / "course"


class Course:
    """Where everything in one course lives.

    nbgrader reads paths as glob patterns and as URLs. We never do, so that a course can have any name.
    """

    def __init__(self, folder: Path) -> None:
        self.home = folder.resolve()  # where the configuration is, which is nearly always the root too
        self.config = load_config(self.home)
        elsewhere = self.config.CourseDirectory.get("root")
        if not elsewhere or (self.home / self.config.CourseDirectory.get("source_directory", "source")).is_dir():
            self.config.CourseDirectory.root = str(self.home)
        self.directory = CourseDirectory(config=self.config)
        self.root = Path(self.directory.root)
        self.excluded_students: list[str] = self.directory.student_id_exclude.split(",")
        self.record = self.root / ".autograder" / "record.db"
        self.log = self.root / ".autograder" / "log.txt"
        self.snapshots = self.root / "snapshots"  # outside .autograder, so that they outlive an accident to it
        self._engine: Engine | None = None

    @cached_property
    def db_url(self) -> URL:
        """Where the gradebook is."""
        configured = self.config.CourseDirectory.get("db_url")
        url = make_url(configured) if configured else URL.create("sqlite", database=str(self.root / "gradebook.db"))
        return url.set(database=str(self.home / (url.database or ""))) if url.drivername == "sqlite" else url

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """One of nbgrader's folders: step is source, release, submitted or autograded."""
        return Path(self.directory.format_path(getattr(self.directory, f"{step}_directory"), student, assignment))

    def _folders_like(self, pattern: Path) -> dict[str, Path]:
        """The folders that fit a path with _ANY in it, by the name that stands in its place."""
        start, end = map(re.escape, str(pattern).split(_ANY))
        found = glob.glob(glob.escape(str(pattern)).replace(_ANY, "*"))  # noqa: PTH207
        return {re.sub(rf"\A{start}|{end}\Z", "", path): Path(path) for path in sorted(found) if Path(path).is_dir()}

    def student_folders(self, step: str, assignment: str) -> dict[str, Path]:
        """Each student's submitted or autograded folder, by id."""
        return self._folders_like(self.folder(step, assignment, _ANY))

    def state(self, assignment: str) -> Path:
        """The grader's few files for one assignment that are not facts, such as the markers' links."""
        return self.root / ".autograder" / assignment

    def results(self, assignment: str) -> Path:
        """What the instructor posts or uploads."""
        return self.root / "results" / assignment

    def marking_file(self, assignment: str) -> Path:
        """It is optional, and is outside source/, all of which nbgrader hands to students."""
        return self.root / "marking" / f"{assignment}.py"

    def source_notebooks(self, assignment: str) -> list[Path]:
        """The instructor's notebooks, in the order that they run."""
        return sorted(self.folder("source", assignment).glob("[!.]*.ipynb"))

    def support_files(self, assignment: str) -> dict[str, Path]:
        """The assignment's other files, by their path beside the notebooks."""
        source = self.folder("source", assignment)
        ignored = [*self.directory.ignore, *_HISTORIES, "*.ipynb"]
        found = {path.relative_to(source): path for path in sorted(source.rglob("*")) if path.is_file()}
        return {
            name.as_posix(): path
            for name, path in found.items()
            if not any(fnmatch(part, pattern) for part in name.parts for pattern in ignored)
        }

    def headers(self) -> list[Path]:
        """The header and footer notebooks that the configuration adds to every assignment."""
        return [self.root / name for end in ("header", "footer") if (name := self.config.IncludeHeaderFooter.get(end))]

    def assignment_files(self, assignment: str) -> list[Path]:
        """Every file of the course that an assignment is made from."""
        paths = [*self.source_notebooks(assignment), *self.support_files(assignment).values(), *self.headers()]
        return [path for path in [*paths, self.marking_file(assignment), self.root / "autotests.yml"] if path.is_file()]

    def assignments(self) -> list[str]:
        """The names of the assignments in source/."""
        return [name for name in self._folders_like(self.folder("source", _ANY)) if self.source_notebooks(name)]

    def pick_assignment(self, name: str | None) -> str:
        """The assignment of that name, or the only one."""
        names = self.assignments()
        if not names:
            raise AutograderError(f"{self.root} has no assignment in its source folder. Add one with: autograder init")
        if name in names or (name is None and len(names) == 1):
            return name or names[0]
        problem = f"There is no assignment called {name!r}." if name else "This course has several assignments."
        raise AutograderError(f"{problem} Choose with --assignment: {', '.join(names)}.")

    def gradebook(self) -> Gradebook:
        """nbgrader's gradebook, created whole or not at all."""
        url, course_id = self.db_url, self.directory.course_id or "default_course"
        hooks.run_alembic_here()
        if self.lacks_a_gradebook():
            with files.replacing(Path(url.database or "")) as draft:
                Gradebook(url.set(database=str(draft)), course_id).close()
        return Gradebook(url, course_id)

    def engine(self) -> Engine:
        """nbgrader's way into its database. One serves a whole command, since a new one compiles every query afresh."""
        if self._engine is None or self.lacks_a_gradebook():
            with self.gradebook() as gradebook:
                self._engine = gradebook.engine
        return self._engine

    def lacks_a_gradebook(self) -> bool:
        """Whether its file is missing."""
        return self.db_url.drivername == "sqlite" and not Path(self.db_url.database or "").exists()

    def refused_students(self, ids: list[str]) -> dict[str, str]:
        """Those whom the configuration keeps from being graded, each with what to tell the instructor, if anything."""
        refused = {}
        if not self.config.Autograde.get("create_student", True):
            with self.gradebook() as gradebook:
                known = {student.id for student in gradebook.students}
            refused = {
                one: "they are not in the gradebook, and create_student is off" for one in ids if one not in known
            }
        return refused | dict.fromkeys(self.excluded_students, "")

    def restrict_access(self) -> None:
        """Close grades, feedback and solutions to all but their owner or, under nbgrader's `groupshared`, the group."""
        steps = ("source", "solution", "submitted", "autograded", "feedback")
        private = [self.root / getattr(self.directory, f"{step}_directory") for step in steps]
        private += [self.root / "marking", self.root / "results", self.record.parent, self.snapshots]
        private += [self.home / ".autograder" / "lock"]
        private += [Path(self.db_url.database or "")] if self.db_url.drivername == "sqlite" else []
        names = self.assignments()
        if not self.directory.directory_structure.startswith("{nbgrader_step}"):
            private += [self.folder("source", name) for name in names]
            private += [
                one for step in steps[2:] for name in names for one in self.student_folders(step, name).values()
            ]
        for path in private:
            files.close_to_others(path, group_too=not self.directory.groupshared)
        if self.directory.groupshared:
            ours = [*private, self.home / CONFIG, *(self.folder("release", name) for name in names)]
            above = {parent for path in ours for parent in path.parents if self.root in parent.parents}
            for path in {*above, *ours, *(inner for folder in ours for inner in folder.rglob("*"))}:
                files.let_group_write(path)

    @contextmanager
    def kept_private(self) -> Iterator[None]:
        """What is written in this block is closed to other users from the start."""
        before = os.umask(0o007 if self.directory.groupshared else 0o077)
        try:
            yield
        finally:
            os.umask(before)
            self.restrict_access()


@contextmanager
def locked(folder: Path, *, wait: bool = False) -> Iterator[None]:
    """Hold the course's one lock, or refuse at once. A thread that has it already may take it again."""
    (folder / ".autograder").mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder.resolve() / ".autograder" / "lock", is_singleton=True)
    try:
        lock.acquire(timeout=-1 if wait else 0)
    except Timeout:
        raise Busy(f"Another autograder is already running on {folder}. Wait for it to finish.") from None
    try:
        yield
    finally:
        lock.release()


def open_course(folder: Path, *, create: bool) -> Course:
    """The course in `folder`. With `create`, one that is missing or was only half made gets Homework 5."""
    course = Course(folder)
    is_new = not course.assignments() and not (course.root / "gradebook.db").exists()
    return add_homework(folder) if create and is_new else course


def add_homework(folder: Path, name: str = HOMEWORK) -> Course:
    """Make `folder` a course that holds one of our assignments. Nothing that is already there is overwritten."""
    if name not in (ours := sorted(path.name for path in (files.PACKAGE / "source").glob("homework*"))):
        raise AutograderError(f"There is no assignment called {name!r} to add. Choose from: {', '.join(ours)}.")
    folder.mkdir(parents=True, exist_ok=True)
    add_our_steps(folder.resolve())
    course = Course(folder)
    notebook = f"{name}.ipynb"
    copies = {
        course.marking_file(name): files.PACKAGE / "marking" / f"{name}.py",
        course.folder("source", name) / notebook: files.PACKAGE / "source" / name / notebook,
    }
    with course.kept_private():
        for target, original in copies.items():
            if original.exists() and not target.exists():
                files.write(target, original.read_bytes())
    return course
