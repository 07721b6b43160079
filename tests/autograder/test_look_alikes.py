"""Pairs who share something rare. The solutions are model-written, each without sight of the others."""

import random

import pytest
from support import download, edited, export, grade, write_files

from autograder.course import Course
from autograder.lms.sheet import as_csv
from autograder.similar.pairs import Work, find_pairs
from autograder.similar.runs import Piece, runs_in, spans_of
from benchmarks.copies import SOLUTIONS, WAYS, as_work
from benchmarks.similar import known_in_homework, listed

SAID = (
    "A test is a tripwire that I leave for my future self, who will have forgotten why this function rounds the way it "
    "does and will be tempted to tidy it up."
)


@pytest.fixture(scope="module")
def known(released_homework):
    return known_in_homework(Course(released_homework))


@pytest.mark.parametrize("size", [2, 8, 32])
def test_independent_work_is_not_listed(known, size):
    for start in range(0, len(SOLUTIONS), size):
        assert listed(SOLUTIONS[start : start + size], known) == set()


@pytest.mark.parametrize("way", [way for way in WAYS if "of the code" not in way])
def test_a_disguised_copy_is_found(known, way):
    source, copier, *others = SOLUTIONS[:12]
    assert listed([source, copier | WAYS[way](source, random.Random(0)), *others], known) == {("0", "1")}


def test_three_who_share_are_found_and_many_who_share_are_not(known):
    assert listed([SOLUTIONS[0]] * 2 + SOLUTIONS[:10], known) == {("0", "1"), ("0", "2"), ("1", "2")}
    assert listed([SOLUTIONS[0]] * 5 + SOLUTIONS[:10], known) == set()


def test_what_was_given_is_no_evidence():
    works = {"a": as_work(SOLUTIONS[0]), "b": as_work(SOLUTIONS[0])}
    assert len(find_pairs(works, [])) == 1 and find_pairs(works, works["a"].pieces) == []


def test_it_takes_odd_values_in_two_questions():
    odd = {"4a": "auc: 0.713", "6c": "accuracy: 0.818"}
    works = {"a": Work([], odd), "b": Work([], odd), "c": Work([], {"1a": "n: 1.23"}), "d": Work([], {"1a": "n: 1.23"})}
    assert [(pair.a, pair.b, pair.why) for pair in find_pairs(works, [])] == [
        ("a", "b", "The same unusual wrong value, in “4a”, “6c”.")
    ]


def test_only_the_shared_part_is_marked():
    piece = Piece("", f"My own opening words are these. {SAID} And so are these.", is_code=False)
    spans = spans_of(piece, set(runs_in(Piece("", SAID.upper(), is_code=False))))
    assert [piece.text[start:end] for start, end in spans] == [SAID.rstrip(".")]


def teams(path, *names):
    rows = [[f"Participant {number}", f"Student {number}", name, "", "10"] for number, name in enumerate(names, 1)]
    sheet = as_csv([["Identifier", "Full name", "Group", "Grade", "Maximum grade"], *rows])
    return write_files(path.parent, {path.name: sheet}) / path.name


def test_the_list_follows_the_class_and_reaches_no_student(quiz, solved_quiz, tmp_path, no_workers):
    work = {number: edited(solved_quiz, why=text) for number, text in enumerate([SAID, SAID, "They find bugs."], 1)}
    graded = grade(quiz, download(tmp_path / "first.zip", work))
    assert graded.table("similar.csv") == [{"student_a": "1", "student_b": "2", "why": "The same sentences, in “Why”."}]
    report = (graded.results / "report.html").read_text("utf-8")
    assert "The same sentences" in report and "copied" not in report
    assert not any("alike" in page or "same sentences" in page for page in graded.pages().values())
    assert {(row["auto_score"], row["note"]) for row in graded.rows.values()} == {("9", "")}

    assert export(quiz, teams(tmp_path / "teams.csv", "Owls", "Owls", "Larks")).table("similar.csv") == []
    assert len(export(quiz, teams(tmp_path / "none.csv", *["Default group"] * 3)).table("similar.csv")) == 1
    assert grade(quiz, download(tmp_path / "again.zip", {2: solved_quiz})).table("similar.csv") == []
