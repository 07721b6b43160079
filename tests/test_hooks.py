"""Each place where we lean on a library's insides. A failure here means that the library has changed."""

import inspect
import subprocess
import sys
import warnings

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

import classeval as ce
from autograder import hooks
from autograder.sandbox.worker import ipython_hooks, testing
from autograder.sandbox.worker.shell import Shell
from classeval import hooks as students_hooks


def printed(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip()


def test_jsonschema_asks_for_the_parser_of_urls_by_that_name():
    from jsonschema import _format

    assert "rfc3987_syntax" in inspect.getsource(_format)
    assert printed("import sys, autograder, jsonschema; print('lark' in sys.modules)") == "False"


def test_nbgraders_parts_load_without_its_server():
    code = "import sys; from autograder import hooks; hooks.skip_nbgraders_server(); import autograder.desk.server"
    assert printed(f"{code}, autograder.commands.adjust; print('nbgrader.server_extensions' in sys.modules)") == "False"


def test_nbgrader_can_import_our_steps_before_anything_else_of_ours():
    assert printed("from autograder.judge.preprocessor import Judge; print(Judge.__name__)") == "Judge"


@pytest.mark.parametrize("part", ["apps", "plugins"])
def test_a_courses_configuration_can_still_import_any_part(part):
    from nbgrader import __version__

    code = f"from autograder import hooks; hooks.skip_nbgraders_server(); import autograder.course, nbgrader.{part}"
    assert printed(f"{code}; print(nbgrader.__version__)") == __version__


def test_a_new_gradebook_has_alembics_version_without_running_it(tmp_path, monkeypatch):
    from nbgrader import api, dbutil

    with dbutil._temp_alembic_ini(f"sqlite:///{tmp_path}/any.db") as settings:
        heads = printed(f"import autograder, alembic.config; alembic.config.main(['-c', {settings!r}, 'heads'])")
    hooks.run_alembic_here()
    monkeypatch.setenv("PATH", "")
    with api.Gradebook(f"sqlite:///{tmp_path}/new.db") as gradebook:
        assert gradebook.db.execute(api.text("SELECT * FROM alembic_version")).scalar() == heads.split()[0]


@pytest.mark.parametrize(
    "ours", [ipython_hooks.HeadlessShell, ipython_hooks.Transformer, ipython_hooks._Hook, ipython_hooks._Compiler]
)
def test_ipython_still_has_what_we_override(ours):
    overridden = {name for name, value in vars(ours).items() if inspect.isfunction(value)} - {"ask_exit"}
    assert {name for name in overridden if not hasattr(ours.__base__, name)} == set()


def test_ipython_runs_each_statement_through_run_code():
    assert (
        inspect.signature(Shell.run_code).parameters.keys()
        == inspect.signature(InteractiveShell.run_code).parameters.keys()
    )
    assert "self.run_code(" in inspect.getsource(InteractiveShell.run_ast_nodes)
    assert "_is_active" in inspect.getsource(ipython_hooks.DisplayHook.finish_displayhook)


def test_ipython_shows_our_errors_without_a_traceback():
    assert "_render_traceback_" in inspect.getsource(InteractiveShell.showtraceback)
    assert ce.ClassevalError("Why.")._render_traceback_() == ["ClassevalError: Why."]


def test_an_import_has_that_function_on_the_stack(tmp_path, monkeypatch):
    (tmp_path / "looks_up.py").write_text(
        "import traceback\nnames = [one.name for one in traceback.extract_stack()[-7:]]"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert students_hooks.IMPORTING in __import__("looks_up").names


def test_scipys_test_is_in_that_module():
    from scipy.stats import mannwhitneyu

    assert mannwhitneyu.__module__ == students_hooks.MANN_WHITNEY


def test_formulaic_takes_the_columns_for_a_dot():
    from formulaic import Formula

    formula = Formula.from_spec("y ~ .", context={students_hooks.COLUMNS_FOR_THE_DOT: ["a", "b"]})
    assert list(map(str, formula.rhs)) == ["1", "a", "b"]


def test_numpy_takes_unseeded_entropy_from_randbits(monkeypatch):
    monkeypatch.setattr(np.random.bit_generator, "randbits", lambda bits: 7)
    assert np.random.default_rng().random() == np.random.default_rng(7).random()


def test_warnings_are_written_from_those_modules():
    assert warnings.showwarning.__globals__["__name__"] in testing._WARNINGS
