"""A statement that fails only because this is not the student's machine. The quiz's right answers earn 2 + 3 + 4."""

import shutil

import pytest
from support import QUIZ_ANSWERS, after, before, code, edited, grade, needs_confinement, write_files

from autograder.demo.students import filled_in, reference_answers

pytestmark = needs_confinement

DOUBLE, TOTAL = QUIZ_ANSWERS["double"], QUIZ_ANSWERS["total"]
LINES = {
    "cd": "%cd /Users/ada/stat253",
    "cd-windows": r'%cd "C:\Users\ada"',
    "chdir": "import os; os.chdir('hw5')",
    "store": "%store prices",
    "autosave": "%autosave 60",
    "extension": "%load_ext watermark",
    "user": "import getpass\nme = getpass.getuser()",
    "environment": "import os\nme = os.environ['USERNAME']",
    "windows": "import os\nos.startfile('table.csv')",
    "task": "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0))",
    "write": "with open(OUTSIDE, 'w') as f:\n    f.write('x')",
    "database": "import sqlite3\nconnection = sqlite3.connect(OUTSIDE)",
    "colab": "from google.colab import drive\ndrive.mount('/content/drive')",
    "unused-import": "import plotly_or_the_like.express as px",
    "socket": "import socket\nline = socket.socket()",
    "pool": "import multiprocessing\npool = multiprocessing.Pool(2)",
    "screen": "class TclError(Exception): pass\nraise TclError('no display')",
    "input": "name = input('Your name?')",
    "old-numpy": "import numpy as np\narea = np.trapz_of_old([1, 2])",
}
# name: (the changes, the questions that wait, the points on the others)
NEEDED = {
    "directly": ({"total": "total = int(open(OUTSIDE).read())"}, "t2", 6),
    "in-a-later-cell": ({"double": f"import absent\n{DOUBLE}", "total": "n = absent.count()\ntotal = n * 4"}, "t2", 6),
    "by-a-function": (
        {"double": "import absent\ndef double(x): return absent.twice(x)", "root": "root = abs"},
        "t1",
        3,
    ),
    "defined-earlier": (
        {"total": f"def root(x): return lib.sqrt(x)\n{TOTAL}", "root": "import absent as lib"},
        "t3",
        5,
    ),
    "over-a-default": ({"total": "n = 0\nn = int(input())\ntotal = n + 1\nn = 0"}, "t2", 6),
    "altering": ({"total": "found = [1]\nwith open(OUTSIDE) as f:\n    found.extend(f)\ntotal = len(found)"}, "t2", 6),
    "through-a-global": (
        {"total": "total = 1\ndef load():\n    global total\n    total = int(input())\nload()"},
        "t2",
        6,
    ),
    "ending-the-cell": ({"total": "n = 0\nn = int(input())\n1 / n\ntotal = 12"}, "t2", 6),
    "star": ({"root": "from absent import *\ndef root(x): return sqrt(x)"}, "t3", 5),
    "timed": ({"total": "%%time\nimport absent\ntotal = 12"}, "t2", 6),
    "caught": ({"total": "try:\n    open(OUTSIDE, 'w')\n    total = 12\nexcept OSError:\n    total = 1"}, "t2", 6),
    "by-a-command": ({"total": "words = !cat {OUTSIDE!r} > {OUTSIDE!r}\ntotal = 12 + len(words)"}, "t2", 6),
    "under-test": ({"double": "def double(x):\n    open(OUTSIDE, 'a')\n    return 2 * x"}, "t1", 7),
}
FINAL = {
    "own-error": ({"total": f"1 / 0\n{TOTAL}"}, 6),
    "misspelt": ({"total": f"math.sqroot(4)\n{TOTAL}"}, 6),
    "timed-error": ({"total": f"%time 1 / 0\n{TOTAL}"}, 6),
    "saved-wrong-answer": ({"total": "total = 11\nopen(OUTSIDE, 'w').write(str(total))"}, 6),
    "set-again": ({"total": "total = int(input())\ntotal = 11"}, 6),
    "a-local-of-that-name": ({"root": "x = input()\ndef root(x): return x"}, 5),
    "unanswered": ({"double": f"%autosave 9\n{DOUBLE}", "total": ""}, 6),
    "own-folder": ({"total": f"import os; os.mkdir('a b')\n%cd a b\nassert os.listdir() == []\n{TOTAL}"}, 9),
}


@pytest.fixture(scope="module")
def graded(released_quiz, solved_quiz, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    changes = {name: changed for name, (changed, *_) in (NEEDED | FINAL).items()}
    for name, line in LINES.items():
        changes[f"{name}-right"] = {"total": f"\n{line}\n{TOTAL}"}
        changes[f"{name}-wrong"] = {"total": f"{line}\ntotal = 11", "root": "def root(x): return x"}
    outside = after(code(f"OUTSIDE = {str(folder / 'x.txt')!r}"))
    write_files(
        folder / "in", {f"{name}.ipynb": edited(solved_quiz, given=outside, **one) for name, one in changes.items()}
    )
    return grade(shutil.copytree(released_quiz, folder / "course"), folder / "in")


@pytest.mark.parametrize("name", LINES)
def test_the_line_is_skipped_and_the_scores_are_final(graded, name):
    right, wrong = graded[f"{name}-right"], graded[f"{name}-wrong"]
    assert (right["score"], wrong["score"]) == ("9", "2"), wrong["note"]
    assert any(f"“{line}” was skipped" in right["note"] for line in LINES[name].splitlines())
    assert "was skipped" in graded.page(f"{name}-right")


@pytest.mark.parametrize("name", NEEDED)
def test_only_a_question_that_could_have_needed_it_waits(graded, name):
    row, (_, waiting, others) = graded[name], NEEDED[name]
    assert [test for test in ("t1", "t2", "t3", "why") if not row[test]] == [waiting], row["note"]
    assert (row["status"], row["auto_score"]) == ("needs_marking", str(others))
    assert ", because " in row["note"]


@pytest.mark.parametrize("name", FINAL)
def test_a_students_own_mistake_is_final(graded, name):
    assert graded[name]["score"] == str(FINAL[name][1]), graded[name]["note"]


def test_in_homework5(homework, blank_homework, tmp_path):
    answers = reference_answers()
    logging = answers["q2c"].replace("    total =", f"    open({str(tmp_path / 'log')!r}, 'a')\n    total =")
    saving = answers["q3a"].replace(
        "plt.show()", f"fig.savefig({str(tmp_path / 'box.png')!r})\nplt.savefig('/Users/a/b.png')"
    )
    notebook = filled_in(blank_homework, answers | {"q2c": logging, "q3a": saving, "q4c": "cv_auc = cv_std_err = 0.5"})
    notebook = edited(notebook, q1a_answer=before(code("import plotly_or_the_like\n%cd /content")))
    row = grade(homework, write_files(tmp_path / "in", {"ada.ipynb": notebook}))["ada"]
    assert [question for question in answers if not row[question]] == ["q2c"]
    assert (row["q3a"], row["q4c"]) == ("5", "0")
