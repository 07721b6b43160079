"""grades.csv, and the instructor's worksheet with the grades filled in."""

from autograder.lms import canvas, moodle, sheet
from autograder.lms.matching import Matching
from autograder.lms.sheet import Posting, Worksheet
from autograder.model.assignment import Assignment
from autograder.model.facts import Person
from autograder.model.grade import Grade, format_points
from autograder.similar.pairs import Pair

_COLUMNS = ["student", "name", "status", "auto_score", "manual_score", "score", "max_score", "note"]


def grades_csv(grades: list[Grade], assignment: Assignment, more_notes: dict[str, list[str]]) -> str:
    """A row per student and a column per question. Points that are not final are blank. `more_notes` are by id."""
    questions = assignment.questions
    short = [slot.grade_id for slot in questions.values()]
    ambiguous = len(assignment.masters) > 1 or set(short) & set(_COLUMNS)
    rows = [_COLUMNS + [as_text(name) for name in (questions if ambiguous else short)]]
    for one in grades:
        totals = [one.auto_score, one.manual_score, one.score, assignment.max_score]
        each = [mark.score if (mark := one.questions.get(question)) and mark.counts else None for question in questions]
        who = [as_text(one.person.student), as_text(one.person.shown_name), one.status]
        notes = one.notes + more_notes.get(one.person.id, [])
        rows.append([*who, *map(format_points, totals), as_text(" ".join(notes)), *map(format_points, each)])
    return sheet.as_csv(rows)


def similar_csv(pairs: list[Pair], people: dict[str, Person]) -> str:
    """The look-alikes. `people` are by id."""
    rows = [[as_text(people[pair.a].student), as_text(people[pair.b].student), pair.why] for pair in pairs]
    return sheet.as_csv([["student_a", "student_b", "why"], *rows])


def as_text(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from reading the cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def filled(
    worksheet: Worksheet, matching: Matching, grades: list[Grade], assignment: Assignment
) -> tuple[str, list[str]]:
    """The CSV to upload, and what the instructor should know about it."""
    scale = worksheet.maximum / assignment.max_score if worksheet.maximum and assignment.max_score else 1
    postings = [
        Posting(person, None if one.score is None else one.score * scale, _comment(one, assignment))
        for one in grades
        for person in matching.rows.get(one.person.student, [])
    ]
    rows, problems = (canvas if worksheet.lms == canvas.NAME else moodle).upload(worksheet, postings)
    return "\ufeff" + sheet.as_csv(rows), problems


def _comment(one: Grade, assignment: Assignment) -> str:
    if one.status == "unreadable":
        return f"Your file could not be graded. {' '.join(one.student_notes)}"
    if one.score is None:
        return ""
    said = [
        f"{title}: {comment}"
        for question, title in assignment.titles.items()
        if (comment := one.questions[question].comment)
    ]
    score, out_of = format_points(round(one.score, 2)), format_points(assignment.max_score)
    summary = f"{score} of {out_of} points. Your feedback file has the details."
    return "\n".join([summary, *one.told, *said])
