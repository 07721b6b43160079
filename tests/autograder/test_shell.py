"""A worker skips work that a kernel would do. What a cell does, and shows, must be the same."""

import base64
import io

import pytest
from IPython.core.inputtransformer2 import TransformerManager
from PIL import Image
from support import CONFINEMENT

from autograder.course import Course
from autograder.model.assignment import Slot
from autograder.model.placed import Placed
from autograder.sandbox.limits import Limits
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Step
from autograder.sandbox.worker.ipython_hooks import Transformer
from autograder.scoring.second_try import cells_needed

SPECIAL = [
    "%time 1",
    "if 1:\n\t!ls",
    "a = !ls",
    "a =\\\n  %pwd",
    "a=%pwd",
    "len?",
    "?len",
    ",f a",
    ";f a",
    "/f a",
    "1\r%pwd",
]


@pytest.mark.parametrize("cell", [*SPECIAL, "a = 7 % 2", "a != b", "'''\n%d\n'''", "'''\\n%d\\n'''"])
def test_magics_are_found_as_ipython_finds_them(cell):
    assert Transformer().transform_cell(cell) == TransformerManager().transform_cell(cell)


@pytest.fixture(scope="module")
def run(released_homework):
    with Runner(Course(released_homework), "homework5", Limits(), CONFINEMENT) as runner:
        yield lambda *steps: runner.run([list(steps)], {}, "")[0]


def test_a_cell_can_await(run):
    (outcome,) = run(Step("import asyncio\nprint(await asyncio.sleep(0, 'woke'))"))
    assert outcome.outputs[0]["text"] == "woke\n"


def plot(then="", size=(4, 3), **options):
    return Step(
        f"import matplotlib.pyplot as plt\nplt.figure(figsize={size})\nplt.plot([0, 1])\n{then}\npass", **options
    )


def picture(outcome):
    (output,) = outcome.outputs
    return Image.open(io.BytesIO(base64.b64decode(output["data"]["image/png"])))


def test_a_figure_is_trimmed_to_all_that_was_drawn(run):
    outside = "plt.gca().add_patch(plt.Rectangle((1.3, 0), 0.1, 1, color='red', clip_on=False))\nplt.xlim(0, 1)"
    plain, wider, odd, huge = map(picture, run(plot(), plot(outside), plot(size=(3.333, 2.71)), plot(size=(99, 33))))
    assert 250 < plain.width < 4 * 80 < wider.width and plain.height == wider.height
    assert wider.getpixel((wider.width - 15, wider.height // 2)) == (255, 0, 0)
    assert odd.width < plain.width and huge.width <= 1600


def test_nothing_is_drawn_for_a_cell_that_nobody_sees(run):
    unseen, seen = run(plot(is_seen=False), plot())
    assert "image/png" not in str(unseen.outputs) and picture(seen).width


@pytest.mark.parametrize(
    ("later", "needs_the_first"),
    [
        ("fig = 2\nb = fig", False),
        ("b = fig", True),
        ("b = fit('y ~ fig')", True),
        ("%time b = fig", True),
        ("b = table['fig']", False),
        ("b = globals()['fig']", True),
    ],
)
def test_a_second_try_runs_only_the_questions_that_it_could_need(later, needs_the_first):
    def test(name):
        cell = {"cell_type": "code", "source": "", "metadata": {"nbgrader": {"grade_id": name}}}
        return Placed.from_master(Slot("test", cell, "", ""))

    cells = [Placed("code", "fig = 1"), test("first"), Placed("code", later), test("second")]
    assert cells_needed(cells, {"second"}) == ({0, 1, 2, 3} if needs_the_first else {2, 3})


def test_printing_more_than_fits_in_memory_costs_nothing(quiz):
    with Runner(Course(quiz), "quiz", Limits(memory_mb=64), CONFINEMENT) as runner:
        ((outcome,),) = runner.run([[Step("for line in range(200): print(str(line) * 2**20)")]], {}, "")
    assert outcome.error is None and "output was cut" in outcome.outputs[0]["text"]
