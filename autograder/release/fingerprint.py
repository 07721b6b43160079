"""A hash of all that an assignment is made from. Results are made again when it changes."""

import sys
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


def of_ingredients(course: Course, name: str) -> str:
    """All but the variants, which may be yet to draw."""
    return files.digest(_ingredients(course, name))


def with_pool(ingredients: str, pool: Pool) -> str:
    """The whole hash."""
    return files.digest([ingredients, repr(pool)])


def _ingredients(course: Course, name: str) -> Iterator[str | bytes]:
    """All that a key or a score can depend on. A version number does not show a changed table or a mended function."""
    for path in course.assignment_files(name):
        yield path.relative_to(course.root).as_posix() if path.is_relative_to(course.root) else path.name
        yield path.read_bytes()
    yield files.own_code()
    yield from (path.read_bytes() for path in files.classeval_files().values())
    for extra in (course.root / path for path in Limits.of(course.config).readable):
        for path in files.files_under(extra).values() if extra.is_dir() else filter(Path.exists, [extra]):
            yield f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}"  # these can be too large to read
    yield repr(sys.version_info[:2])  # a pickled function is for one version of Python
    yield from _library_versions()
    yield repr(course.config.Autograde.get("exclude_overwriting") or "")
    yield from (repr(course.config[section]) for section in _RELEASE_SETTINGS)


@cache
def _library_versions() -> list[str]:
    versions = []
    for library in _NUMERICAL + _PICKLING:
        with suppress(PackageNotFoundError):
            versions.append(version(library))
    return versions
