"""Find the assignment's notebooks among a student's files, by content."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.intake.notebooks import Notebook, Unreadable, read_notebook
from autograder.model.assignment import Assignment, Master, Superseded
from autograder.model.pool import Pool, pool_in
from autograder.model.submission import Entry
from autograder.pycode import squeezed
from autograder.repair.align import Alignment, align
from autograder.repair.layout import Rebuilt, blank
from autograder.repair.rebuild import rebuild

_CERTAIN, _POSSIBLE = 0.5, 0.2  # resemblance to the master
MAX_NOTEBOOKS = 50


@dataclass
class Repaired:
    """A submission ready to run. With no `notebooks` it is unreadable, and `notes` say why.

    A doubt is a note about a guess: any points that the student then loses are left for a person to confirm.
    """

    notebooks: dict[str, Rebuilt] = field(default_factory=dict)
    originals: dict[str, bytes] = field(default_factory=dict)  # the chosen notebooks, under the master's file names
    pools: dict[str, Pool | None] = field(default_factory=dict)  # the variants that each of those was handed out with
    own_files: dict[str, bytes] = field(default_factory=dict)
    file_notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    answered_copies: int = 0  # the most filled-in copies of any one notebook
    is_other_work: bool = False  # unreadable, and not for being damaged


@dataclass
class _Candidate:
    entry: Entry
    notebook: Notebook
    alignment: Alignment
    rebuilt: Rebuilt

    @property
    def work(self) -> list[str]:
        return [squeezed(cell.source) for cell in self.rebuilt.cells if cell.source.strip()]


def repair(entries: list[Entry], assignment: Assignment, student: str) -> Repaired:
    """Choose and rebuild a notebook for each master."""
    result = Repaired(
        file_notes=[f"{entry.path} {entry.refused}, and was left out." for entry in entries if entry.refused][:10]
    )
    usable = [entry for entry in entries if not entry.refused]
    candidates, failures = _survey(usable, assignment)
    if not candidates:
        causes = [f"{path} {why}." for path, why in failures.items()][:5]
        result.file_notes += causes or ([] if result.file_notes else ["No notebook was handed in."])
        result.own_files = _beside(PurePosixPath(), usable)
        damaged = any(_named_notebook(path) and why != _OTHER_ASSIGNMENT for path, why in failures.items())
        result.is_other_work = bool(failures) and not damaged
        return result
    result.answered_copies = max(sum(bool(one.rebuilt.answered) for one in copies) for copies in candidates.values())
    lost = [f"{path} {why}" for path, why in failures.items() if _named_notebook(path) and why != _OTHER_ASSIGNMENT]
    lost += [
        f"{entry.path} was refused"
        for entry in entries
        if entry.refused and (_named_notebook(entry.path) or entry.path.suffix == ".zip")
    ]
    result.doubts += [f"{problem}, and may have held other work." for problem in lost[:3]]
    for master in assignment.masters:
        if master.name not in candidates:
            result.notebooks[master.name] = blank(master)
            result.file_notes.append(f"{master.name}.ipynb was not handed in.")
            unplaced = [path for path, why in failures.items() if path.stem.lower() == master.name.lower()]
            result.doubts += [f"{path} {failures[path]}." for path in unplaced]
            continue
        chosen = _choose(candidates[master.name], master, student, result)
        result.notebooks[master.name] = chosen.rebuilt
        result.originals[f"{master.name}.ipynb"] = chosen.entry.read()
        result.pools[master.name] = pool_in(cell.source for cell in chosen.notebook.cells if cell.kind == "code")
        others = [entry for entry in usable if entry is not chosen.entry]
        beside = _beside(chosen.entry.path.parent, others)
        result.own_files |= {name: content for name, content in beside.items() if _is_own_file(name)}
    return result


_OTHER_ASSIGNMENT = "is a notebook for a different assignment"


def _is_own_file(name: str) -> bool:
    """Not another notebook, nor the package that the handout puts beside them."""
    return ".ipynb" not in name.lower() and not name.startswith(("classeval/", "notebooks/classeval/"))


def _named_notebook(path: PurePosixPath) -> bool:
    return ".ipynb" in path.name.lower()


def _beside(folder: PurePosixPath, entries: list[Entry]) -> dict[str, bytes]:
    """The files in and below a folder, without what was found inside any that is a zip."""
    below = {entry.path.relative_to(folder): entry for entry in entries if folder in entry.path.parents}
    return {str(path): entry.read() for path, entry in below.items() if not below.keys() & set(path.parents)}


def _survey(
    entries: list[Entry], assignment: Assignment
) -> tuple[dict[str, list[_Candidate]], dict[PurePosixPath, str]]:
    """Each notebook under the master that it most resembles, and why each other file is not one."""
    candidates: dict[str, list[_Candidate]] = {}
    failures = {}
    folders = {folder for entry in entries for folder in entry.path.parents}
    seen = 0
    for entry in sorted(entries, key=lambda entry: not _named_notebook(entry.path)):
        if entry.path in folders:  # a zip, whose contents are listed too
            continue
        try:
            notebook = read_notebook(entry.read())
        except Unreadable as cause:
            failures[entry.path] = str(cause)
            continue
        if (seen := seen + 1) > MAX_NOTEBOOKS:
            return {}, {entry.path: f"is past the limit of {MAX_NOTEBOOKS} notebooks for one student"}
        master, alignment = max(
            ((master, align(notebook.cells, master)) for master in assignment.masters),
            key=lambda pair: (pair[1].resemblance, not pair[1].foreign_tags, pair[0].name == entry.path.stem),
        )
        if alignment.resemblance < (0.8 if alignment.foreign_tags else _POSSIBLE):
            failures[entry.path] = "has cells that are damaged" if notebook.damaged else _OTHER_ASSIGNMENT
        else:
            earlier = assignment.earlier.get(master.name, Superseded())
            candidate = _Candidate(entry, notebook, alignment, rebuild(notebook.cells, master, alignment, earlier))
            candidates.setdefault(master.name, []).append(candidate)
    return candidates, failures


def _choose(candidates: list[_Candidate], master: Master, student: str, result: Repaired) -> _Candidate:
    expected = f"{master.name}.ipynb"
    chosen, *others = sorted(
        candidates,
        key=lambda one: (one.rebuilt.answered, one.entry.version, one.entry.path.name == expected),
        reverse=True,
    )
    path = chosen.entry.path
    rivals = [one for one in others if one.rebuilt.answered == chosen.rebuilt.answered and one.work != chosen.work]
    if others:
        why = "the latest upload" if rivals and chosen.entry.version else "which has the most answers"
        result.file_notes.append(f"{len(candidates)} copies of {expected} were handed in. Graded {path}, {why}.")
    elif str(path) not in (expected, f"{student}.ipynb"):
        result.file_notes.append(f"Graded {path} as {expected}.")
    result.doubts += [
        f"{one.entry.path} has as many answers as {path}, and they differ."
        for one in rivals[:3]
        if one.entry.version == chosen.entry.version
    ]
    if chosen.notebook.damaged:
        result.doubts.append(f"{chosen.notebook.damaged} cell(s) of {path} are damaged and could not be read.")
    if chosen.alignment.resemblance < _CERTAIN and not any(cell.grade_id for cell in chosen.notebook.cells):
        result.doubts.append(f"Only a small part of {path} matches the assignment.")
    return chosen
