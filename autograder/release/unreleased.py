"""Refuse to grade on anything that students were never given."""

from itertools import combinations

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.assignment import Assignment, Master
from autograder.pycode import squeezed
from autograder.store.autograded import read_cells

_ALIKE = 0.7  # the share of their questions that a notebook and its copy have in common


def require_released_givens(course: Course, assignment: Assignment) -> None:
    """A key made from other data would fail every student who typed in a right number."""
    folder, changed = course.folder("release", assignment.name), []
    code = "\n".join(slot.solved for master in assignment.masters for slot in master.slots if slot.kind == "code")
    for name, path in course.support_files(assignment.name).items():
        if path.stem in code and (folder / name).is_file() and (folder / name).read_bytes() != path.read_bytes():
            changed.append(name)
    for master in assignment.masters:
        handed_out = _released_cells(course, assignment, master)
        changed += [
            f"The given cell {slot.grade_id}"
            for slot in master.slots
            if (slot.role, slot.kind) == ("locked", "code")
            and squeezed(handed_out.get(slot.grade_id, slot.released)) != squeezed(slot.released)
        ]
    if changed:
        raise AutograderError(
            f"{changed[0]} has changed since {assignment.name} was released, so the key would not be for what students "
            f"were given. Put it back as it is in {folder}, or run `autograder release` if the change is meant to count."
        )


def _released_cells(course: Course, assignment: Assignment, master: Master) -> dict[str, str]:
    """The text of each, by nbgrader id."""
    cells = read_cells(course.folder("release", assignment.name) / f"{master.name}.ipynb") or []
    return {cell.get("metadata", {}).get("nbgrader", {}).get("grade_id"): cell["source"] for cell in cells}


def require_no_stray_notebook(course: Course, assignment: Assignment, *, hand_out: bool) -> None:
    """Every notebook in the source folder counts toward the maximum, whether or not it was meant to."""
    folder = course.folder("source", assignment.name)
    graded = [master for master in assignment.masters if any(slot.is_question for slot in master.slots)]
    for one, other in combinations(sorted(graded, key=lambda master: len(master.name)), 2):
        if _is_copy(other, one):
            raise AutograderError(
                f"{other.name}.ipynb is a copy of {one.name}.ipynb, so every question would count twice. "
                f"Move the one that you do not want out of {folder}."
            )
    for master in [] if hand_out else graded:
        released = course.folder("release", assignment.name) / f"{master.name}.ipynb"
        given = _released_cells(course, assignment, master)
        new = [slot.grade_id for slot in master.slots if slot.is_answer and slot.grade_id not in given]
        if new or not released.is_file():
            what = f"The answer cell {new[0]} of {released.name}" if released.is_file() else released.name
            raise AutograderError(
                f"{what} was never released, so no student can have answered it. Take it out of {folder}, "
                "or run `autograder release` if it is meant to count."
            )


def _is_copy(copy: Master, original: Master) -> bool:
    def questions(master: Master) -> set[tuple[str, str, str]]:
        """Each with the text above it. A header, which every notebook shares, plays no part."""
        pairs = zip([master.slots[-1], *master.slots], master.slots, strict=False)
        return {(slot.grade_id, above.released, slot.cell["source"]) for above, slot in pairs if slot.is_question}

    ours, theirs = questions(copy), questions(original)
    return copy.name.startswith(f"{original.name}-Copy") or len(ours & theirs) > _ALIKE * max(len(ours), len(theirs))
