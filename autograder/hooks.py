"""Where the grader reaches into nbgrader and its libraries, to start sooner. tests/test_hooks.py watches each place."""

import importlib.util
import sys
from functools import cache

lazy from alembic.script import ScriptDirectory
lazy from nbgrader import api
lazy from nbgrader.dbutil import ALEMBIC_DIR


def skip_the_parser_of_urls() -> None:
    """jsonschema would spend over a second building one, for a format that notebooks do not use."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def skip_nbgraders_server() -> None:
    """Importing any part of nbgrader loads its server extensions, and Jupyter's server. Commands need only the parts."""
    spec = importlib.util.find_spec("nbgrader")
    if spec and "nbgrader" not in sys.modules:
        package = sys.modules["nbgrader"] = importlib.util.module_from_spec(spec)  # made, and never run
        vars(package)["__version__"] = importlib.import_module("nbgrader._version").__version__


def run_alembic_here() -> None:
    """For each new gradebook, nbgrader starts `alembic` from PATH to ask for one name. That takes seconds, if it is there."""
    api.get_alembic_version = newest_gradebook_version


@cache
def newest_gradebook_version() -> str:
    """What `alembic heads` would print."""
    return str(ScriptDirectory(ALEMBIC_DIR).get_current_head())
