"""A written answer reaches the marker, wherever and however it was typed."""

import base64
import re

from mishaps import DOUBLE
from support import after, code, edited, grade, mark, markdown, notebook_of, solution, tagged, write_files


def test_a_written_answer_is_shown_whole(quiz, solved_quiz, tmp_path):
    photo = base64.b64encode(b"\x89PNG" + bytes(4_500_000)).decode()
    other = {"image.png": {"image/png": "T3RoZXI="}, "unused.png": {"image/png": "VW51c2Vk"}}
    continued = edited(solved_quiz, why=lambda cell: [cell | {"source": "First half."}, markdown("Second half.")])
    notebooks = {
        "continued.ipynb": continued,
        "colab.ipynb": edited(solved_quiz, why=f"Before. ![](data:image/png;base64,{photo}) After."),
        "tag.ipynb": edited(solved_quiz, why='<img width=9 src="data:image/jpeg;base64,T25l"> After.'),
        "same-name.ipynb": edited(
            solved_quiz,
            why=after(
                markdown("![a](attachment:image.png)", attachments={"image.png": {"image/png": "T25l"}}),
                markdown("![b](attachment:image.png)", attachments=other),
            ),
        ),
    }
    inbox = write_files(tmp_path / "in", notebooks)
    graded = grade(quiz, inbox)
    assert {row["status"] for row in graded.rows.values()} == {"needs_marking"}
    assert re.search(r"(?s)First half.*Second half", graded.page("continued"))
    assert f'Before. <img src="data:image/png;base64,{photo}" alt="A picture in the text"> After.' in graded.page(
        "colab"
    )
    for_marker = graded.autograded("colab").cells[-1]
    assert len(for_marker.source) < 100 and [*for_marker.attachments.values()] == [{"image/png": photo}]
    assert re.findall(r'base64,(\w+=*)"', graded.page("tag") + graded.page("same-name")) == ["T25l", "T25l", "T3RoZXI="]

    mark(quiz, "continued", "why", 1)
    continued["cells"][-1]["source"] = "Another second half."
    assert grade(quiz, write_files(inbox, {"continued.ipynb": continued}))["continued"]["status"] == "needs_marking"


def test_an_answer_in_an_untagged_cell_stands(tmp_path):
    def test(grade_id, source):
        return tagged(code(source), grade_id, grade=True, locked=True, points=1)

    source = notebook_of(
        [
            markdown("# Choices\n\nPut your choice in place of each None."),
            tagged(code("answers = {}"), "given", locked=True),
            code('answers["q1"] = None  # your choice', id="first"),
            code("import math\nanswers.update(q2=None)", id="second"),
            test("t1", "assert answers == {'q1': 'b', 'q2': 3}"),
            code("", id="room"),
            tagged(solution("def double(x):", "return 2 * x"), "double", solution=True),
            test("t2", "assert double(2) == 4"),
            code("# Room for rough work", id="rough"),
        ]
    )
    write_files(tmp_path / "course", {"source/quiz/quiz.ipynb": source})
    blank = edited(source, double="def double(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()")
    chosen = edited(blank, first='answers["q1"] = "b"', second="import math\nanswers['q2'] = math.isqrt(9)")
    notebooks = {
        "right": edited(chosen, double=DOUBLE, rough="1 + 1"),
        "in-the-blank-cell": edited(chosen, room=DOUBLE),
    }
    for name, notebook in list(notebooks.items()):
        cells = [{key: value for key, value in cell.items() if key != "id"} for cell in notebook["cells"]]
        notebooks[f"{name}-no-ids"] = notebook | {"cells": cells}
    graded = grade(
        tmp_path / "course", write_files(tmp_path / "in", {f"{name}.ipynb": one for name, one in notebooks.items()})
    )
    assert {name: row["score"] for name, row in graded.rows.items()} == dict.fromkeys(notebooks, "2")
    assert graded["right"]["note"] == graded["right-no-ids"]["note"] == ""
    assert "math.isqrt" in graded.page("right") and "math.isqrt" in graded.page("right-no-ids")
