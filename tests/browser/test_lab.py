"""The lessons and the homework in real JupyterLab."""

import re

import nbformat
import pytest

import classeval as ce
from classeval.exercises.cases import sunshine_days

LESSON = "02-probability-plots.ipynb"
STILL = ".jp-Cell:has-text('ce.explore_threshold') .jp-OutputArea img"


def shown(explorer, *names):
    return [explorer.locator(f"[data-shows={name}]").inner_text() for name in names]


def test_the_explorer_follows_its_slider_without_the_kernel(lab, page):
    outside = []
    page.on(
        "request", lambda request: request.url.startswith((lab.url, "blob:", "data:")) or outside.append(request.url)
    )
    lab.open(page, LESSON)
    assert page.locator(STILL).evaluate("picture => picture.naturalWidth") > 0
    assert page.get_by_text("To get the slider").is_visible() and page.locator(".ce-explorer").count() == 0

    lab.command(page, "notebook:run-all-cells")
    explorer, slider = page.locator(".ce-explorer"), page.get_by_role("slider", name="Threshold")
    slider.click()
    assert page.locator(STILL).is_hidden()
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

    days = sunshine_days()

    def assert_shows(threshold):
        table = ce.confusion_matrix(days["RainTomorrow"], days["probability"], event="Yes", threshold=threshold)
        counts, rates = ["tp", "fp", "fn", "tn"], ["sensitivity", "specificity", "accuracy", "no_information_rate"]
        assert shown(explorer, "threshold") == [f"{threshold:.2f}"]
        assert shown(explorer, *counts) == [f"{getattr(table, name):,}" for name in counts]
        assert shown(explorer, *rates) == [f"{getattr(table, name):.3f}" for name in rates]
        curve, dot = box(explorer, ".ce-curve"), box(explorer, ".ce-dot")
        point = [(dot["x"] - curve["left"]) / curve["width"], (curve["bottom"] - dot["y"]) / curve["height"]]
        assert point == pytest.approx([table.false_positive_rate, table.sensitivity], abs=0.01)
        bars, cut = box(explorer, ".ce-bars"), box(explorer, ".ce-cut")
        assert (cut["x"] - bars["left"]) / bars["width"] == pytest.approx(threshold, abs=0.005)

    # A busy kernel can answer nothing, so whatever moves now is moved by the browser alone.
    page.evaluate(
        "void jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code: 'import time; time.sleep(600)'})"
    )
    for key, threshold in [("Home", 0), ("ArrowRight", 0.01), ("ArrowUp", 0.02), ("End", 1), ("ArrowLeft", 0.99)]:
        page.keyboard.press(key)
        assert_shows(threshold)
    for threshold in (0.11, 0.75, 0.5):
        slider.fill(str(threshold))
        assert_shows(threshold)
    assert outside == []

    page.keyboard.press("Control+s")
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
    lab.command(page, "kernelmenu:interrupt")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    lab.open(page, LESSON)
    slider.fill("0.3")  # saved and reopened, it still works
    assert_shows(0.3)

    page.set_viewport_size({"width": 640, "height": 720})
    page.wait_for_function("document.querySelector('.ce-panels > svg + .ce-rates')")
    assert box(explorer, ".ce-rates")["bottom"] - box(explorer, ".ce-control")["top"] < 420
    assert min(explorer.locator("text").evaluate_all("all => all.map(one => one.getBoundingClientRect().height)")) > 11
    active = "jupyterapp.shell.currentWidget.content.activeCellIndex"
    slider.click()
    before = page.evaluate(active)
    page.keyboard.press("Escape")
    page.wait_for_function("document.activeElement.type !== 'range'")
    slider.focus()
    page.keyboard.press("Shift+Enter")
    page.wait_for_function(f"{active} === {before + 1}")


def box(explorer, selector):
    """Where a shape is on screen; x and y are its centre."""
    edges = explorer.locator(selector).first.evaluate("shape => shape.getBoundingClientRect().toJSON()")
    return edges | {"x": edges["left"] + edges["width"] / 2, "y": edges["top"] + edges["height"] / 2}


def test_labels_stay_text_and_text_follows_the_theme(lab, page):
    code = "import classeval as ce\nce.explore_threshold(['<i>dry</i>', '<u>wet</u>'], [-2, 7], event='<u>wet</u>', threshold=3)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, lab.folder / "labels.ipynb")
    lab.open(page, "labels.ipynb")
    lab.command(page, "notebook:run-all-cells")
    explorer = page.locator(".ce-explorer")
    explorer.locator("svg").first.wait_for()
    assert "Truly <u>wet</u>" in explorer.inner_text() and explorer.locator("i, u").count() == 0
    assert shown(explorer, "threshold", "tp", "fp") == ["3.0", "1", "0"]

    def red_in_the_text():
        return int(re.search(r"\d+", explorer.locator("text").first.evaluate("text => getComputedStyle(text).fill"))[0])

    assert red_in_the_text() < 60
    lab.command(page, "apputils:change-theme", theme="JupyterLab Dark")
    page.locator("body[data-jp-theme-light=false]").wait_for(state="attached")
    assert red_in_the_text() > 200


def test_the_blank_homework_runs_to_a_list_of_what_is_open(lab, page):
    notebook = nbformat.read(lab.folder / "homework5.ipynb", 4)
    answers = {"q1a_answer": "n_spam, spam_share = 5, 0.5", "q4a_answer": "in_sample_auc = '0.9'", "q2d": "Words."}
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    notebook.cells.insert(5, notebook.cells[5] | {"id": "copied"})
    nbformat.write(nbformat.from_dict(notebook), lab.folder / "mine.ipynb")
    lab.open(page, "mine.ipynb")
    lab.command(page, "notebook:run-all-cells")
    listed = page.locator(".jp-Cell").last.locator(".jp-OutputArea", has_text="are ready").inner_text()
    for row in ["✓ 1a  ready", "○ 1b  open", "✓ 2d  ready (written)", "✗ 4a  wrong form", "○ 4d  open", "2 of 21"]:
        assert row in listed
