"""Once a notebook is scored, explain its wrong answers, and give them the credit that their repairs earn.

The student's answer runs again, in the sandbox, on the reference's earlier values: as it is, on small inputs that are not
graded, and with one small change after another.
"""

from collections.abc import Callable
from functools import cache

from autograder.hints import general, probes
from autograder.hints.bench import Bench, CutShort
from autograder.hints.cases import Case, asked_for, cases_in, task_for
from autograder.hints.credit import apply_repairs
from autograder.hints.search import Search
from autograder.hints.secrecy import withhold_values
from autograder.hints.unset import explain_unset
from autograder.model.assignment import Master
from autograder.model.key import NO_REPORT, Report
from autograder.model.placed import Placed, questions_of
from autograder.model.verdict import Finding
from autograder.review.needs import tests_in_doubt
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Outcome, Step, steps_of
from autograder.scoring.criteria import criteria_of, wrong_names
from autograder.scoring.examiner import Examined
from autograder.scoring.marking_file import Marking, Question, Repairs
from autograder.scoring.values import Judged

Run = Callable[[Step], Outcome]
_NO_CREDIT = Repairs(0, 0)
_CUT_SHORT = (
    "A limit on time or memory stopped the search for a small correction, which could have earned partial credit."
)


class Diagnoser:
    """For one notebook of the assignment, and any number of students. `shares` hold where the marking file sets none."""

    def __init__(self, master: Master, marking: Marking, runner: Runner, shares: Repairs) -> None:
        self._master, self._runner = master, runner
        self._questions = {test: marking.get(test, Question()) for test in master.key}
        self._shares = {test: one.repairs or marking.repairs or shares for test, one in self._questions.items()}
        self._task = cache(lambda test: task_for(master, test, self._questions[test]))

    def diagnose(self, examined: Examined, files: dict[str, bytes]) -> dict[str, str]:
        """Improve the verdicts. `files` are the student's own. Returns why any question should wait for a person."""
        judged = {test: one for test, one in examined.verdicts.items() if isinstance(one, Judged) and not one.fault}
        for verdict in judged.values():
            general.reword(verdict)
        in_doubt, seen_with_no_key = dict[str, str](), set[str]()
        if cases := self._cases(examined, judged):
            with self._runner.trying("\n".join(f"{case.before}\n{case.code}" for case in cases), files) as run:
                for case in cases:
                    try:
                        if self._examine(case, judged[case.test], examined, run) and not case.needs_a_key:
                            seen_with_no_key.add(case.test)
                    except CutShort:
                        in_doubt |= {case.test: _CUT_SHORT} if self._shares[case.test] != _NO_CREDIT else {}
                    explain_unset(judged[case.test], case.code, asked_for(self._master))
        for test, positions in questions_of(examined.cells):
            if test in judged and examined.outcomes[positions[-1]].knew_a_key and test not in seen_with_no_key:
                withhold_values(judged[test])
        return in_doubt

    def _cases(self, examined: Examined, judged: dict[str, Judged]) -> list[Case]:
        """In the order in which one worker takes them.

        Once it has had a key, it can show nothing of the student's, so the cases that need one come last. They stay in the
        notebook's order, so that no answer is repaired in a worker that has had its own key.
        """
        # Code that failed on this machine, or on a stand-in, may have no mistake at all.
        blameless = examined.needs_own_values | tests_in_doubt(examined.cells, examined.outcomes)
        lost = (examined.lost() & judged.keys() & self._master.replays.keys()) - blameless
        if not lost:
            return []
        keys = self._master.key
        wrong = {test: wrong_names(self._questions[test], keys[test], examined.reports.get(test, {})) for test in keys}
        return sorted(
            cases_in(examined, {test: self._task(test) for test in lost}, wrong), key=lambda case: case.needs_a_key
        )

    def _examine(self, case: Case, verdict: Judged, examined: Examined, run: Run) -> bool:
        """Repair one answer. Returns whether, with no change, it reported again what it did when it was scored."""
        master, task = self._master, self._task(case.test)
        (test,) = steps_of([Placed.from_master(master.slots[master.position_of(case.test)])], master)
        bench = Bench(run, test, criteria_of(self._questions[case.test], master.key[case.test]))
        if run(
            Step(case.before, start_over={"kept": {one.name: one.pickle for one in case.values}, "own": {}})
        ).stopped:
            return False
        try:
            search = Search(bench, task, case.code)
        except CutShort:  # not even the answer as it stands can run
            return False
        scored, again, guesses = examined.reports[case.test], search.first.reports, general.guesses(verdict, case.code)
        places = [*guesses, *(verdict.open_losses if self._shares[case.test] != _NO_CREDIT else ())]
        names = [one.name for place, one in enumerate(verdict.findings) if place in places or one.is_vague]
        names = [name for name in dict.fromkeys(names) if name not in master.key[case.test].rest_on_chance]
        repairs = search.repairs([name for name in names if _fails_alike(scored.get(name), again.get(name, NO_REPORT))])
        for place in guesses:
            if (repair := repairs.get(verdict.findings[place].name)) and general.is_overruled(
                verdict.wrongs[place], repair
            ):
                verdict.findings[place] = verdict.wrongs[place].unexplained
        apply_repairs(verdict, repairs, self._shares[case.test], seen=f"{case.code} {task.prompt}")
        for name in dict.fromkeys(verdict.mismatched):
            if search.code and bench.probes(name):
                words = probes.example(bench, name, search.own_calls(name), with_result=not case.needs_a_key)
                verdict.findings += [Finding(words, name=name)] if words else []
        return again == scored


def _fails_alike(scored: Report | None, again: Report) -> bool:
    """An answer that now fails for another reason, such as a file that an earlier cell wrote, would get a false repair."""
    return scored is None or (scored.has_value, bool(scored.error)) == (again.has_value, bool(again.error))
