"""Decide which pool of variants an assignment has, and try each variant before anyone gets it."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass

from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.pool import Draw, Pool, pool_in
from autograder.release.reference import ReferenceRun
from autograder.store.autograded import read_cells
from autograder.store.facts import Store
from autograder.store.gradebook import open_book

_MOST_DRAWS = 30  # for one variant


@dataclass(frozen=True)
class Wanted:
    """The options of `release`. None leaves one as it was."""

    variants: int | None = None
    seed: int | None = None
    progress: Callable[[int, int], None] = lambda done, total: None


@dataclass(frozen=True)
class Plan:
    """The pool to try. If it `may_redraw`, each variant gets its first good draw, in place of the pool's."""

    pool: Pool
    may_redraw: bool = False


def handed_out_pool(course: Course, name: str) -> Pool | None:
    """The released notebook is where the pool is remembered."""
    cells = [cell for path in sorted(course.folder("release", name).glob("*.ipynb")) for cell in read_cells(path) or []]
    return pool_in(cell["source"] for cell in cells if cell.get("cell_type") == "code")


def released_pool(store: Store) -> Pool:
    """The pool in the released notebook, else that of the last edition, else the one that the course was started with."""
    if pool := handed_out_pool(store.course, store.name):
        return pool
    stored = store.edition()
    return stored.pool if stored else store.shared.inherited_pool


def plan_pool(store: Store, wanted: Wanted) -> Plan:
    """The pool stays as it is unless an option is given."""
    released, name = released_pool(store), store.name
    if wanted.variants is None and wanted.seed is None:
        return Plan(released)
    count = wanted.variants or len(released.draws) or 1
    is_as_written = count == 1 and wanted.seed is None
    pool = Pool() if is_as_written else Pool(released.seed if wanted.seed is None else wanted.seed, (0,) * count)
    if not _has_been_graded(store):
        return Plan(pool, may_redraw=True)
    if (pool.seed, len(pool.draws)) != (released.seed, len(released.draws)):
        raise AutograderError(
            f"{name} has been graded, so its variants cannot change: the work was done on the numbers that were released. "
            "For next year's edition, run `autograder init NEW --from OLD`. Nothing was changed."
        )
    return Plan(released)


def _has_been_graded(store: Store) -> bool:
    with open_book(store.record, store.name, only=[]) as book:
        return bool(book.submitters() or store.attempts_ever_run())


@dataclass
class Trial:
    """One reference, after all its runs. `conditions` are those of the source's that do not hold."""

    reference: ReferenceRun
    problems: list[str]
    conditions: list[str]


def finish_trial(reference: ReferenceRun, problems: list[str]) -> Trial:
    """`problems` are what `check` found."""
    unquotable = reference.work_out_quotes()
    return Trial(reference, problems or unquotable + reference.run_slips(), reference.broken_conditions())


def try_variants(as_written: ReferenceRun, plan: Plan, progress: Callable[[int, int], None]) -> list[Trial]:
    """A trial of each variant, in order."""
    seed, draws = plan.pool.seed, plan.pool.draws

    def try_one(number: int) -> Trial:
        if plan.may_redraw:
            return finish_trial(_first_good_draw(as_written, seed, number), [])
        reference = as_written.of_variant(Draw(seed, number, draws[number - 1]))
        return finish_trial(reference, reference.check())

    progress(0, len(draws))
    threads = ThreadPoolExecutor(os.process_cpu_count())
    try:
        trials = [threads.submit(try_one, number) for number in range(1, len(draws) + 1)]
        for done, trial in enumerate(as_completed(trials), 1):
            trial.result()  # one that has failed ends them all
            progress(done, len(draws))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return [trial.result() for trial in trials]


def _first_good_draw(as_written: ReferenceRun, seed: int, number: int) -> ReferenceRun:
    faults: Counter[str] = Counter()
    for draw in range(_MOST_DRAWS):
        reference = as_written.of_variant(Draw(seed, number, draw))
        problems = reference.check(needs_conditions=True) or reference.knife_edges()
        if not problems:
            return reference
        faults.update(problems)
    commonest = "".join(f"\n- {count} times: {fault}" for fault, count in faults.most_common(3))
    raise AutograderError(
        f"None of {_MOST_DRAWS} draws for variant {number} can be used. Vary the numbers less.{commonest}"
    )


def by_variant(sentences: list[list[str]]) -> list[str]:
    """Each variant's sentences, said once, with the variants that they are about unless that is all of them."""
    numbers: dict[str, list[str]] = defaultdict(list)
    for number, of_variant in enumerate(sentences, 1):
        for sentence in dict.fromkeys(of_variant):
            numbers[sentence].append(str(number))
    return [
        sentence if len(about) == len(sentences) else f"Variant {', '.join(about)}: {sentence}"
        for sentence, about in numbers.items()
    ]
