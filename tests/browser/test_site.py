"""The lessons as web pages, and the class worksheet."""

import pytest
from commands import autograder
from playwright.sync_api import expect

from autograder.commands.lessons import write_lessons
from autograder.demo.students import reference_answers
from autograder.errors import AutograderError


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    assert "worksheet-key.html" in autograder("lessons", cwd=folder).stdout
    return folder / "lessons"


def test_every_page_fits_a_phone_and_asks_nothing_of_the_network(page, folder):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 375, "height": 700})
    pages = sorted(folder.glob("site/*.html"))
    for path in pages:
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path.name
        links = page.eval_on_selector_all("a", "links => links.map((link) => link.getAttribute('href'))")
        assert set(links) <= {one.name for one in pages} and "$" not in page.inner_text("main")
        assert page.locator("details[open], img:not([alt]), img[alt='']").count() == 0
    assert len(pages) == 7 and all(url.startswith(("file:", "data:")) for url in asked)


def test_the_explorer_moves_and_answers_are_folded(page, folder):
    page.goto((folder / "site/02-probability-plots.html").as_uri())
    page.get_by_text("Show the result").nth(1).click()
    page.get_by_role("slider").press("End")
    expect(page.locator("[data-ce-scene]")).to_contain_text("0.741")
    expect(page.get_by_text("3 × 40 + 17 × 10")).to_be_hidden()
    assert page.locator("math").count() > 10


def test_only_the_key_has_the_answers(folder):
    sheet, key = ((folder / name).read_text() for name in ("worksheet.html", "worksheet-key.html"))
    assert sheet.count("<section") == key.count("<section") == 11
    assert "(36 + 126) / 200" in key and "(36 + 126) / 200" not in sheet


def test_a_lesson_that_shows_a_solution_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "autograder.commands.lessons.site", lambda _: {"a.html": f"<pre>{reference_answers()['q4b']}</pre>"}
    )
    with pytest.raises(AutograderError, match="The solution to q4b_answer can be read in site/a"):
        write_lessons(tmp_path)
    assert not list(tmp_path.iterdir())
