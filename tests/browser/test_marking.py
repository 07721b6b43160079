"""The marking desk, and the published pages, in a real browser."""

import http.client
import io
import re
import shutil
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pypdf
import pytest
from playwright.sync_api import expect
from support import QUIZ, Graded, after, code, edited, export, grade, write_files, zipped

RUNS = "document.title = window.ran = 'ran'"
SCRIPT = f'<script>{RUNS}</script><img src=x onerror="{RUNS}">'
HOSTILE = f"{SCRIPT} [go](javascript:{RUNS}) ![](http://127.0.0.1:9/x) $\\text{{{SCRIPT}}} \\href{{javascript:1}}{{x}}$"
NAMES = {7: "Ada <img src=x onerror=window.ran=1>", 8: "Ben Ödegård", 9: "Cy Young"}
WORKSHEET = "Identifier,Full name,Grade,Maximum grade,Grade can be changed,Feedback comments\n"
WORKSHEET += "".join(f"Participant {number},{name},,100.00,Yes,\n" for number, name in NAMES.items())
MODEL = "Regressions creep back.\n\n- **0.5 points:** regressions are named.\n- **0.5 points:** there is an example."


@pytest.fixture(scope="module")
def graded_once(released_quiz, solved_quiz, tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    course = shutil.copytree(released_quiz, folder / "course")
    shown = f"from IPython.display import *\ndisplay(HTML({SCRIPT!r}), Javascript({RUNS!r}))\nprint({SCRIPT!r})"
    work = {
        7: edited(solved_quiz, why=f"They catch slips. {HOSTILE}", total=after(code(shown))),
        8: edited(solved_quiz, why=r"Bugs fall by $\frac{1}{2}$.", root="", total=""),
        9: edited(solved_quiz, why="No idea."),
    }
    files = {f"{NAMES[number]}_{number}_assignsubmission_file/quiz.ipynb": one for number, one in work.items()}
    write_files(
        folder, {"d.zip": zipped(files), "w.csv": WORKSHEET, "course/source/quiz/quiz.ipynb": edited(QUIZ, why=MODEL)}
    )
    grade(course, folder / "d.zip", worksheet=folder / "w.csv")
    return course


@pytest.fixture
def course(graded_once, tmp_path):
    return shutil.copytree(graded_once, tmp_path / "STAT 253 [Fall]?")


class Server:
    def __init__(self, course):
        self.course = course
        self.start("--port", "0")

    def start(self, *options):
        command = [sys.executable, "-m", "autograder", "review", "--no-browser", "--marker", "Bo", *options]
        self.process = subprocess.Popen(command, cwd=self.course, stdout=subprocess.PIPE, text=True)
        self.own, self.bos = (re.search(r"http://\S+", self.process.stdout.readline())[0] for _ in range(2))

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate()[0]

    def marks(self):
        return sorted(row["why"] for row in export(self.course).rows.values())


@pytest.fixture
def server(course, browser):
    server = Server(course)
    yield server
    assert "autograder export" in server.stop()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_left(page, count):
    expect(page.locator("#progress")).to_have_text(f"{count} of 3 to mark")
    expect(page.locator("#work")).to_be_focused()


def begin(page, link, left=3):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(link)
    press(page, "Enter")
    expect_left(page, left)


def test_a_class_is_marked_and_published_from_the_keyboard(page, server):
    begin(page, server.own)
    assert page.evaluate("document.documentElement.scrollHeight") == 720
    expect(page.locator("#work .name")).to_be_hidden()
    press(page, "n")
    expect(page.locator("#work .name")).to_be_visible()
    press(page, "0", "Enter")  # by the rubric, which gives the reason
    expect_left(page, 2)
    press(page, "Control+z")
    expect_left(page, 3)
    expect(page.locator("#status")).to_have_text(re.compile(r"Undone\. .+ \(\d\), Why: not marked"))
    press(page, "f", "Enter")
    expect_left(page, 2)
    press(page, "2", "c", *"Say_more.", "Enter")
    expect_left(page, 1)
    press(page, "s", *"50", "Enter")
    expect(page.locator("#trouble")).to_contain_text("from 0 to 1")
    press(page, "Escape", "s", *"0,25", "Escape", "c", "ArrowDown", "Enter")
    expect(page.locator("#publish")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#published")).to_contain_text("✓ Published")
    graded = Graded(server.course, "quiz")
    assert sorted(row["why"] for row in graded.rows.values()) == ["0.25", "0.5", "1"]
    assert sum("Say_more." in row["Feedback comments"] for row in graded.table("worksheet.csv")) == 2


def test_a_change_survives_a_reload_and_a_killed_server(page, server):
    begin(page, server.own)
    press(page, "1", "c", *"Kept")
    page.reload()
    expect(page.locator("#standing")).to_contain_text("Not saved")
    expect(page.locator("#comment")).to_have_value("Kept")
    server.process.kill()
    server.process.communicate()
    press(page, "Enter")
    expect(page.locator("#status")).to_contain_text("Not saved: the desk cannot be reached")
    page.goto("about:blank")
    server.start()
    page.goto(server.own)
    expect(page.locator("#status")).to_contain_text("Saved")
    assert server.marks() == ["", "", "0.5"]


def test_two_markers_and_a_change_of_rubric(page, browser, server):
    bo = browser.new_page()
    begin(page, server.own)
    begin(bo, server.bos)
    assert page.inner_text("#whose") != bo.inner_text("#whose")
    bo.goto(page.url.replace(server.own, server.bos))
    press(page, "1", "Enter")
    expect_left(page, 2)
    press(bo, "f", "Enter")
    expect(bo.locator("#trouble")).to_contain_text(re.compile(r"Now: 0.5 of 1, given by .*Yours: 1 of 1", re.DOTALL))
    assert server.marks() == ["", "", "0.5"]
    press(bo, "Alt+r")
    expect_left(bo, 2)
    press(bo, "e")
    press(bo, *"-0,25", "Tab", *"rude")
    bo.locator("[name=points]").first.fill("0.25")
    bo.locator("[name=points]").nth(1).fill("0.75")
    press(bo, "Enter")
    expect(bo.locator("#moves li")).to_have_text([re.compile(r"Answer \d: 1 → to mark again")])
    assert server.marks() == ["", "", "1"]
    press(bo, "Control+Enter")
    expect(bo.locator(".item")).to_have_count(3)
    press(bo, "2", "3", "Enter")
    expect_left(bo, 2)
    assert server.marks() == ["", "", "0.5"]
    bo.close()

    press(page, "1", "Enter")  # this page still shows the old rubric
    expect(page.locator(".item")).to_have_count(3)
    expect(page.locator("#trouble")).to_contain_text("The rubric has changed")
    expect(page.locator("#total")).to_have_text("0.25 of 1")
    assert server.marks() == ["", "", "0.5"]


def test_a_cancelled_change_of_rubric_is_gone(page, server):
    begin(page, server.own)
    for cancel in (lambda: press(page, "Escape"), page.locator("#cancel").click):
        page.locator("#edit").click()
        expect(page.locator("[name=points]").first).to_have_value("0.5")
        page.locator("[name=points]").first.fill("1")
        cancel()
    page.locator("#edit").click()
    expect(page.locator("[name=points]").first).to_have_value("0.5")


def test_no_typing_changes_a_mark(page, server):
    begin(page, server.own)
    marked = page.url
    press(page, "1", "c", *"Kept", "Enter")
    expect_left(page, 2)
    for address in (page.url, marked):
        for words in ["you must", "Half right", "ok", "fine", "1 of 2", "for sure", "r", "check", "no"]:
            page.goto(address)
            expect(page.locator("#work")).to_be_focused()
            press(page, *words, "Enter")
            page.evaluate("localStorage.clear()")
    for words in ["f", "0", "s1"]:  # even real keys need Ctrl+Enter here
        page.goto(marked)
        press(page, *words, "Enter")
        expect(page.locator("#standing")).to_have_text("Not saved: press Ctrl+Enter")
    assert server.marks() == ["", "", "0.5"] and "Kept" in str(export(server.course).pages())
    press(page, "Control+Enter")
    expect(page.locator("#status")).to_have_text("✓ Saved")
    assert server.marks() == ["", "", "1"]


def test_a_draft_elsewhere_hides_no_news(page, server):
    begin(page, server.own)
    whose = page.inner_text("#whose")
    press(page, "1", "ArrowRight")
    expect(page.locator("#whose")).not_to_have_text(whose, use_inner_text=True)
    press(page, "f", "Enter")
    expect(page.locator("#status")).to_have_text("✓ Saved")
    expect(page.locator("#elsewhere")).to_have_text("1 unsaved change(s) elsewhere")


def test_each_tab_saves_what_it_shows(page, server):
    begin(page, server.own)
    other = page.context.new_page()
    other.goto(page.url)
    press(other, "f", "c", *"Theirs")
    press(page, "1", "Enter")
    expect_left(page, 2)
    press(other, "Enter")
    expect(other.locator("#trouble")).to_contain_text("Yours: 1 of 1")
    expect(other.locator("#comment")).to_have_value("Theirs")
    assert server.marks() == ["", "", "0.5"] and "Theirs" not in str(export(server.course).pages())


def status_of(link, path="", method="GET", **headers):
    address = urlsplit(link)
    connection = http.client.HTTPConnection(address.hostname, address.port)
    connection.request(method, address.path + path, "{}" if method == "POST" else None, headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_hostile_content_is_inert_and_a_link_allows_only_marking(page, server):
    requests, problems = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.goto(server.own + "students?name=ODEGARD")
    expect(page.locator("math mfrac")).to_be_visible()
    page.goto(server.own + "report")
    page.get_by_text("to mark", exact=False).first.click()
    page.get_by_role("link", name="Ada <img").first.click()
    expect(page.locator(".notebook")).to_contain_text("onerror")
    assert page.evaluate("[window.ran, document.querySelectorAll('main :is(img, script)').length]") == [None, 0]
    page.get_by_label("Change the score for Why").first.click()
    expect(page.locator("#work")).to_contain_text("They catch slips")
    assert page.evaluate("[window.ran, document.querySelectorAll('#work .prose :is(img, script, [href])').length]") == [
        None,
        0,
    ]
    assert (problems, [url for url in requests if not url.startswith(server.own)]) == ([], [])

    as_json = {"Content-Type": "application/json"}
    assert status_of(server.bos, Host="localhost:1234") == 200
    assert status_of(server.bos, "marks", "POST", **as_json) == 422
    assert status_of(server.bos, "static/../../cli.py") == 403
    assert status_of(server.bos, Host="elsewhere.example") == 403
    assert status_of(server.bos[:-2] + "/") == 403
    assert status_of(server.bos, "marks", "POST", Origin="http://elsewhere.example", **as_json) == 403
    assert status_of(server.bos, "marks", "POST") == 403
    assert (status_of(server.bos, "publish", "POST", **as_json), status_of(server.bos, "report")) == (403, 403)


def test_the_pages_fit_a_phone_link_to_each_other_and_load_nothing(page, course):
    requests = []
    page.on("request", lambda request: requests.append(request.resource_type))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((course / "results/quiz/report.html").as_uri())
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
    expect(page.locator(".row", has_text="Why")).to_contain_text("not marked yet")
    full, part = (
        page.locator(".row", has_text=title).locator(".bar i").bounding_box() for title in ("Doubling", "Roots")
    )
    assert full["width"] - part["width"] > 40
    page.get_by_text("3 to mark").first.click()
    page.get_by_role("link", name="Ada <img").first.click()
    expect(page.locator("body")).to_contain_text("They catch slips")
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 360]
    assert set(requests) == {"document"}


def test_the_printed_report_keeps_its_bars_and_its_folded_lists(page, course):
    page.goto((course / "results/quiz/report.html").as_uri())
    printed = pypdf.PdfReader(io.BytesIO(page.pdf()))
    text = " ".join(" ".join(sheet.extract_text() for sheet in printed.pages).split())
    assert "Lost points: Ben" in text
    blue_fills = sum(sheet.get_contents().get_data().count(b".0392 .4 .6588 rg") for sheet in printed.pages)
    assert (
        blue_fills and page.evaluate("getComputedStyle(document.querySelector('.bar i')).printColorAdjust") == "exact"
    )


def test_a_pair_opens_side_by_side_for_the_instructor_alone(page, server, solved_quiz, tmp_path):
    shared = " ".join(f"word{number}" for number in range(30))
    work = {f"in/{number}.ipynb": edited(solved_quiz, why=f"{shared} {SCRIPT * (number == 8)}") for number in (8, 9)}
    grade(server.course, write_files(tmp_path, work) / "in")
    page.goto(server.own)
    page.get_by_role("link", name="Look-alikes").click()
    page.get_by_role("link", name="Cy Young").click()
    expect(page.locator("td mark")).to_have_text([shared, shared])
    expect(page.locator("td").first).to_contain_text(SCRIPT)
    assert page.evaluate("window.ran") is None
    assert status_of(server.bos, "pairs") == status_of(server.bos, page.url.rpartition("/")[2]) == 403


def test_a_group_of_wrong_answers_gets_one_decision(page, released_homework, blank_homework, tmp_path, request):
    course = shutil.copytree(released_homework, tmp_path / "course")
    work = {
        f"{name}.ipynb": edited(blank_homework, q1a_answer=f"n_spam = len(spam[~is_spam])\n{name} = 0") for name in "ab"
    }
    grade(course, write_files(tmp_path / "in", work))
    request.addfinalizer((server := Server(course)).stop)
    page.goto(server.own)
    page.get_by_text("Wrong answers to code questions").click()
    page.get_by_role("link", name="1a. Look at the classes").click()
    expect(page.get_by_role("link", name="other class")).to_be_focused()
    press(page, "Enter")
    expect(page.locator(".repair ins")).to_have_text("+ n_spam = len(spam[is_spam])")
    page.wait_for_load_state()
    page.get_by_label("Score for the group").fill("0")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("with no reason")
    press(page, "Tab", *"Read_it.", "Tab", "Enter")
    expect(page.get_by_text("✓ 0 of 4")).to_be_visible()
    assert [row["q1a"] for row in export(course, name="homework5").rows.values()] == ["0", "0"]
