"""Look for solutions in what students are about to receive."""

import re
from collections.abc import Iterator

from autograder import pycode
from autograder.pycode import squeezed
from autograder.release.masters import Draft

_MARKER = re.compile(r"(?im)^\W*(begin|end)[ _-]*(solutions?|hidden[ _-]*tests?|mark[ _-]*scheme)\W*$")
_TELLING = 16  # characters; shorter lines turn up by chance


def find_leaks(drafts: list[Draft], other_files: dict[str, bytes]) -> Iterator[str]:
    """One sentence for each leak."""
    handed_out = {name: content.decode(errors="replace") for name, content in other_files.items()}
    handed_out |= {
        f"{draft.master.name}.ipynb": "\n".join(slot.released for slot in draft.master.slots) for draft in drafts
    }
    for name, text in handed_out.items():
        if marker := _MARKER.search(text):
            yield (
                f"{name} would reach students with the line {marker[0].strip()!r} in it. Check its spelling "
                "and its cell's type."
            )
    squeezed_files = {name: squeezed(text) for name, text in handed_out.items()}
    for draft in drafts:
        for slot, solution in zip(draft.master.slots, draft.solved, strict=True):
            lines = _secret_lines(solution, slot.released) if slot.is_answer else []
            for name, text in squeezed_files.items():
                shown = [line for line in lines if squeezed(line) in text]
                gives_result = any(
                    line.startswith("return ") or pycode.bound_names(line) & set(slot.names) for line in shown
                )
                if gives_result or 2 * sum(map(len, shown)) > sum(map(len, lines)) >= 2 * _TELLING:
                    yield f"The solution to {slot.grade_id} can be read in {name}: {shown[0]}"


def _secret_lines(solution: str, stub: str) -> list[str]:
    lines = [line.strip() for line in solution.splitlines() if squeezed(line) not in squeezed(stub)]
    return [
        line
        for line in lines
        if len(squeezed(line)) >= _TELLING and not line.startswith(("#", "import ", "from ", "def "))
    ]
