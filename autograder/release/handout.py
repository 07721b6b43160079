"""The zip that the instructor posts. It is built from a list of what may go in, never from a whole folder."""

import zipfile
from pathlib import Path

from autograder import files
from autograder.run.access import classeval_folders

_LESSONS = files.PACKAGE / "notebooks" if (files.PACKAGE / "notebooks").is_dir() else files.PACKAGE.parent / "notebooks"


def classeval_files() -> dict[str, Path]:
    """The students' package, with its tables beside it."""
    package, data = classeval_folders()
    code = {
        f"classeval/{name}": path for name, path in files.files_under(package).items() if not name.startswith("data/")
    }
    return code | {f"data/{name}": path for name, path in files.files_under(data).items()}


def write_handout(path: Path, student_files: dict[str, bytes], *, with_lessons: bool) -> None:
    """The released files and, for an assignment built on classeval, the lessons and all that is needed to run them."""
    content = student_files
    if with_lessons:
        extras = classeval_files() | files.files_under(Path(__file__).with_name("student"))
        extras |= {f"notebooks/{lesson.name}": lesson for lesson in sorted(_LESSONS.glob("[0-9]*.ipynb"))}
        content = {name: file.read_bytes() for name, file in extras.items()}
        content |= {f"notebooks/{name}": data for name, data in student_files.items()}
    with files.replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(content.items()):
            archive.writestr(name, data)
