"""The steps of `init --from`: start next year's course from this year's, with nothing of any student."""

import re
from pathlib import Path

from autograder import files, pycode
from autograder.commands.opening import working_on
from autograder.course import Course, is_course, require_course
from autograder.errors import AutograderError
from autograder.model.facts import standing
from autograder.release.variants import released_pool
from autograder.settings import CONFIG
from autograder.store.facts import Store

# These name last year's students, dates, folder or gradebook.
_OF_ONE_YEAR = re.compile(r"\s*c\.\w+\.(root|db_url|db_students|db_assignments|student_id_exclude)\b")


def start_from(folder: Path, old_folder: Path) -> Course:
    """Copy the sources, marking files and configuration, with each assignment's rubrics and settings."""
    require_course(old_folder)
    if is_course(folder):
        raise AutograderError(f"{folder} holds a course already. Name a new folder. Nothing was changed.")
    old = Course(old_folder)
    with working_on(old) as old_record:
        stores = [Store(old_record, name) for name in old.assignments()]
        pools = list(map(released_pool, stores))
        folder.mkdir(parents=True, exist_ok=True)
        with old.kept_private():
            for path, content in _files_to_copy(old).items():
                files.write(folder / path, content)
    new = Course(folder)
    with working_on(new) as record:
        for before, pool in zip(stores, pools, strict=True):
            store = Store(record, before.name)
            store.shared.cell_timeout, store.shared.inherited_pool = before.shared.cell_timeout, pool
            store.save(None)
            for question, rubric in before.shared.rubrics.items():
                store.add_rubric(question, rubric)
            for adjustment in standing(before.shared.adjustments):
                if adjustment.kind == "late_penalty":
                    store.add(None, adjustment)
            store.commit()
    return new


def _files_to_copy(old: Course) -> dict[Path, bytes]:
    paths = [path for name in old.assignments() for path in old.assignment_files(name) if path.is_relative_to(old.root)]
    content = {path.relative_to(old.root): path.read_bytes() for path in [*paths, *old.root.glob("marking/*.py")]}
    content |= {
        Path(path.name): path.read_bytes() for path in old.home.glob("*.py")
    }  # plug-ins lie beside the configuration
    if config := content.get(Path(CONFIG), b"").decode():
        statements = pycode.statements(config) or ()
        of_one_year = [one for one in statements if _OF_ONE_YEAR.match(pycode.text_of([one], config))]
        dropped = {number for statement in of_one_year for number in pycode.lines_of(statement)}
        kept = [line for number, line in enumerate(config.split("\n"), 1) if number not in dropped]
        content[Path(CONFIG)] = "\n".join(kept).encode()
    return content
