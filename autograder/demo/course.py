"""The instructor's whole week, on a simulated class that arrives as a Moodle download."""

import json
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from autograder import files
from autograder.commands.export import export
from autograder.commands.grade import Run, grade
from autograder.commands.mark import MarkBook
from autograder.commands.options import Options
from autograder.commands.release import release
from autograder.course import HOMEWORK, Course, add_homework, locked
from autograder.demo.pair import as_a_pair
from autograder.demo.students import Student, address_of, simulate
from autograder.errors import AutograderError
from autograder.lms.sheet import Columns, as_csv
from autograder.model.assignment import Assignment
from autograder.store.facts import Store
from autograder.store.record import Record

_HEADER = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade", "Grade can be changed"]
_HEADER += ["Last modified (submission)", "Last modified (grade)", "Feedback comments"]
_LEFT_TO_MARK = 10


def run_demo(folder: Path, progress: Callable[[int, int], None]) -> tuple[Course, Run]:
    """Release, simulate, grade, mark and export. Only our own notebooks run, so confinement is welcome but not needed."""
    marker = folder / ".autograder" / "demo"
    if folder.exists() and not marker.exists() and any(path.name != ".autograder" for path in folder.iterdir()):
        raise AutograderError(f"{folder} already holds something else. Name a new folder: autograder demo DIR")
    with locked(folder):
        marker.touch()
        course = add_homework(folder)
        release(course, HOMEWORK)
        students = simulate(course.folder("release", HOMEWORK) / f"{HOMEWORK}.ipynb", 31)
        students[2], students[8] = as_a_pair(students[2], students[8])
        download, worksheet = course.root / "moodle" / "download.zip", course.root / "moodle" / "worksheet.csv"
        write_download(download, students[:-1], _with_mishaps)
        write_worksheet(worksheet, students)
        run = grade(
            course,
            HOMEWORK,
            download,
            Options(confinement="if possible", worksheet=worksheet, progress=progress),
        )
        _mark(course, run.published.assignment, students[_LEFT_TO_MARK:])
        return course, replace(run, published=export(course, HOMEWORK, None, Columns()))


def _as_handed_in(number: int, student: Student) -> tuple[str, bytes]:
    return f"{HOMEWORK}.ipynb", json.dumps(student.notebook, indent=1).encode()


def _with_mishaps(number: int, student: Student) -> tuple[str, bytes]:
    cells = student.notebook["cells"]
    if number == 5:
        (answer,) = (cell for cell in cells if cell["id"] == "q4a_answer")
        answer["source"] = "from my_helpers import quick_auc\n\nin_sample_auc = quick_auc(customer_formula, customer)"
    elif number == 7:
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
        [
            f"Participant {one.id}",
            one.name,
            address_of(one.id),
            "Submitted for grading",
            "",
            "100.00",
            "Yes",
            "-",
            "-",
            "",
        ]
        for one in students
    ]
    files.write(path, "\ufeff" + as_csv([_HEADER, *rows]))


def _mark(course: Course, assignment: Assignment, students: list[Student]) -> None:
    """What a marker would tick at the desk."""
    book = MarkBook(Store(Record(course), HOMEWORK), assignment)
    with book.changing(None):
        for student in students:
            graded = book.grades.get(student.id)
            for grade_id, met in student.met.items() if graded and graded.questions else []:
                question = f"{HOMEWORK}/{grade_id}"
                ticked = [book.rubric(question).items[position].id for position in met]
                book.add(student.id, replace(book.blank_mark(student.id, question, "a simulated marker"), items=ticked))
