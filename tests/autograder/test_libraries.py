"""A library is loaded before the code that names it runs, and no command waits for one that nobody names."""

from commands import autograder
from support import Graded, edited, needs_confinement, write_files

from autograder.sandbox import libraries

pytestmark = needs_confinement


def test_a_library_that_only_a_student_names(homework, blank_homework, tmp_path):
    def expecting(wanted, more=""):
        """Right only if these are loaded. Its own text names neither."""
        loaded = "[name for name in ('sk' 'learn', 'stats' 'models.formula.api') if name in sys.modules]"
        answer = f"import sys\nassert len({loaded}) == {wanted}\nn_spam, spam_share = is_spam.sum(), is_spam.mean()"
        return edited(blank_homework, q1a_answer=f"{answer}\n{more}")

    work = {"ada/hw.ipynb": expecting(0), "ben/hw.ipynb": expecting(1, "import sklearn"), "cy/hw.ipynb": expecting(2)}
    write_files(tmp_path / "in", work | {"cy/helper.py": "import statsmodels"})
    done = autograder("grade", tmp_path / "in", "--jobs", 1, cwd=homework)
    assert [row["q1a"] for row in Graded(homework, "homework5").rows.values()] == ["4", "4", "4"], done.stderr


def test_an_ordinary_assignment_has_only_what_its_source_imports(quiz, solved_quiz, tmp_path):
    answer = "import gc, sys\nassert 'numpy' not in sys.modules and gc.isenabled()\ntotal = 12"
    write_files(tmp_path / "in", {"ada.ipynb": edited(solved_quiz, total=answer)})
    done = autograder("grade", tmp_path / "in", cwd=quiz)
    assert Graded(quiz, "quiz")["ada"]["t2"] == "3", done.stderr


def test_code_can_choose_only_among_the_listed_modules():
    assert libraries.named_in("import antigravity, numpy.f2py.__main__, pandasql") == ["numpy.random"]
