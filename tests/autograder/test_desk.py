"""What the desk saves, and how that fares beside the other commands. tests/browser has the pages."""

import json
import pkgutil
import uuid
from contextlib import closing

import pytest
from support import QUIZ, after, code, edited, export, grade, mark, markdown, tagged, write_files

from autograder.commands.release import release
from autograder.course import Course
from autograder.desk import answer as answer_screen
from autograder.desk import rubrics, saving, student
from autograder.desk.likeness import in_like_order
from autograder.desk.links import Marker
from autograder.desk.queues import HELD, Answer
from autograder.desk.state import Desk
from autograder.model.rubric import items_in
from autograder.publish import markup

WHY = "quiz/why"
ANN, BO = Marker("Ann", "a"), Marker("Bo", "b")
MODEL = """Regressions creep back.

- **0.5 points:** regressions are mentioned.
  Students see: what tests catch
- **0.5 points:** an example is given.
"""
SAID = {"ada": "They catch slips.", "ben": "They  catch slips.", "cy": "No idea.", "di": "Bugs return."}


def with_rubric(model=MODEL, points=1):
    return edited(QUIZ, why=lambda _: [tagged(markdown(model), "why", grade=True, solution=True, points=points)])


@pytest.fixture
def inbox(solved_quiz, tmp_path):
    work = {f"{name}.ipynb": edited(solved_quiz, why=text) for name, text in SAID.items()}
    for name in ("cy", "di"):
        work[f"{name}.ipynb"] = edited(work[f"{name}.ipynb"], total="import absent\ntotal = absent.add(prices)")
    return write_files(tmp_path / "in", work)


@pytest.fixture
def desk(quiz, inbox, no_workers):
    write_files(quiz, {"source/quiz/quiz.ipynb": with_rubric()})
    grade(quiz, inbox)
    with closing(Desk(Course(quiz), "quiz", [ANN, BO])) as opened:
        yield opened


def marking(desk, *students, question=WHY, **given):
    """As a page would send it, if it were opened now. `items` are positions."""
    if "items" in given:
        given["items"] = [desk.book.rubric(question).items[position].id for position in given["items"]]
    if "score" in given:
        given.setdefault("comment", "See the model answer.")
    answers = [saving.seen(desk, Answer(question, one)) for one in students]
    return saving.Marking(id=uuid.uuid4().hex, answers=answers, rubric=desk.book.rubric(question).version, **given)


def give(desk, *students, **given):
    saving.save(desk, ANN, request := marking(desk, *students, **given))
    return request


def rewrite(desk, *points, **options):
    rubric = desk.book.rubric(WHY)
    old = [vars(item) for item in rubric.items] + [{"id": "new", "text": "rude", "told": "its tone"}]
    items = [item | {"points": worth} for item, worth in zip(old, points, strict=False)]
    asked = {"question": WHY, "version": rubric.version, "items": items} | options
    moves = rubrics.save_rubric(desk, rubrics.Rewriting(**asked))
    if moves and "agreed" not in options:
        assert rubrics.save_rubric(desk, rubrics.Rewriting(**asked, agreed=moves)) == []
    return [(move["name"], move["before"], move["after"]) for move in moves]


def in_gradebook(desk, name, grade_id="why"):
    with desk.course.gradebook() as gradebook:
        return gradebook.find_grade(grade_id, "quiz", "quiz", name).manual_score


def published(desk, question="why"):
    return {name: row[question] for name, row in export(desk.course.root).rows.items() if row[question]}


def test_a_mark_is_in_the_gradebook_at_once_and_the_student_sees_no_model_answer(desk):
    give(desk, "ada", items=[0], comment="Say <which>.")
    assert in_gradebook(desk, "ada") == 0.5
    page = export(desk.course.root).page("ada")
    assert "Met:</span> what tests catch" in page and "Missed:</span> item 2 of the rubric" in page
    assert "Say &lt;which&gt;." in page and "egressions" not in page and "example" not in page
    desk.refresh()
    assert "0.5 of 1, given by Ann" in saving.in_words(desk.queues.state(Answer(WHY, "ada")), 1)


@pytest.mark.parametrize(("typed", "score"), [("0,5", 0.5), (" .25 ", 0.25), ("1", 1), ("0", 0)])
def test_a_score_is_typed_with_a_dot_or_a_comma(desk, typed, score):
    give(desk, "ada", score=typed)
    assert in_gradebook(desk, "ada") == score


def test_a_score_out_of_range_or_none_at_all_is_refused(desk):
    for typed in ["50", "-1", "nan", "1e0", "0,5,1", "half", ""]:
        with pytest.raises(saving.Refused):
            give(desk, "ada", score=typed)
    assert published(desk) == {}


def test_a_change_of_rubric_applies_to_everyone_marked_by_it(desk):
    give(desk, "ada", items=[0])
    give(desk, "ben", items=[0, 1])
    give(desk, "cy", score="0.5")
    assert rewrite(desk, "0,75", "0.25", agreed=[]) == [("ada", "0.5", "0.75")]
    assert in_gradebook(desk, "ada") == 0.5
    rewrite(desk, "0,75", "0.25")
    assert in_gradebook(desk, "ada") == 0.75
    moves = rewrite(desk, "0,75", "0.25", "-0.5")
    assert sorted(moves) == [("ada", "0.75", "to mark again"), ("ben", "1", "to mark again")]
    assert published(desk) == {"cy": "0.5"} and "Missed" not in export(desk.course.root).page("ben")
    assert "Item 3 was added" in desk.queues.reason(Answer(WHY, "ada"))
    for name, items in {"ada": [0], "ben": [0, 1], "di": [0, 2]}.items():
        give(desk, name, items=items)
    assert published(desk) == {"ada": "0.75", "ben": "1", "cy": "0.5", "di": "0.25"}
    assert [one.student for one in desk.queues.of_question(WHY, "new")] == ["di"]
    assert "Deducted:</span> its tone" in export(desk.course.root).page("di")
    with pytest.raises(saving.Refused, match=r"1 answer.* “rude”"):
        rewrite(desk, "1", "1")
    with pytest.raises(saving.Refused, match="no longer get 1"):
        rewrite(desk, "0.5", "0.25", "-0.5")
    with pytest.raises(saving.Refused, match="from full marks"):
        rewrite(desk, "0", "0", "-0.5")
    with pytest.raises(saving.Refused, match="Someone else"):
        rewrite(desk, "1", "1", "1", version=0)


def test_a_mark_by_another_version_of_the_rubric_is_refused(desk):
    in_the_other_tab = marking(desk, "ada", items=[0])
    rewrite(desk, "0.75", "0.25")
    with pytest.raises(saving.NewRubric):
        saving.save(desk, ANN, in_the_other_tab)
    assert published(desk) == {}


def test_marks_wait_for_new_points_until_the_rubric_is_weighted_for_them(desk):
    give(desk, "ada", items=[0])
    write_files(desk.course.root, {"source/quiz/quiz.ipynb": with_rubric(MODEL.replace("0.5", "2"), points=4)})
    graded = grade(desk.course.root)
    assert graded["ada"]["why"] == "" and "rubric for “Why” has changed" in " ".join(graded.run.published.problems)
    desk.refresh()
    rewrite(desk, "3", "1")
    assert published(desk) == {"ada": "3"} and export(desk.course.root).problems == []


def test_a_stale_save_overwrites_nothing_and_a_repeated_one_is_harmless(desk):
    late = marking(desk, "ada", score="0")
    first = give(desk, "ada", items=[0, 1], comment="Good.")
    saving.save(desk, ANN, first)
    with pytest.raises(saving.Stale) as stale:
        saving.save(desk, BO, late)
    assert "1 of 1, given by Ann" in stale.value.theirs and "Good." in stale.value.theirs
    assert (stale.value.revision, published(desk)) == (1, {"ada": "1"})


def test_marks_from_formgrader_are_read_and_never_overwritten_unseen(desk):
    late = marking(desk, "ada", score="0")
    mark(desk.course.root, "ada", "why", 1)
    with pytest.raises(saving.Stale) as stale:
        saving.save(desk, ANN, late)
    assert "in Formgrader" in stale.value.theirs
    give(desk, "ada", score="0.5")
    give(desk, "ben", items=[0])
    mark(desk.course.root, "ben", "why", 0.5, comment="Only a comment.")
    rewrite(desk, "0.25", "0.75")
    assert published(desk) == {"ada": "0.5", "ben": "0.25"}


def test_undo_brings_back_what_was_there(desk):
    requests = [give(desk, "ada", score="1"), give(desk, "ada", score="0")]
    give(desk, "ada", undoes=requests[1].id)
    assert published(desk) == {"ada": "1"}
    give(desk, "ada", undoes=requests[0].id)
    assert (in_gradebook(desk, "ada"), published(desk)) == (None, {})


def test_identical_answers_are_marked_together_but_for_one_marked_meanwhile(desk):
    assert desk.queues.like(Answer(WHY, "ada"), "") == [Answer(WHY, "ben")]
    together = marking(desk, "ada", "ben", "cy", score="1")
    give(desk, "ben", score="0")
    assert len(saving.save(desk, BO, together)) == 2
    assert published(desk) == {"ada": "1", "ben": "0", "cy": "1"}


def test_held_questions_are_settled_by_reason_and_an_override_is_told(desk):
    held = desk.queues.held()
    assert {(one.question, one.student) for one in held} == {("quiz/t2", "cy"), ("quiz/t2", "di")}
    assert "“import absent” was skipped" in desk.queues.reason(held[0])
    assert desk.queues.like(held[0], HELD) == [held[1]]
    give(desk, "cy", "di", question="quiz/t2", accept=True)
    give(desk, "di", question="quiz/t2", score="2")
    assert desk.queues.held() == []
    graded = export(desk.course.root)
    assert (graded["cy"]["t2"], graded["di"]["t2"]) == ("0", "2")
    assert "changed the automatic score: “Adding up” from 0 to 2" in graded["di"]["note"]


@pytest.mark.parametrize("step", ["grade.Batch", "export.synchronise", "export.publish"])
def test_a_mark_given_at_any_step_of_grade_is_kept(desk, inbox, solved_quiz, monkeypatch, step):
    real = pkgutil.resolve_name(f"autograder.commands.{step}")
    give(desk, "ada", score="0")  # a score to publish, so that every step runs

    def marked_first(*arguments):
        give(desk, "ada", "ben", items=[0])
        rewrite(desk, "0.75", "0.25")
        return real(*arguments)

    write_files(inbox, {"ada.ipynb": edited(solved_quiz, why=SAID["ada"], double="")})
    write_files(inbox, {"ben.ipynb": edited(solved_quiz, why="A new answer.")})
    with monkeypatch.context() as patch:
        patch.setattr(f"autograder.commands.{step}", marked_first)
        grade(desk.course.root, inbox)
    assert published(desk) == {"ada": "0.75"}
    assert "Earlier mark" in export(desk.course.root)["ben"]["note"]


def test_a_lost_gradebook_loses_no_mark_and_no_rubric(desk):
    give(desk, "ada", items=[0])
    rewrite(desk, "0.75", "0.25")
    (desk.course.root / "gradebook.db").unlink()
    assert published(desk) == {"ada": "0.75"}


def test_a_save_that_fails_leaves_no_trace(desk, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("autograder.store.record.Record.writing", lambda _: 1 / 0)
        give(desk, "ada", items=[0])
    assert desk.queues.state(Answer(WHY, "ada")).pending
    give(desk, "ben", score="1")
    assert published(desk) == {"ben": "1"}


def test_markers_get_different_answers(desk):
    queue = desk.queues.of_question(WHY)
    for one in queue[2:]:
        give(desk, one.student, score="1")
    desk.queues.claim(ANN, first := desk.queues.next_for(ANN, queue, None))
    desk.queues.claim(BO, second := desk.queues.next_for(BO, queue, None))
    assert {first, second} == set(queue[:2])
    give(desk, first.student, score="1")
    assert desk.queues.next_for(ANN, queue, first) is None


def test_like_answers_come_together():
    answers = ["it overfits the rows", "I would ship filter B", "overfitting on those rows", "", "ship B, the filter"]
    order = "".join(in_like_order(dict(zip("aXb-Y", answers, strict=True))))
    assert abs(order.index("a") - order.index("b")) == abs(order.index("X") - order.index("Y")) == 1


def test_code_plots_and_tasks_can_be_marked_and_repairs_are_shown(quiz, tmp_path):
    task = "Tidy your work.\n\nBEGIN MARK SCHEME\n- **-1 point:** it is untidy.\nEND MARK SCHEME"
    more = after(
        tagged(
            code("### BEGIN SOLUTION\ndraw = 'a line'\n### END SOLUTION"), "plot", grade=True, solution=True, points=2
        ),
        tagged(markdown(task), "tidy", task=True, locked=True, points=3),
    )
    write_files(quiz, {"source/quiz/quiz.ipynb": edited(QUIZ, why=more)})
    release(Course(quiz), "quiz")
    blank = json.loads((quiz / "release/quiz/quiz.ipynb").read_bytes())
    saved = [{"output_type": "display_data", "data": {"image/png": "AAAA"}}]
    drawn = {"source": "import absent\nabsent.draw()", "outputs": saved}
    grade(quiz, write_files(tmp_path / "in", {"ada.ipynb": edited(blank, t1=None, plot=lambda cell: [cell | drawn])}))
    with closing(Desk(Course(quiz), "quiz", [ANN])) as desk:
        plot, tidy = (answer_screen.screen(desk, Answer(f"quiz/{name}", "ada"), "") for name in ("plot", "tidy"))
        assert "a line" in plot["model"] and plot["work"][0].saved == ["data:image/png;base64,AAAA"]
        assert "Tidy your work" in tidy["prompt"][0] and "untidy" not in tidy["prompt"][0]
        give(desk, "ada", question="quiz/tidy", items=[0])
        assert published(desk, "tidy") == {"ada": "2"}
        assert student.page(desk, "ada")["repairs"] == [([], ["assert double(1) == 2"])]


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        (r"$\frac{a}{b}$", "<mfrac>"),
        (r"$\text{p <alpha}$", "&lt;alpha"),
        ("from $5 to $10", "from $5 to $10"),
        ("$x^$", "<code>x^</code>"),
        ("x <y and z> 3", "x &lt;y and z&gt; 3"),
        ("|a|\n|-|\n|1|", "<td>1</td>"),
        ("![](https://elsewhere.example/x.png)", "cannot be shown"),
        ("word " * 5000 + "<end>", "&lt;end&gt;"),
    ],
    ids=range(8),
)
def test_maths_and_tables_are_typeset_and_no_word_is_lost(typed, shown):
    assert shown in markup.prose(typed)


def test_a_rubric_is_read_however_its_list_is_written():
    listed = "Model.\n\n1. **0,5 Points**: one\n   thing. Students see: it\n  * **−1 mark:** rude.\n\nMore."
    assert [(one.points, one.text, one.told) for one in items_in(listed)] == [
        (0.5, "one thing.", "it"),
        (-1, "rude.", ""),
    ]


def test_a_typed_loss_needs_a_comment(desk):
    with pytest.raises(saving.Refused, match="with no reason"):
        give(desk, "ada", score="0.5", comment=" ")
    give(desk, "ada", score="1", comment="")
    give(desk, "ben", items=[0], comment="")
    assert [in_gradebook(desk, one) for one in ("ada", "ben")] == [1, 0.5]


@pytest.mark.parametrize(("text", "formulas"), [(r"0.83$\pm$0.02", 1), ("from $5 to $10", 0), ("$2x$ and $5", 1)])
def test_maths_beside_a_digit_is_typeset_and_prices_are_not(text, formulas):
    assert markup.prose(text).count("<math") == formulas
