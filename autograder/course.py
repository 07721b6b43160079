"""An ordinary nbgrader course folder: its configuration, its folders, its gradebook and its lock."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import find_all_files
from traitlets.config import Application, Config

from autograder import files
from autograder.errors import AutograderError

CONFIG = "nbgrader_config.py"
HOMEWORK = "homework5"
JUDGE = "autograder.judge.preprocessor.Judge"
_SQLITE = "sqlite:///"

_JUDGE_CONFIG = f"""
# With the judge in this list, plain `nbgrader autograde` gives the same scores as `autograder grade`.
c.Autograde.autograde_preprocessors = [
    "nbgrader.preprocessors.Execute",
    "nbconvert.preprocessors.ClearMetadataPreprocessor",
    "{JUDGE}",
    "nbgrader.preprocessors.LimitOutput",
    "nbgrader.preprocessors.SaveAutoGrades",
    "nbgrader.preprocessors.AssignLatePenalties",
    "nbgrader.preprocessors.CheckCellMetadata",
]
"""
_NEW_CONFIG = """c = get_config()  # noqa: F821

# Limits on student code can be changed here, for example:
# c.Limits.cell_seconds = 60
# c.Limits.memory_mb = 4096

# Keep hidden tests out of the pages that `nbgrader generate_feedback` writes.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]
"""


def is_course(folder: Path) -> bool:
    """Whether a folder holds an nbgrader course."""
    return (folder / CONFIG).is_file() or (folder / "gradebook.db").is_file() or any(folder.glob("source/*/*.ipynb"))


def require_course(folder: Path) -> None:
    """Refuse a folder that holds no course, before anything is written there."""
    if not is_course(folder):
        raise AutograderError(
            f"There is no course at {folder}. Name one with --course, or make one: autograder init {folder}"
        )


def default_folder() -> Path:
    """The current folder if it is a course, else ./course."""
    return Path.cwd() if is_course(Path.cwd()) else Path.cwd() / "course"


class Course:
    """Where everything in one course lives."""

    def __init__(self, folder: Path) -> None:
        self.home = folder.resolve()  # where the configuration is, which is nearly always the root too
        self.config = _load_config(self.home)
        elsewhere = self.config.CourseDirectory.get("root")
        if not elsewhere or (self.home / self.config.CourseDirectory.get("source_directory", "source")).is_dir():
            self.config.CourseDirectory.root = str(self.home)
        self.directory = CourseDirectory(config=self.config)
        self.root = Path(self.directory.root)
        if self.directory.db_url.startswith(_SQLITE):
            self.directory.db_url = _SQLITE + str(self.home / self.directory.db_url.removeprefix(_SQLITE))
        self.config.CourseDirectory.db_url = self.directory.db_url

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """One of nbgrader's folders: step is source, release, submitted or autograded."""
        return Path(self.directory.format_path(getattr(self.directory, f"{step}_directory"), student, assignment))

    def matching(self, step: str, assignment: str, student: str = ".") -> dict[str, Path]:
        """nbgrader's folders where the assignment or the student is "*", by what the star stands for."""
        pattern = self.folder(step, assignment, student).parts
        star = pattern.index("*")
        found = sorted(path for path in Path(*pattern[:star]).glob("/".join(pattern[star:])) if path.is_dir())
        return {path.parts[star]: path for path in found if not path.parts[star].startswith(".")}

    def state(self, assignment: str) -> Path:
        """The grader's own files: the key and the records."""
        return self.root / ".autograder" / assignment

    def results(self, assignment: str) -> Path:
        """What the instructor posts or uploads."""
        return self.root / "results" / assignment

    def marking_file(self, assignment: str) -> Path:
        """The optional rubric. It is outside source/, all of which nbgrader hands to students."""
        return self.root / "marking" / f"{assignment}.py"

    def source_notebooks(self, assignment: str) -> list[Path]:
        """The instructor's notebooks, in the order that they run."""
        return sorted(self.folder("source", assignment).glob("[!.]*.ipynb"))

    def support_files(self, assignment: str) -> dict[str, Path]:
        """The assignment's other files, by their path beside the notebooks."""
        source = self.folder("source", assignment)
        found = map(Path, find_all_files(str(source), [*self.directory.ignore, "*.ipynb"]))
        return {path.relative_to(source).as_posix(): path for path in sorted(found)}

    def headers(self) -> list[Path]:
        """The header and footer notebooks that the configuration adds to every assignment."""
        return [self.root / name for end in ("header", "footer") if (name := self.config.IncludeHeaderFooter.get(end))]

    def assignments(self) -> list[str]:
        """The names of the assignments in source/."""
        return [name for name in self.matching("source", "*") if self.source_notebooks(name)]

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
        url, course_id = self.directory.db_url, self.directory.course_id or "default_course"
        # nbgrader runs alembic from PATH, and this environment may not be activated.
        if (scripts := sysconfig.get_path("scripts")) not in os.environ.get("PATH", "").split(os.pathsep):
            os.environ["PATH"] = os.pathsep.join([scripts, os.environ.get("PATH", os.defpath)])
        if url.startswith(_SQLITE) and not (path := Path(url.removeprefix(_SQLITE))).exists():
            with files.replacing(path) as draft:
                Gradebook(_SQLITE + str(draft), course_id).close()
        return Gradebook(url, course_id)

    def enable_judge(self) -> None:
        """Put the judge into nbgrader's own autograde, where a judged test would otherwise be scored by its output."""
        steps = self.config.Autograde.get("autograde_preprocessors")
        path = self.home / CONFIG
        if steps is None:
            files.write(path, (path.read_bytes() if path.exists() else _NEW_CONFIG.encode()) + _JUDGE_CONFIG.encode())
            self.config.Autograde.autograde_preprocessors = _load_config(self.home).Autograde.autograde_preprocessors
        elif JUDGE not in str(steps):
            raise AutograderError(f'Add "{JUDGE}" to c.Autograde.autograde_preprocessors in {path}, after Execute.')


def _load_config(folder: Path) -> Config:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # as nbgrader does, so that a course can keep plugins beside its configuration
    loader = Application(raise_config_file_errors=True, log_level="ERROR")
    try:
        with chdir(folder):
            loader.load_config_file(CONFIG, path=[str(folder), *jupyter_config_path()])
    except Exception as error:
        raise AutograderError(f"Cannot read {folder / CONFIG}: {type(error).__name__}: {error}") from error
    return loader.config


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the course's one lock, or refuse at once."""
    (folder / ".autograder").mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".autograder" / "lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise AutograderError(f"Another autograder is already running on {folder}. Wait for it to finish.") from None
    try:
        yield
    finally:
        lock.release()


def open_course(folder: Path, *, create: bool) -> Course:
    """The course in `folder`. With `create`, one that is missing or was only half made gets Homework 5."""
    course = Course(folder)
    is_new = not course.assignments() and not (course.root / "gradebook.db").exists()
    return add_homework(folder) if create and is_new else course


def add_homework(folder: Path) -> Course:
    """Make `folder` a course that holds Homework 5. Nothing that is already there is overwritten."""
    course = Course(folder)
    course.enable_judge()
    copies = {
        course.marking_file(HOMEWORK): files.PACKAGE / "marking" / f"{HOMEWORK}.py",
        course.folder("source", HOMEWORK) / f"{HOMEWORK}.ipynb": files.PACKAGE
        / "source"
        / HOMEWORK
        / f"{HOMEWORK}.ipynb",
    }
    for target, original in copies.items():
        if not target.exists():
            files.write(target, original.read_bytes())
    return course
