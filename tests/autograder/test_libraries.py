"""A library is loaded before the code that names it runs, and no command waits for one that nobody names."""

import pytest
from commands import autograder
from support import Graded, edited, needs_confinement, write_files

from autograder.sandbox import libraries

pytestmark = needs_confinement

# Its text does not name the library.
IS_LOADED = "import sys\ntotal = 12 * ('num' + 'py.random' in sys.modules)"


@pytest.mark.parametrize(
    ("answer", "helper", "points"),
    [(IS_LOADED, "", "0"), (f"{IS_LOADED}\nimport numpy", "", "3"), (IS_LOADED, "import numpy", "3")],
)
def test_a_library_that_only_a_student_names(quiz, solved_quiz, tmp_path, answer, helper, points):
    write_files(tmp_path / "in", {"ada/quiz.ipynb": edited(solved_quiz, total=answer), "ada/helper.py": helper})
    done = autograder("grade", tmp_path / "in", cwd=quiz)
    assert Graded(quiz, "quiz")["ada"]["t2"] == points, done.stderr


def test_code_can_choose_only_among_the_listed_modules():
    assert libraries.named_in("import antigravity, numpy.f2py.__main__") == ["numpy.random"]


def test_a_library_in_a_prompt_is_not_loaded(homework):
    modules = libraries.imported_by((homework / "source").glob("*/*.ipynb"))
    assert {module.partition(".")[0] for module in modules} == {"numpy", "pandas", "matplotlib", "seaborn", "classeval"}
