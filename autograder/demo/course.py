"""The instructor's whole week, on a simulated class that arrives as a Moodle download."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder import files, grade_class
from autograder.course import HOMEWORK, Course, add_homework, locked
from autograder.demo.students import Student, simulate
from autograder.errors import AutograderError
from autograder.lms.sheet import Columns, as_csv

_HEADER = ["Identifier", "Full name", "Status", "Grade", "Maximum grade", "Grade can be changed"]
_HEADER += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
_LEFT_TO_MARK = 3


def run_demo(folder: Path, progress: Callable[[int, int], None]) -> tuple[Course, grade_class.Run]:
    """Release, simulate, grade, mark and export. Only our own notebooks run, so confinement is welcome but not needed."""
    marker = folder / ".autograder" / "demo"
    if folder.exists() and not marker.exists() and any(path.name != ".autograder" for path in folder.iterdir()):
        raise AutograderError(f"{folder} already holds something else. Name a new folder: autograder demo DIR")
    with locked(folder):
        marker.touch()
        course = add_homework(folder)
        grade_class.release(course, HOMEWORK)
        students = simulate(course.folder("release", HOMEWORK) / f"{HOMEWORK}.ipynb", 31)
        download, worksheet = course.root / "moodle" / "download.zip", course.root / "moodle" / "worksheet.csv"
        write_download(download, students[:-1], _with_mishaps)
        write_worksheet(worksheet, students)
        run = grade_class.grade_class(
            course,
            HOMEWORK,
            download,
            grade_class.Options(confinement="if possible", worksheet=worksheet, progress=progress),
        )
        _mark(course, students[_LEFT_TO_MARK:])
        return course, replace(run, published=grade_class.export(course, HOMEWORK, None, Columns()))


def _as_handed_in(number: int, student: Student) -> tuple[str, bytes]:
    return f"{HOMEWORK}.ipynb", json.dumps(student.notebook, indent=1).encode()


def _with_mishaps(number: int, student: Student) -> tuple[str, bytes]:
    cells = student.notebook["cells"]
    if number == 7:
        cells[:] = [cell for cell in cells if cell["id"] != "q2b"]
    elif number == 12:
        cells[:] = [cell | {"metadata": {}, "id": f"pasted{position}"} for position, cell in enumerate(cells)]
    elif number == 16:
        spare = '%pip install seaborn\nmail = pd.read_csv("C:/Users/me/Downloads/spam.csv")'
        cells.insert(
            2,
            {
                "cell_type": "code",
                "id": "spare",
                "metadata": {},
                "source": spare,
                "outputs": [],
                "execution_count": None,
            },
        )
    name, content = _as_handed_in(number, student)
    return {4: ("homework5 (1).ipynb", content), 21: ("homework5.pdf", b"%PDF-1.7\n")}.get(number, (name, content))


def write_download(
    path: Path, students: list[Student], hand_in: Callable[[int, Student], tuple[str, bytes]] = _as_handed_in
) -> None:
    """The zip that Moodle's "Download all submissions" would give."""
    with files.replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, student in enumerate(students):
            name, content = hand_in(number, student)
            archive.writestr(f"{student.name}_{student.id}_assignsubmission_file/{name}", content)


def write_worksheet(path: Path, students: list[Student]) -> None:
    """The grading worksheet that Moodle would give."""
    rows = [
        [f"Participant {one.id}", one.name, "Submitted for grading", "", "100.00", "Yes", "-", "-", ""]
        for one in students
    ]
    files.write(path, "\ufeff" + as_csv([_HEADER, *rows]))


def _mark(course: Course, students: list[Student]) -> None:
    """What a marker would type into Formgrader."""
    marks = {student.id: student.marks for student in students}
    with course.gradebook() as gradebook:
        for submission in gradebook.notebook_submissions(HOMEWORK, HOMEWORK):
            for question, mark in marks.get(submission.student.id, {}).items():
                grade = gradebook.find_grade(question, HOMEWORK, HOMEWORK, submission.student.id)
                if grade.needs_manual_grade:
                    grade.manual_score, grade.needs_manual_grade = mark, False
                    if mark < grade.max_score:
                        comment = gradebook.find_comment(question, HOMEWORK, HOMEWORK, submission.student.id)
                        comment.manual_comment = (
                            "Right as far as it goes, but part of the question is unanswered. (Simulated marker.)"
                        )
        gradebook.db.commit()
