import statistics

from pytest import approx
from support import edited, grade, write_files

from autograder.model.verdict import Finding
from autograder.publish.report import needs_attention, question_stats, report_html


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
    assert (adding.title, adding.marked, adding.mean_share) == ("Adding up", 6, 0.5)
    assert adding.discrimination == approx(statistics.correlation([3, 3, 0, 0, 3, 0], [6, 6, 6, 2, 2, 0]))
    assert (adding.slips, adding.unexplained) == ([(("multiplied", "Add them."), 1)], [(("total", "<11>"), 2)])
    attention = {
        heading.split(":")[0]: [one.person.student for one, _ in students]
        for heading, students in needs_attention(grades, assignment).items()
    }
    assert attention == {"Unreadable": ["empty"], "Struggling": ["s3", "s5"]}
    page = report_html(grades, assignment, [])
    assert "lowest first: 1, 0, 1, 0, 0, 1, 1, 0, 0, 2" in page and "&lt;11&gt;" in page
