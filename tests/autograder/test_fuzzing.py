"""Seeded random edits and random damage."""

import copy
import json
import random
import shutil
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import as_bytes, code, edited, grade, markdown, stored, stripped, write_files

from autograder.model.submission import Entry
from autograder.model.verdict import Verdict
from autograder.repair.choose import repair
from autograder.sandbox.steps import Outcome
from autograder.store import autograded


def harmless_edit(notebook, chance):
    cells = notebook["cells"]
    at = chance.randrange(len(cells))
    match chance.randrange(8):
        case 0:
            cells.insert(at, chance.choice([code("scratch = 1"), code(""), code("1 / 0"), markdown("A note.")]))
        case 1:
            cells.insert(at, copy.deepcopy(cells[at]))
        case 2:
            cells[at] = cells[at] | {"metadata": {}}
        case 3:
            cells[at] = {key: value for key, value in reversed(cells[at].items()) if key != "id"}
        case 4:
            cells[at] = cells[at] | {
                "source": "".join(cells[at]["source"]).replace("\n", "\r\n").splitlines(keepends=True)
            }
        case 5:
            return stripped(notebook)
        case 6 if "assert" in "".join(cells[at]["source"]):
            del cells[at]
        case 7 if "assert" in "".join(cells[at]["source"]):
            cells.insert(chance.randrange(len(cells)), cells.pop(at))
    return notebook


def test_harmless_edits_never_move_a_score(quiz, solved_quiz, blank_quiz, tmp_path):
    untouched = next(cell for cell in blank_quiz["cells"] if cell["id"] == "root")["source"]
    originals = [
        (solved_quiz, "234"),
        (edited(solved_quiz, total="total = 11"), "204"),
        (edited(solved_quiz, root="".join(untouched)), "230"),
    ]
    expected = {}
    for seed in range(150):
        chance = random.Random(seed)
        notebook, expected[f"s{seed}"] = copy.deepcopy(originals[seed % 3])
        for _ in range(chance.randint(1, 12)):
            notebook = harmless_edit(notebook, chance)
        text = json.dumps(notebook, indent=chance.choice([None, 1]), sort_keys=chance.random() < 0.5)
        write_files(tmp_path / "in", {f"s{seed}.ipynb": text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))})
    graded = grade(quiz, tmp_path / "in")
    assert {student: row["t1"] + row["t2"] + row["t3"] for student, row in graded.rows.items()} == expected


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.sampled_from(["code", "heading", "t1", "\ud800", "\0"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["cells", "source", "nbgrader", "image/png"]), inner)
    ),
    max_leaves=5,
)


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


@pytest.fixture(scope="module")
def assignment(released_quiz):
    return stored(released_quiz).edition()


@settings(max_examples=400)
@given(data=st.data())
def test_any_json_is_repaired_or_unreadable(assignment, solved_quiz, data):
    root = [
        edited(
            solved_quiz,
            why=lambda cell: [cell | {"source": "![a](attachment:a)", "attachments": {"a": {"image/png": "AA=="}}}],
        )
    ]
    for _ in range(data.draw(st.integers(1, 4))):
        parent, key = data.draw(st.sampled_from(list(places(root))))
        parent[key] = data.draw(JUNK)
    content = json.dumps(root[0]).encode()
    repaired = repair([Entry(PurePosixPath("quiz.ipynb"), len(content), lambda: content)], assignment, "ada")
    if not repaired.notebooks:
        assert repaired.file_notes[0].startswith("quiz.ipynb ")
        return
    (master,), cells = assignment.masters, repaired.notebooks["quiz"].cells
    assert [cell.source for cell in cells if cell.is_test] == [
        slot.cell["source"] for slot in master.slots if slot.role == "test"
    ]
    built = autograded.build(
        master, cells, [Outcome()] * len(cells), dict.fromkeys(["t1", "t2", "t3"], Verdict(0)), [], []
    )
    assert autograded.answer_hashes("quiz", built["cells"]).keys() == assignment.questions.keys()


def test_damaged_bytes_never_stop_a_run(released_quiz, solved_quiz, tmp_path):
    chance = random.Random(0)
    for number in range(40):
        content = bytearray(as_bytes(solved_quiz))
        for _ in range(3):
            content[chance.randrange(len(content))] = chance.choice(b'ab1 "\\\0\xff')
        write_files(tmp_path / "in", {f"s{number}.ipynb": bytes(content)})
    graded = grade(shutil.copytree(released_quiz, tmp_path / "course"), tmp_path / "in")
    assert (len(graded.rows), graded.run.failed) == (40, 0)
