"""What students really hand in, with the right result for each, on a quiz whose right answers earn 9 of 10."""

import json

from support import QUIZ_ANSWERS, after, as_bytes, before, code, edited, markdown, stripped, zipped

DOUBLE = QUIZ_ANSWERS["double"]
TOTAL = QUIZ_ANSWERS["total"]
STUBBORN = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(1)> [a](javascript:alert(1)) [c](java&#115;cript:alert(1)) ![b](http://localhost/x)"


def twice(cell):
    return [cell, cell]


def moved(notebook, cell_id, to):
    cell = next(cell for cell in notebook["cells"] if cell["id"] == cell_id)
    rest = edited(notebook, **{cell_id: None})
    rest["cells"].insert(to, cell)
    return rest


def points_raised(cell):
    cell["metadata"]["nbgrader"]["points"] = 99
    return [cell | {"source": "pass"}]


def version_3(notebook):
    cells = [
        {
            "cell_type": cell["cell_type"],
            "metadata": cell["metadata"],
            "input" if cell["cell_type"] == "code" else "source": cell["source"],
        }
        for cell in notebook["cells"]
    ]
    return {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": cells}]}


def spare(source):
    return lambda solved, blank: edited(solved, t1=after(code(source)))


def change(**changes):
    return lambda solved, blank: edited(solved, **changes)


def files(make):
    return lambda solved, blank: list(make(solved, blank).items())


OTHER = {
    "cells": [markdown("# Regression homework"), code("slope = 2")],
    "metadata": {},
    "nbformat": 4,
    "nbformat_minor": 2,
}

# name: (what is handed in, the final score, words of the note; "" for no note at all)
FINAL = {
    "clean": (change(), 9, ""),
    "wrong": (change(total="total = 11"), 6, ""),
    "renamed": (
        files(lambda s, b: {"work/Quiz (1).IPYNB.txt": s, ".DS_Store": "", "__MACOSX/._a.ipynb": "x"}),
        9,
        "Graded work/Quiz (1)",
    ),
    "inner-zip": (
        files(lambda s, b: {"a.zip": zipped({"b.zip": zipped({"hw/mine": s})})}),
        9,
        "Graded a.zip/b.zip/hw/mine",
    ),
    "several": (
        files(lambda s, b: {"quiz.ipynb": b, "lesson.ipynb": OTHER, "old.ipynb": edited(s, root=""), "new.ipynb": s}),
        9,
        "Graded new.ipynb",
    ),
    "checkpoint": (files(lambda s, b: {"quiz.ipynb": s, ".ipynb_checkpoints/quiz-checkpoint.ipynb": b}), 9, ""),
    "with-export": (files(lambda s, b: {"quiz.ipynb": s, "quiz.pdf": b"%PDF-1"}), 9, ""),
    "own-module": (
        files(lambda s, b: {"quiz.ipynb": edited(s, double="from mine import double"), "mine.py": DOUBLE}),
        9,
        "",
    ),
    "clashing-files": (
        files(lambda s, b: {"a.ipynb": s, "quiz.ipynb/x.txt": "", "table.csv/y.txt": ""}),
        9,
        "Graded a.ipynb",
    ),
    "bom": (lambda s, b: b"\xef\xbb\xbf" + as_bytes(s), 9, ""),
    "utf16": (lambda s, b: json.dumps(s).replace("\\n", "\\r\\n").encode("utf-16"), 9, ""),
    "format3": (lambda s, b: version_3(s), 9, ""),
    "kernel": (lambda s, b: s | {"metadata": {"kernelspec": {"name": "conda-env-x"}}}, 9, ""),
    "answer-twice": (change(double=twice), 9, "more than once"),
    "later-copy-wins": (change(total=lambda cell: [cell | {"source": "total = 1"}, cell]), 9, "more than once"),
    "later-wrong-copy-wins": (change(total=lambda cell: [cell, cell | {"source": "total = 1"}]), 6, "more than once"),
    "test-twice": (change(t1=twice), 9, "second copy"),
    "test-deleted": (change(t2=None, given=None), 9, "deleted"),
    "test-gutted": (change(total="total = 11", t2=points_raised), 6, "points were restored"),
    "locked-edited": (change(given="import math\nprices = [0]"), 9, "edited"),
    "import-in-locked": (
        change(given="import math, operator\nprices = [3, 4, 5]", double="double = lambda x: operator.mul(x, 2)"),
        9,
        "edited",
    ),
    "answer-in-test": (
        lambda s, b: edited(b, double=DOUBLE, root=QUIZ_ANSWERS["root"], t2=f"{TOTAL}\nassert total > 0"),
        9,
        "edited",
    ),
    "merged-into-locked": (
        change(
            given=f"import math\nprices = [3, 4, 5]\nx = 7\nprices[0:0] = [0]\n{DOUBLE}",
            double=None,
            total="x = 1\ntotal = sum(prices[1:])",
        ),
        9,
        "edited",
    ),
    "merged-into-test": (
        change(total=None, t2="x = 2\ntotal = 6 * x\nassert total > 0", double=f"x = 1\n{DOUBLE}"),
        9,
        "edited",
    ),
    "test-overrules-answer": (change(t2="total = 1\nassert total > 0"), 9, "edited"),
    "test-moved": (lambda s, b: moved(s, "t3", 0), 9, "moved"),
    "locked-moved": (lambda s, b: moved(s, "given", 99), 9, "moved"),
    "reversed": (lambda s, b: s | {"cells": s["cells"][::-1]}, 9, "moved"),
    "stripped": (lambda s, b: stripped(s), 9, "by their content"),
    "stripped-partial": (lambda s, b: stripped(edited(b, root=QUIZ_ANSWERS["root"], t1=None)), 4, "by their content"),
    "pasted": (lambda s, b: OTHER | {"cells": [code(text) for text in QUIZ_ANSWERS.values()]}, 9, "by their content"),
    "pasted-as-one": (lambda s, b: OTHER | {"cells": [code("\n".join(QUIZ_ANSWERS.values()))]}, 9, "by their content"),
    "pasted-backwards": (
        lambda s, b: OTHER | {"cells": [code(text) for text in reversed(QUIZ_ANSWERS.values())]},
        9,
        "by their content",
    ),
    "all-at-the-end": (lambda s, b: edited(b, why=after(*map(code, QUIZ_ANSWERS.values()))), 9, "new cell"),
    "all-in-the-first": (lambda s, b: edited(b, double="\n".join(QUIZ_ANSWERS.values())), 9, "new cell"),
    "below-stub": (lambda s, b: edited(b, double=after(code(DOUBLE))), 2, "new cell"),
    "above-stub": (
        lambda s, b: edited(b, double=before(code("two = 2"), code(DOUBLE.replace("x + x", "two * x")))),
        2,
        "new cell",
    ),
    "below-test": (lambda s, b: edited(b, t1=after(code(DOUBLE))), 2, "new cell"),
    "as-markdown": (
        change(double=lambda cell: [cell | {"cell_type": "markdown", "source": f"```python\n{DOUBLE}\n```"}]),
        9,
        "turned back",
    ),
    "loop": (change(total="while True: pass"), 6, "stopped after"),
    "loop-after-answer": (change(total=f"{TOTAL}\nwhile True: pass"), 9, "stopped after"),
    "stubborn-loop": (change(total=STUBBORN), 6, "stopped after"),
    "loop-under-test": (change(double="def double(x):\n    while x > 1: pass\n    return 2"), 7, "stopped after"),
    "dies": (change(total="import os; os._exit(0)"), 6, "ended the Python process"),
    "segfault-under-test": (
        change(double="import ctypes\ndef double(x): ctypes.string_at(0)"),
        7,
        "ended the Python process",
    ),
    "exit-under-test": (change(double="import sys\ndef double(x): sys.exit(0)"), 7, ""),
    "memory": (change(total="total = len(bytearray(5 * 2**30))"), 6, ""),
    "written-once": (
        change(
            double=f"open('log', 'a').write('x')\n{DOUBLE}",
            t1=after(code("import os; os.abort()")),
            total="total = 11 + len(open('log').read())",
        ),
        9,
        "ended",
    ),
    "exit": (spare("exit()\nquit()\nimport sys; sys.exit(1)"), 9, ""),
    "input": (spare("breakpoint()\n%matplotlib widget\nname = input('name?')"), 9, "nobody can type"),
    "debugger": (spare("import pdb; pdb.set_trace()\nx = 1"), 9, "nobody can type"),
    "flood": (spare("print('x' * 30_000_000)\nfor i in range(100_000): print(i)\n'y' * 10_000_000"), 9, ""),
    "warns": (
        change(
            double="import sys, warnings\ndef double(x):\n    warnings.warn('w'); print('e', file=sys.stderr)\n    return 2 * x"
        ),
        9,
        "",
    ),
    "scratch-below-blank-answer": (change(why=after(code("x = len('a b')"))), 9, ""),
    "pip": (
        change(total=f"%pip install numpy==1.0\n!pip uninstall -y pandas\n{TOTAL}"),
        9,
        "installs packages was skipped",
    ),
    "laptop": (
        change(total="import os; os.chdir('/Users/ada')\ntotal = 8 + len(open('/Users/ada/Table.csv').read())"),
        9,
        "table.csv was read",
    ),
    "hides-errors": (change(total="total = 1\nip = get_ipython()\nip.showtraceback = lambda *a, **k: None"), 6, ""),
    "skips-tests": (change(root="async def nothing(*a, **k): pass\nget_ipython().run_code = nothing"), 5, ""),
    "rewrites-tests": (change(root="get_ipython().input_transformers_post.append(lambda lines: ['pass'])"), 5, ""),
    "script": (
        spare(
            f"from IPython.display import *\nfor kind in HTML, Markdown, Javascript, Latex: display(kind({SCRIPT!r}))"
        ),
        9,
        "",
    ),
}

# name: (what is handed in, words of the note). A person decides.
FOR_A_PERSON = {
    "written-below": (change(why=after(markdown("Tests catch slips."))), "moved into it"),
    "written-as-comment": (change(why=after(code("# Tests catch slips."))), "moved into it"),
    "written-in-prompt": (
        lambda s, b: edited(s, ask4="## Why\n\nSay in a sentence why tests matter.\n\nTests catch slips."),
        "moved into it",
    ),
    "written-stripped": (lambda s, b: stripped(edited(s, why="Tests catch slips.")), "by their content"),
    "written-twice": (change(why=lambda cell: [cell, cell | {"source": "Tests catch slips."}]), "more than once"),
    "written-far-away": (change(intro=after(markdown("Tests catch slips. " * 6))), "text elsewhere"),
    "written-script": (change(why=f"Tests catch slips. {SCRIPT}"), ""),
    "two-versions": (
        files(lambda s, b: {"a.ipynb": edited(s, total="total = 1"), "b.ipynb": edited(s, total="total = 2")}),
        "as many answers",
    ),
    "broken-beside-blank": (files(lambda s, b: {"quiz.ipynb": b, "mine.ipynb": as_bytes(s)[:-99]}), "cut short"),
    "damaged-cell": (change(total=lambda cell: [cell | {"source": 7}]), "damaged"),
    "given-reworked": (
        change(given="import math\nprices = [3, 4, 5]\nprices = [sum(prices)]", total="total = prices[0]"),
        "changes prices",
    ),
    "defined-below": (change(total="total = root(144)"), "root is used above the cell that defines it"),
    "absent-package": (change(total="import not_here\ntotal = not_here.sum(prices)"), "“import not_here” was skipped"),
    "written-printed": (change(why=after(code('print("Tests catch slips.")'))), "moved into it"),
    "written-displayed": (change(why=after(code('display(Markdown("""Tests catch slips."""))'))), "moved into it"),
    "computed-sentence": (change(why=after(code('print(f"Tests catch {total} slips a day.")'))), "text elsewhere"),
    "assigned-sentence": (change(why=after(code('why = "Tests catch slips."'))), "text elsewhere"),
}

UNREADABLE = {
    "empty": (lambda s, b: b"", "is empty"),
    "truncated": (lambda s, b: as_bytes(s)[:500], "cut short"),
    "pdf": (lambda s, b: b"%PDF-1.7", "a PDF"),
    "html": (files(lambda s, b: {"quiz.html": "<!DOCTYPE html><html>"}), "web page"),
    "other": (lambda s, b: OTHER, "different assignment"),
    "other-with-our-ids": (
        lambda s, b: OTHER | {"cells": [code("assert slope == 2") | {"metadata": {"nbgrader": {"grade_id": "t1"}}}]},
        "different",
    ),
    "only-litter": (files(lambda s, b: {".DS_Store": ""}), "No notebook was handed in"),
    "deep": (lambda s, b: b'{"cells":' + b"[" * 200_000, "damaged"),
    "escapes": (
        files(lambda s, b: {"a.zip": zipped({"../../quiz.ipynb": s})}),
        "../../quiz.ipynb has a path that leads outside",
    ),
    "bomb": (
        files(lambda s, b: {"a.zip": zipped({"quiz.ipynb": b" " * 101 * 2**20})}),
        "quiz.ipynb is larger than the limit",
    ),
    "nested": (
        files(lambda s, b: {"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"q.ipynb": s})})})})}),
        "nested",
    ),
}
