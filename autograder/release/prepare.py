"""Check the source, store the assignment and release it."""

from dataclasses import replace
from operator import attrgetter

from autograder import files, settings
from autograder.course import Course
from autograder.errors import AutograderError
from autograder.model.assignment import Assignment
from autograder.model.pool import Pool, draws_a_variant
from autograder.release import fingerprint
from autograder.release.handout import build_handout, course_material
from autograder.release.leaks import find_leaks
from autograder.release.masters import Draft, draft_master, files_for_students, write_release
from autograder.release.prose import settle_quotes, stale_points
from autograder.release.reference import ReferenceRun
from autograder.release.unreleased import require_no_stray_notebook, require_released_givens
from autograder.release.variants import (
    Plan,
    Trial,
    Wanted,
    by_variant,
    finish_trial,
    plan_pool,
    try_variants,
)
from autograder.repair.editions import superseded_by
from autograder.sandbox.runner import Runner
from autograder.store.cells import register
from autograder.store.facts import Store


def prepare(store: Store, runner: Runner, *, strict: bool, hand_out: bool, wanted: Wanted | None = None) -> Assignment:
    """Check the source, store the assignment, and `hand_out` the student files. A source that fails changes nothing."""
    course, name = store.course, store.name
    runner.warm_up()
    source = fingerprint.of_source(course, name)
    wanted = wanted or Wanted()
    plan = plan_pool(store, wanted)
    drafts = [draft_master(course, name, path, plan.pool) for path in course.source_notebooks(name)]
    as_written = ReferenceRun(course, Assignment(name, "", [draft.master for draft in drafts]), runner)
    trials = _try_source(course, as_written, plan, wanted, hand_out=hand_out)
    assignment, drafts = _put_together(course, drafts, trials)
    assignment.edition, assignment.versions = (
        fingerprint.edition_of(source, assignment.pool),
        fingerprint.versions(course),
    )

    assignment.credits_repairs = not store.shared.began_without_repairs

    problems = by_variant([trial.problems for trial in trials])
    conditions = by_variant([trial.conditions for trial in trials])
    if problems or strict:
        problems = conditions + problems
    else:  # the handout is out, and its model answers are only for markers to read
        assignment.warnings += [f"Check the model answers. {condition}" for condition in conditions]
    if problems and assignment.pool.draws and not plan.may_redraw and strict:
        problems.append(f"If nobody has the handout yet, draw the variants again: --variants {len(plan.pool.draws)}")
    leaks = []
    if hand_out:
        student_files = files_for_students(course, name, drafts)
        material = course_material(assignment) if as_written.is_judged else {}
        handout = build_handout(student_files, material)
        leaks = find_leaks(handout, drafts, course.marking_file(name), material.keys())
    if strict:
        problems = problems + leaks or trials[0].reference.free_points()
    if problems and (strict or as_written.is_judged):  # an ordinary assignment may well have no reference solution
        raise AutograderError(f"{name} is not ready:\n" + "\n".join(f"- {problem}" for problem in problems))

    if strict:
        assignment.remarks += trials[0].reference.weak_tests()
    if as_written.is_judged or settings.has_judge(course.config) or any(draft.has_blanks for draft in drafts):
        settings.add_our_steps(course.home)
    register(course, assignment)
    if hand_out and not leaks:  # grading can go on without a handout
        files.write(course.results(name) / "handout.zip", handout)
        write_release(course, name, student_files)
    _store(store, assignment)
    return assignment


def _store(store: Store, assignment: Assignment) -> None:
    """Add the edition to the record, unless it is the last one there."""
    last = store.edition()
    assignment.earlier = superseded_by(assignment, last)
    identity = attrgetter("edition", "versions", "faults")
    if last is None or identity(last) != identity(assignment):
        store.add_edition(assignment)
        store.commit()


def _try_source(course: Course, as_written: ReferenceRun, plan: Plan, wanted: Wanted, *, hand_out: bool) -> list[Trial]:
    """A trial for each variant, or the one of the source's own numbers."""
    assignment = as_written.assignment
    if not assignment.questions:
        raise AutograderError(
            f"{assignment.name} has no graded cells. Mark some as tests or answers with nbgrader's toolbar."
        )
    given = [slot.solved for master in assignment.masters for slot in master.slots if slot.role == "locked"]
    if plan.pool.draws and not any(map(draws_a_variant, given)):
        raise AutograderError(
            f"{assignment.name} has no read-only cell with `variant = ce.variant()`, so it cannot have variants. "
            "The authoring guide shows how to add them, and --variants 1 does without."
        )
    require_no_stray_notebook(course, assignment, hand_out=hand_out)
    problems = as_written.check()
    if as_written.is_judged and not hand_out:
        require_released_givens(course, assignment)
    if not plan.pool.draws or problems:  # a fault of the source itself would fail every draw
        return [finish_trial(as_written, problems)]
    return try_variants(as_written, plan, wanted.progress)


def _put_together(course: Course, drafts: list[Draft], trials: list[Trial]) -> tuple[Assignment, list[Draft]]:
    """The assignment with every variant's key, and the drafts again, now that the pool and the quoted values are known."""
    tried = [trial.reference.assignment for trial in trials]
    variants = [one.masters[0].variant for one in tried]
    pool = Pool(variants[0].seed, tuple(variant.draw for variant in variants if variant.number))
    finished = []
    for position, draft in enumerate(drafts):
        name, masters = draft.master.name, [one.masters[position] for one in tried]
        quotes = settle_quotes(masters, [trial.reference.quotes.get(name, {}) for trial in trials])
        if quotes or pool.draws:
            draft = draft_master(course, tried[0].name, draft.folder / f"{name}.ipynb", pool, quotes)
        finished.append(replace(draft, master=replace(masters[0], slots=draft.master.slots)))
    remarks = by_variant([one.remarks for one in tried])
    remarks += [remark for draft in finished for remark in stale_points(draft.originals)]
    assignment = replace(
        tried[0],
        masters=[draft.master for draft in finished],
        warnings=by_variant([one.warnings for one in tried]),
        remarks=remarks,
        pool=pool,
        variants=[[replace(master, slots=[]) for master in one.masters] for one in tried[1:]],
    )
    return assignment, finished
