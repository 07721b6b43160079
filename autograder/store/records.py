"""What the gradebook has no place for: one small JSON file per student."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from autograder import files
from autograder.lms.matching import label
from autograder.model.submission import safe_id
from autograder.model.verdict import Finding


@dataclass
class Record:
    """One student's latest grading. `state` is "scored", "unreadable", or "unfinished" when there is no result to trust."""

    student: str
    name: str = ""
    lms: str = ""
    feedback_path: str = ""
    state: str = "unfinished"
    handed_in: str = ""  # fingerprint of the files as they arrived
    filed: str = ""  # fingerprint of their copy in submitted/
    source: str = ""  # fingerprint of the assignment
    graded_with: str = ""  # fingerprint of the assignment and limits; blank when grading must be tried again
    file_notes: list[str] = field(default_factory=list)  # what the copy in submitted/ no longer shows
    file_doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the student and the instructor
    staff_notes: list[str] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)
    findings: dict[str, list[Finding]] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """The student's id in the gradebook."""
        return safe_id(self.student)

    @property
    def label(self) -> str:
        """The student as a person would look for them."""
        return label(self)

    def unfinished(self, why: str = "Grading was interrupted. Run the same command again.") -> "Record":
        """The same student, with no result to trust."""
        return replace(self, state="unfinished", graded_with="", staff_notes=[why])

    def save(self, state: Path) -> None:
        """Store in the assignment's state folder."""
        files.write(state / "records" / f"{self.id}.json", json.dumps(asdict(self)))


def load_records(state: Path) -> dict[str, Record]:
    """Every record, by gradebook id."""
    records = {}
    for path in sorted((state / "records").glob("*.json")):
        stored = json.loads(path.read_bytes())
        findings = {question: [Finding(**one) for one in listed] for question, listed in stored["findings"].items()}
        records[path.stem] = Record(**stored | {"findings": findings})
    return records
