"""Write the pool of variants into a notebook, with the cell in which a student picks theirs."""

from nbformat import NotebookNode, v4

from autograder.model.pool import MY_ID, Pool, draws_a_variant

CELLS_ADDED = 2
_PROMPT = (
    "**Your numbers are your own.** Your e-mail address picks them, so a classmate's answers, and even their conclusions, "
    "may rightly differ from yours. Type the address that the course has for you between the quotation marks, and run that "
    "cell before any other. If you change it, run every cell again."
)
_STUB = f'{MY_ID} = ""  # your e-mail address'
_TAGS = {"grade_id": MY_ID, "solution": True, "grade": False, "locked": False, "task": False, "schema_version": 3}


def first_to_draw(cells: list[NotebookNode]) -> int | None:
    """The position of the cell that calls `ce.variant`, if one does."""
    code = [(position, cell.source) for position, cell in enumerate(cells) if cell.cell_type == "code"]
    return next((position for position, source in code if draws_a_variant(source)), None)


def write_pool(cells: list[NotebookNode], originals: list[NotebookNode], pool: Pool) -> None:
    """Change both the students' cells and the instructor's, which stay in step. The solutions are already out of `cells`."""
    position = first_to_draw(cells)
    if position is None or not pool.draws:
        return
    for cell in cells:
        if cell.cell_type == "code":
            cell.source = pool.written_into(cell.source)
    if pool.asks_for_id:
        for notebook in (cells, originals):
            notebook[position:position] = _asking_for_id(with_ids="id" in cells[position])


def _asking_for_id(*, with_ids: bool) -> list[NotebookNode]:
    prompt = v4.new_markdown_cell(_PROMPT, id=f"{MY_ID}_prompt")
    answer = v4.new_code_cell(_STUB, id=MY_ID, metadata={"nbgrader": dict(_TAGS)})
    if not with_ids:  # an older notebook format allows none
        del prompt["id"], answer["id"]
    return [prompt, answer]
