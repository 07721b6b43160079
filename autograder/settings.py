"""Read a course's nbgrader_config.py, and add our steps to nbgrader's own commands there."""

import sys
from contextlib import chdir
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Application, Config

from autograder import files
from autograder.errors import AutograderError

CONFIG = "nbgrader_config.py"
JUDGE = "autograder.judge.preprocessor.Judge"
HIDE_TESTS = "autograder.judge.preprocessor.HideTests"
FILL_IN = "autograder.judge.preprocessor.FillIn"

_NEW_FILE = """c = get_config()  # noqa: F821

# Limits on student code can be changed here, for example:
# c.Limits.cell_seconds = 60
# c.Limits.memory_mb = 4096

# Each feedback page says how to query a score. To change that line:
# c.Feedback.queries = "Post in the course forum by Friday."
"""
_AUTOGRADE_STEPS = f"""
# With the judge in this list, plain `nbgrader autograde` gives the same scores as `autograder grade`.
c.Autograde.autograde_preprocessors = [
    "nbgrader.preprocessors.Execute",
    "nbgrader.preprocessors.IgnorePattern",
    "nbconvert.preprocessors.ClearMetadataPreprocessor",
    "{JUDGE}",
    "nbgrader.preprocessors.LimitOutput",
    "nbgrader.preprocessors.SaveAutoGrades",
    "nbgrader.preprocessors.AssignLatePenalties",
    "nbgrader.preprocessors.CheckCellMetadata",
]
"""
_FEEDBACK_STEP = f"""
# Keep hidden tests, and what they showed, out of the pages that `nbgrader generate_feedback` writes.
c.GenerateFeedback.preprocessors.insert(0, "{HIDE_TESTS}")
"""
_RELEASE_STEP = f"""
# Fill in the points and the quoted values when `nbgrader generate_assignment` writes the students' notebook.
c.GenerateAssignment.preprocessors.insert(4, "{FILL_IN}")
"""


def load_config(folder: Path) -> Config:
    """The configuration that nbgrader would have in this folder."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # as nbgrader does, so that a course can keep plugins beside its configuration
    loader = Application(raise_config_file_errors=True, log_level="ERROR")
    try:
        with chdir(folder):  # given the folder by name, traitlets would expand any $VARIABLE in it
            loader.load_config_file(CONFIG, path=[".", *jupyter_config_path()])
    except Exception as error:
        raise AutograderError(f"Cannot read {folder / CONFIG}: {type(error).__name__}: {error}") from error
    return loader.config


def has_judge(config: Config) -> bool:
    """Whether plain `nbgrader autograde` runs the judge."""
    return JUDGE in str(config.Autograde.get("autograde_preprocessors"))


def add_our_steps(folder: Path) -> None:
    """Without them nbgrader would score a judged test by its output, and show hidden tests in its feedback."""
    path, config = folder / CONFIG, load_config(folder)
    additions = ""
    if "autograde_preprocessors" not in config.Autograde:
        additions += _AUTOGRADE_STEPS
    elif not has_judge(config):
        raise AutograderError(f'Add "{JUDGE}" to c.Autograde.autograde_preprocessors in {path}, after Execute.')
    text = path.read_bytes() if path.exists() else _NEW_FILE.encode()
    if HIDE_TESTS.encode() not in text:
        additions += _FEEDBACK_STEP
    if FILL_IN.encode() not in text:
        additions += _RELEASE_STEP
    if additions:
        files.write(path, text + additions.encode())
