"""A student can run cells in any order. We run them from top to bottom, and that must not cost right work its points."""

import pytest
from support import after, code, edited
from term import hand_in


def test_an_answer_corrected_below_its_check_waits(quiz, solved_quiz):
    row = hand_in(quiz, "ada.ipynb", edited(solved_quiz, total="total = 1", t2=after(code("total = 12"))))["ada"]
    assert (row["t2"], row["t3"], row["score"]) == ("", "4", "")
    assert "total is set again in a cell below its check" in row["note"]


@pytest.mark.parametrize("below", ["print(total)", "total = 1", "other = 12"])
def test_a_cell_below_that_corrects_nothing_changes_nothing(quiz, no_workers, solved_quiz, below):
    row = hand_in(quiz, "ada.ipynb", edited(solved_quiz, total="total = 1", t2=after(code(below))))["ada"]
    assert (row["score"], row["note"]) == ("6", "")


@pytest.mark.parametrize("scratch", ["prices = [1, 2, 3]", "prices[0] = 100", "prices.clear()", "del prices"])
def test_a_given_is_what_was_given(quiz, solved_quiz, scratch):
    row = hand_in(quiz, "ada.ipynb", edited(solved_quiz, t1=after(code(scratch))))["ada"]
    assert row["score"] == "9" and "changes prices, which is given" in row["note"]


def test_an_answer_that_builds_on_its_own_change_of_a_given_stands(quiz, solved_quiz):
    work = edited(solved_quiz, t1=after(code("prices = dict(enumerate(prices))")), total="total = sum(prices.values())")
    row = hand_in(quiz, "ada.ipynb", work)["ada"]
    assert (row["score"], row["note"]) == ("9", "")
