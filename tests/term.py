"""What the tests of a term's events share. The quiz is worth 2 + 3 + 4 automatic points and 1 written."""

from support import QUIZ, edited, grade, solution, write_files

from autograder.course import Course

ON_TIME = "Submitted for grading"


def changes(graded):
    return [(row["student"], row["before"], row["after"], row["why"]) for row in graded.table("changes.csv")]


def in_gradebook(root, student):
    with Course(root).gradebook() as gradebook:
        return gradebook.find_submission("quiz", student).score


def hand_in(quiz, name, notebook, **options):
    return grade(quiz, write_files(quiz.parent / "late", {name: notebook}) / name, **options)


def with_total(total):
    """The quiz, with another right answer to its second question."""
    return edited(QUIZ, total=solution("", f"total = {total}")["source"], t2=f"assert total == {total}")


def worth(points):
    def change(cell):
        cell["metadata"]["nbgrader"]["points"] = points
        return [cell]

    return change
