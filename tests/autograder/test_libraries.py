"""A library is loaded before the code that names it runs, and no command waits for one that nobody names."""

import ast
from contextlib import closing

import pytest
from commands import autograder
from support import Graded, edited, needs_confinement, write_files

from autograder import files
from autograder.course import Course
from autograder.sandbox import libraries, processes
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Step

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


def test_the_fork_server_forks_with_one_thread():
    """pyarrow, which pandas imports, would start another."""
    with closing(processes.launch(libraries.named_in("classeval pandas seaborn sklearn statsmodels"))) as launcher:
        worker = launcher.start()
        server = worker.process.parent()
        worker.stop()
        assert server.num_threads() == 1
        assert any("pyarrow" in mapped.path for mapped in server.memory_maps())


def test_a_worker_has_no_lazy_import():
    """It would resolve inside the sandbox, with the student's folder on the path."""
    trees = [ast.parse(path.read_bytes()) for path in (files.PACKAGE / "sandbox/worker").glob("*.py")]
    imports = [node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports and not any(node.is_lazy for node in imports)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [("penalty=None, C=2", "alpha=0"), ("'l1', solver='saga'", "l1_ratio=1, solver='saga'"), ("penalty='l2'", "")],
)
def test_the_penalty_option_of_students_scikit_learn_works(homework, theirs, ours):
    code = "from sklearn import clone\nfrom sklearn.linear_model import LogisticRegression as Model\n"
    code += f"assert clone(Model({theirs})).get_params() == Model({ours}).get_params()\nprint('same')"
    with Runner(Course(homework), "homework5", Limits(), "off") as runner:
        ((outcome,),) = runner.run([[Step(code)]], {}, "ada")
    assert [output.get("text") for output in outcome.outputs] == ["same\n"]
