"""Wrong answers in groups at the desk, and what the student's page says of a marker's decision."""

from contextlib import closing

import pytest
from drawn import handout
from support import code, edited, export, grade, markdown, notebook_of, solution, tagged, write_files

from autograder.commands.release import release
from autograder.course import Course
from autograder.desk import groups, saving
from autograder.desk.links import Marker
from autograder.desk.queues import Answer
from autograder.desk.state import Desk

ANN, QUESTION = Marker("Ann", "a"), "quiz/q"
ANSWERS = {
    "ada": "sd = np.sqrt(np.var(waits))",
    "ben": "spread = np.var(waits)\nsd = np.sqrt(spread)",
    "cy": "sd = np.var(waits) ** 0.5",
    "di": "sd = 3.25",
    "ed": "sd = np.sqrt(np.var(waits, ddof=1))",
    "flo": "",
    "gus": "import absent\nsd = absent.std(waits)",
}


def hand_in(root, **answers):
    work = {
        f"submitted/{name}/quiz/quiz.ipynb": edited(handout(root, "quiz"), answer=one) for name, one in answers.items()
    }
    return grade(write_files(root, work))


@pytest.fixture
def desk(tmp_path):
    cells = [
        markdown("Keep three decimals."),
        tagged(
            code("import numpy as np\nimport classeval as ce\nwaits = np.array([4, 7, 9, 31])"), "given", locked=True
        ),
        tagged(solution("", ANSWERS["ed"]), "answer", solution=True),
        tagged(code("ce.check('1', sd='number')"), "q", grade=True, locked=True, points=4),
    ]
    release(Course(write_files(tmp_path, {"source/quiz/quiz.ipynb": notebook_of(cells)})), "quiz")
    hand_in(tmp_path, **ANSWERS)
    with closing(Desk(Course(tmp_path), "quiz", [ANN])) as opened:
        yield opened


def decide(desk, **decision):
    largest = groups.listed(desk, QUESTION)[0]
    last = groups.decision_on(desk, QUESTION, largest)
    groups.decide(
        desk, ANN, groups.Deciding(question=QUESTION, group=largest.key, **{"last": last.id if last else ""} | decision)
    )


def test_one_decision_covers_a_group_and_those_who_join_it(desk):
    root = desk.course.root
    members = [sorted(one.person.id for one in group.members) for group in groups.listed(desk, QUESTION)]
    assert members == [["ada", "ben", "cy"], ["di"]]
    assert "3 students" in (root / "results/quiz/report.html").read_text()
    saving.save(desk, ANN, saving.Marking(id="own", answers=[saving.seen(desk, Answer(QUESTION, "cy"))], score="4"))
    decide(desk, score="3,5", comment=r"Divide by $n - 1$, with `ddof` <b>")
    graded = hand_in(root, late="v = np.var(waits)\nsd = np.sqrt(v)")
    assert [graded[one]["score"] for one in ("ada", "ben", "cy", "di", "late")] == ["3.5", "3.5", "4", "0", "3.5"]
    assert all(piece in graded.page("late") for piece in ("<math", "<code>ddof</code>", "&lt;b&gt;"))

    desk.refresh()
    with pytest.raises(saving.Refused, match="Another marker"):
        decide(desk, score="4", last="")
    with pytest.raises(saving.Refused, match="with no reason"):
        decide(desk, score="1")
    decide(desk)
    assert [export(root)[one]["score"] for one in ("ada", "cy", "late")] == ["2", "4", "2"]


def test_the_page_says_how_to_query_a_score_and_why_a_line_did_not_run(desk):
    root = desk.course.root
    page = export(root).page("gus")
    assert "write to your instructor" in page and "<code>quiz/gus/1</code>" in page
    assert "You did not set this" not in page and page.count("“import absent” was skipped") == 2
    with (root / "nbgrader_config.py").open("a") as config:
        config.write("c.Feedback.queries = 'Post in the [forum](https://example.org/forum).'\n")
    assert '<a href="https://example.org/forum"' in export(root).page("gus")
