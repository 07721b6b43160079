"""Look for solutions, hidden tests and model answers in the finished handout."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from autograder import pycode
from autograder.attachments import PASTED, data_urls
from autograder.model.assignment import Slot
from autograder.release.masters import Draft
from autograder.release.reading import Reader

_MARKER = re.compile(r"(?im)^[^\w\n]{0,40}(begin|end)[ _-]*(solu\w*|hid\w*([ _-]*tes\w*)?|mark[ _-]*scheme)[^\w\n]*$")
_LINKED_PICTURE = re.compile(r"""!\[[^\]\n]*\]\(<?([^)"<>\n]+)|<img\b[^<>]*?src=["']([^"']+)""")
_WRITES_FILE = re.compile(r"""\.(?:save\w*|to_\w+)\( *["']([^"']+)|\bopen\( *["']([^"']+)["'], *(?:mode=)?["']w""")
_PHRASE_END = r"\n|[.!?] |\]\([^()]*\)"  # an export drops a link's address and a list's numbers
_TELLING = 16  # characters; shorter lines turn up by chance
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalnum())
_SPACING = bytes(range(33))  # white space and control characters, which exports add and drop freely


@dataclass(frozen=True)
class _Secret:
    """The lines of one cell or file that students must not see."""

    name: str
    lines: list[str]
    is_prose: bool = False  # an export drops the punctuation of markdown, so only its letters are compared
    results: Collection[str] = ()  # lines that give the answer away on their own

    @cached_property
    def comparable(self) -> list[tuple[str, bytes]]:
        """Each line with the form that is searched for, in every file of the handout."""
        return [(line, _comparable(line, self.is_prose)) for line in self.lines]


def find_leaks(handout: bytes, drafts: list[Draft], marking_file: Path, course_material: Collection[str]) -> list[str]:
    """One sentence for each file that leaks. In `course_material`, which teaches one-liners, it takes two lines."""
    secrets = list(_secrets(drafts, marking_file))
    pictures = _secret_pictures(drafts)
    written = _files_written(drafts)
    leaks: dict[str, str] = {}
    for sight in Reader().look("", handout):
        if sight.closed:
            leak = f"{sight.place} cannot be checked for solutions ({sight.closed}). Unpack it, or take it out."
        elif sight.picture:
            owner = pictures.get(sight.picture)
            leak = f"{sight.place} holds a picture from the solution to {owner}." if owner else ""
        else:
            leak = _leak_in(sight.place, sight.text, secrets, fewest_lines=2 if sight.place in course_material else 1)
        if owner := written.get(sight.place.removeprefix("notebooks/")):
            leak = f"{sight.place} is written by the solution to {owner}. Delete it from the source folder."
        if leak:
            leaks.setdefault(sight.place, leak)
    return [*leaks.values(), *_unopened_regions(drafts)]


def _unopened_regions(drafts: list[Draft]) -> Iterator[str]:
    """nbgrader drops an END line without a word, and hands out all that its misspelt BEGIN line was to hide."""
    for slot, solution in _solved_slots(drafts):
        for region in ("HIDDEN TESTS", "MARK SCHEME"):
            if solution.count(f"END {region}") > solution.count(f"BEGIN {region}"):
                yield f"{slot.grade_id or 'A cell'} has END {region} with no BEGIN {region}, so students would see it all."


def _leak_in(place: str, text: str, secrets: list[_Secret], fewest_lines: int) -> str:
    as_code, as_prose = _comparable(text, is_prose=False), _comparable(text, is_prose=True)
    for secret in secrets:
        seen = as_prose if secret.is_prose else as_code
        shown = [line for line, sought in secret.comparable if sought in seen]
        is_most = 2 * sum(map(len, shown)) > sum(map(len, secret.lines)) >= 2 * _TELLING
        if len(shown) >= fewest_lines and (is_most or any(line in secret.results for line in shown)):
            return f"{secret.name} can be read in {place}: {shown[0][:100]}"
    if marker := _MARKER.search(text):
        return (
            f"{place} would reach students with the line {marker[0].strip()!r} in it. If it is one of the assignment's "
            "notebooks, check that line's spelling and its cell's type."
        )
    return ""


def _comparable(text: str, is_prose: bool) -> bytes:
    plain = unicodedata.normalize("NFKC", text)  # a PDF joins letters, as in "ﬁ"
    if is_prose:
        plain = re.sub(r"[\u2010-\u2027]", "", plain)  # typeset dashes and quotation marks
    return plain.encode(errors="replace").translate(None, _NOT_LETTERS if is_prose else _SPACING)


def _secrets(drafts: list[Draft], marking_file: Path) -> Iterator[_Secret]:
    given = "\n".join(slot.released for draft in drafts for slot in draft.master.slots)
    for slot, solution in _solved_slots(drafts):
        is_prose = slot.kind != "code"
        if slot.is_answer:
            lines = _telling_lines(solution, slot.released, is_prose)
            results = [one for one in lines if one.startswith("return ") or pycode.bound_names(one) & set(slot.names)]
            yield _Secret(f"The solution to {slot.grade_id}", lines, is_prose, results)
        elif slot.is_question:  # a hidden test may repeat what any visible cell says
            yield _Secret(f"The hidden part of {slot.grade_id}", _telling_lines(solution, given, is_prose), is_prose)
    if marking_file.is_file():
        yield _Secret("The marking file", _telling_lines(marking_file.read_text("utf-8", "replace"), given, False))


def _solved_slots(drafts: list[Draft]) -> list[tuple[Slot, str]]:
    return [pair for draft in drafts for pair in zip(draft.master.slots, draft.solved, strict=True)]


def _telling_lines(text: str, public: str, is_prose: bool) -> list[str]:
    known = _comparable(public, is_prose)
    lines = [line.strip() for line in re.split(_PHRASE_END if is_prose else "\n", PASTED.sub("", text))]
    return [
        line
        for line in lines
        if len(compared := _comparable(line, is_prose)) >= _TELLING
        and compared not in known
        and not line.startswith(("#", "import ", "from ", "def "))
    ]


def _files_written(drafts: list[Draft]) -> dict[str, str]:
    """Running the source notebook leaves these beside it, each with the id of the cell that writes it."""
    return {
        (saved or opened).removeprefix("./"): slot.grade_id
        for slot, solution in _solved_slots(drafts)
        if slot.is_answer
        for saved, opened in _WRITES_FILE.findall(solution)
    }


def _secret_pictures(drafts: list[Draft]) -> dict[bytes, str]:
    """The pictures that only a solution shows or draws, each with its cell's id."""
    pictures: dict[bytes, str] = {}
    public: set[bytes] = set()
    for draft in drafts:
        for slot, original in zip(draft.master.slots, draft.originals, strict=True):
            public |= _pictures_shown(slot.released, slot.cell.get("attachments", {}), draft.folder)
            if slot.is_answer or slot.is_question:
                drawn = {str(number): output.get("data") for number, output in enumerate(original.get("outputs", []))}
                shown = _pictures_shown(original.source, original.get("attachments", {}), draft.folder)
                pictures |= dict.fromkeys(shown | _pictures_shown("", drawn, draft.folder), slot.grade_id)
    return {picture: owner for picture, owner in pictures.items() if picture not in public}


def _pictures_shown(source: str, bundles: dict, folder: Path) -> set[bytes]:
    """Pictures that are pasted into a text, attached to it, or linked from a file beside the notebook."""
    pasted = "\n".join([source, *(url for bundle in bundles.values() for url in data_urls(bundle))])
    pictures = {sight.picture for sight in Reader().look("", pasted.encode(errors="replace")) if sight.picture}
    links = [folder / unquote(one or other).strip()[:250] for one, other in _LINKED_PICTURE.findall(source)]
    return pictures | {path.read_bytes() for path in links if path.is_file()}
