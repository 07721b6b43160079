"""What an assignment is made from: the instructor's source, which makes an edition, and the software that runs it."""

import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from autograder import files
from autograder.course import Course
from autograder.model.pool import Pool
from autograder.sandbox.limits import Limits

_NUMERICAL = ("numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "formulaic", "matplotlib", "seaborn")
_PICKLING = ("cloudpickle", "pyarrow")
_RELEASE_SETTINGS = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "LockCells", "InstantiateTests")


def of_source(course: Course, name: str) -> str:
    """A hash of all that the instructor has written for an assignment, but for the variants, which may be yet to draw."""
    return files.digest(_source(course, name))


def edition_of(source: str, pool: Pool) -> str:
    """The hash that names an edition. Records hold it, so what goes into it must not change between releases."""
    return files.digest([source, str(pool.seed), *map(str, pool.draws)])


def _source(course: Course, name: str) -> Iterator[str | bytes]:
    for path in course.assignment_files(name):
        yield path.relative_to(course.root).as_posix() if path.is_relative_to(course.root) else path.name
        yield _as_written(path) if path.suffix == ".ipynb" else path.read_bytes()
    settings = [course.config[section] for section in _RELEASE_SETTINGS]
    settings.append(course.config.Autograde.get("exclude_overwriting", {}).get(name, []))
    yield json.dumps(settings, sort_keys=True, default=str)


def _as_written(notebook: Path) -> str | bytes:
    """Running a notebook, or only saving it, makes no new edition."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        kept = [
            [one["cell_type"], "".join(one["source"]), one["metadata"].get("nbgrader"), one.get("attachments") or {}]
            for one in cells
        ]
    except ValueError, LookupError, TypeError, AttributeError:  # the release will say what is wrong with it
        return notebook.read_bytes()
    return json.dumps(kept, sort_keys=True)


def versions(course: Course) -> dict[str, str]:
    """All else that a key or a score can depend on. Our own parts go by their hash, which shows a changed table too."""
    outside = []
    for extra in (course.root / path for path in Limits.of(course.config).readable):
        for path in files.files_under(extra).values() if extra.is_dir() else filter(Path.exists, [extra]):
            outside.append(f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}")  # too large to read
    ours = {
        "autograder": files.own_code(),
        "classeval": files.digest(path.read_bytes() for path in files.classeval_files().values()),
        "readable files": files.digest(outside),
    }
    return {name: digest[:16] for name, digest in ours.items()} | _library_versions()


@cache
def _library_versions() -> dict[str, str]:
    found = {"python": platform.python_version()}
    for library in _NUMERICAL + _PICKLING:
        with suppress(PackageNotFoundError):
            found[library] = version(library)
    return found
