"""Marking in the real Formgrader, and the published pages in a real browser."""

import re
import signal
import subprocess
import sys

import pytest
from support import Graded, after, autograder, code, edited, grade, write_files, zipped

RUNS = "document.title = window.ran = 'ran'"
SCRIPT = f'<script>{RUNS}</script><img src=x onerror="{RUNS}">'
WORKSHEET = (
    "Identifier,Full name,Grade,Maximum grade,Grade can be changed,Feedback comments\nParticipant 7,Ada,,100.00,Yes,\n"
)


@pytest.fixture
def graded(quiz, solved_quiz, tmp_path):
    quiz = quiz.rename(tmp_path / "STAT 253 [Fall]?")
    shown = f"from IPython.display import *\ndisplay(HTML({SCRIPT!r}), Javascript({RUNS!r}))\nprint({SCRIPT!r})"
    notebook = edited(
        solved_quiz, why=f"They catch slips. {SCRIPT} ![gone](attachment:gone.png)", total=after(code(shown))
    )
    name = "Ada <img src=x onerror=window.ran=1>"
    write_files(
        tmp_path, {"d.zip": zipped({f"{name}_7_assignsubmission_file/quiz.ipynb": notebook}), "w.csv": WORKSHEET}
    )
    return grade(quiz, tmp_path / "d.zip", worksheet=tmp_path / "w.csv")


def test_a_mark_reaches_the_worksheet_and_no_script_runs(page, graded):
    from playwright.sync_api import expect

    # Formgrader asks a CDN for MathJax.
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    command = [sys.executable, "-m", "autograder", "review", "--no-browser"]
    with subprocess.Popen(command, cwd=graded.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(re.search(r"http://127\.0\.0\.1\S+", server.stdout.readline())[0])
            page.get_by_role("link", name="quiz").last.click()
            page.get_by_role("link", name="Submission #1").click()
            expect(page.locator(".alert-info")).to_contain_text("regressions creeping back")
            expect(page.locator(".nbgrader_cell").last).to_contain_text("onerror")
            page.wait_for_load_state("networkidle")
            for box, text in [("#why", "0.5"), ("#why-comment", "Say which slips.")]:
                with page.expect_response(lambda response: response.request.method == "PUT"):
                    page.locator(box).fill(text)
                    page.locator(box).blur()
            assert page.evaluate("window.ran") is None
        finally:
            server.send_signal(signal.SIGINT)
        assert "autograder export" in server.stdout.read()
    assert autograder("export", cwd=graded.root).returncode == 0
    (row,) = Graded(graded.root, "quiz").table("worksheet.csv")
    assert row["Grade"] == "95.00" and "Say which slips." in row["Feedback comments"]


def test_the_pages_fit_a_phone_and_load_nothing(page, graded, tmp_path):
    (feedback,) = graded.pages().values()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": 360, "height": 700})
    pages = [write_files(tmp_path, {"feedback.html": feedback}) / "feedback.html", graded.results / "report.html"]
    for path in pages:
        page.goto(path.as_uri())
        assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
    assert requests == [path.as_uri() for path in pages]
