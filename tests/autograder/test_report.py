import statistics

from pytest import approx
from support import edited, grade, mark, write_files

from autograder.model.verdict import Finding
from autograder.publish.questions import question_stats
from autograder.publish.report import needs_attention, report_html


def test_the_reports_figures(quiz, solved_quiz, tmp_path):
    gaps = [[], [], ["total"], ["total", "root"], ["root"], ["double", "total", "root"]]
    work = {
        f"s{number}.ipynb": edited(solved_quiz, **dict.fromkeys(left_out, "")) for number, left_out in enumerate(gaps)
    }
    published = grade(quiz, write_files(tmp_path / "in", work | {"empty.ipynb": ""})).run.published
    grades, assignment = published.grades, published.assignment
    told = [
        [Finding("Add them.", "total", "multiplied")] * 2,
        [Finding("No.", "total", answer="<11>")],
        [Finding("No.", "total", answer="<11>")],
    ]
    for index, findings in zip((3, 4, 6), told, strict=True):
        grades[index].questions["quiz/t2"].scored.findings[:] = findings

    adding = question_stats(grades, assignment)[1]
    assert (adding.title, len(adding.marked), adding.mean_share) == ("Adding up", 6, 0.5)
    assert adding.discrimination == approx(statistics.correlation([3, 3, 0, 0, 3, 0], [6, 6, 6, 2, 2, 0]))
    groups = [(group.title, group.members) for group in adding.groups]
    assert groups == [("total: <11>", [grades[4], grades[6]]), ("multiplied", [grades[3]])]
    attention = {
        heading.split(":")[0]: [one.person.student for one, _ in students]
        for heading, students in needs_attention(grades, assignment).items()
    }
    assert attention == {"Unreadable": ["empty"], "Struggling": ["s3", "s5"]}
    page = report_html(grades, assignment, [], [])
    assert "&lt;11&gt;" in page and '<a href="students/s3.html">s3</a>' in page
    assert "Adding up" in (published.folder / "students/s3.html").read_text("utf-8")


def test_marks_move_the_report(quiz, solved_quiz, tmp_path, no_workers):
    answers = {"blank": "YOUR ANSWER HERE", "good": "Yes.", "unmarked": "Perhaps.", "low": "No."}
    work = {f"{name}.ipynb": edited(solved_quiz, why=text, total="") for name, text in answers.items()}
    published = grade(quiz, write_files(tmp_path / "in", work)).run.published
    assert question_stats(published.grades, published.assignment)[3].mean_share is None
    for student, question, score in [("good", "why", 1), ("good", "t2", 3), ("low", "why", 1), ("low", "t3", 1)]:
        mark(quiz, student, question, score)
    published = grade(quiz).run.published
    for one in published.grades:
        one.questions["quiz/t2"].scored.findings[:] = [Finding("Add them.", "total", "multiplied")]
    _, adding, _, why = question_stats(published.grades, published.assignment)
    assert why.mean_share == 0.75
    assert [one.person.student for one in adding.groups[0].members] == ["blank", "good", "low", "unmarked"]
    ((low, reason),) = needs_attention(published.grades, published.assignment)["Struggling: under half of the points"]
    assert (low.person.student, reason[:8]) == ("low", "4 of 10.")
