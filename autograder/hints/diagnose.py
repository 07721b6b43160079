"""Once a notebook is scored, find out more about its wrong answers. Nothing here can change a score.

The student's answer runs again, confined, on the reference's earlier values: as it is, on small inputs that are not graded,
and with one small change after another, until one makes it right.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from autograder import pycode
from autograder.hints import clues, general
from autograder.hints.mending import about_options, every_candidate
from autograder.hints.mending.answer import Candidate, WrongAnswer
from autograder.hints.search import Search
from autograder.model.assignment import Master, variable_of
from autograder.model.key import values_of
from autograder.model.placed import Placed, questions_of
from autograder.model.verdict import NOT_RIGHT, NOT_SET, WRONG_RESULT, Finding, Verdict
from autograder.sandbox.runner import Runner
from autograder.sandbox.steps import Outcome, Step, steps_of
from autograder.scoring.criteria import criteria_of
from autograder.scoring.examiner import Examined
from autograder.scoring.marking_file import Question
from autograder.scoring.replay import answers_to, kept_for
from autograder.scoring.values import Judged

_SECONDS_FOR_A_NOTEBOOK = 10.0
_LONGEST_ANSWER = 4_000  # characters


@dataclass
class _Case:
    """One question that lost points, and the student's code for it."""

    test: str
    verdict: Verdict
    answer: WrongAnswer
    before: str  # the student's earlier lines that it needs
    can_run: bool

    @property
    def leftover(self) -> str:
        """Words for a stub's line that kept the answer from running."""
        is_unset = any(finding.text == NOT_SET for finding in self.verdict.findings)
        return clues.leftover_raise(self.answer.code) if is_unset else ""


class Diagnoser:
    """For one notebook of the assignment, and any number of students."""

    def __init__(self, master: Master, marking: dict[str, Question], runner: Runner) -> None:
        self._master, self._runner = master, runner
        self._criteria = {test: criteria_of(marking.get(test, Question()), key) for test, key in master.key.items()}
        code = [slot for slot in master.slots if slot.kind == "code"]
        self._given_code = "\n".join(slot.solved for slot in code if slot.role == "locked")
        self._libraries = set().union(*(pycode.imported_names(slot.solved) for slot in code))
        self._asked_for = {variable_of(name) for key in master.key.values() for name in key.reports}

    def diagnose(self, examined: Examined, files: dict[str, bytes]) -> None:
        """Improve the findings. `files` are the student's own."""
        own_values = values_of(list(examined.reports.values()))
        for verdict in examined.verdicts.values():
            if isinstance(verdict, Judged) and not verdict.fault:
                general.reword(verdict, own_values)
        cases = list(self._cases(examined.cells, examined.outcomes, examined.verdicts))
        deadline = time.monotonic() + _SECONDS_FOR_A_NOTEBOOK
        searches = {case.test: self._search(case, deadline) for case in cases if case.can_run and not case.leftover}
        steps: list[Step] = []
        for search in searches.values():  # they share one worker, and each answer starts over
            steps += search.steps(first=len(steps))
        tried = dict(enumerate(self._runner.try_out(steps, files))) if steps and time.monotonic() < deadline else {}
        for case in cases:
            mended, examples = searches[case.test].results(tried) if case.test in searches else ({}, [])
            self._reword(case, mended, examples)

    def _cases(self, cells: list[Placed], outcomes: list[Outcome], verdicts: dict[str, Verdict]) -> Iterator[_Case]:
        for test, positions in questions_of(cells):
            start, end = positions.start, positions.stop
            code = "\n".join(cell.source for cell in cells[start:end] if cell.is_own_code)
            is_lost = verdicts[test].falls_short_of(self._master.points_for(test))
            if is_lost and code and test in self._master.replays and len(code) <= _LONGEST_ANSWER:
                texts = [cell.source for cell in cells[start:end] if cell.kind == "markdown" and cell.is_given]
                reference = "\n".join(answers_to(self._master, test).values())
                answer = WrongAnswer(code, reference, self._givens(test), prompt=texts[-1] if texts else "")
                can_run = not any(one.stopped for one in outcomes[start:end])
                yield _Case(test, verdicts[test], answer, self._lines_needed(test, code, cells[:start]), can_run)

    def _known(self, test: str) -> set[str]:
        kept = self._master.kept_before(self._master.replays[test].first)
        return {name for name, one in kept.items() if one.pickle}

    def _givens(self, test: str) -> set[str]:
        return self._known(test) - self._libraries

    def _lines_needed(self, test: str, code: str, earlier: list[Placed]) -> str:
        """Their imports, helpers and added columns. The reference's values stand in for everything else."""
        needs, known, lines = pycode.inputs_of(code), self._known(test), []
        for cell in reversed([cell for cell in earlier if cell.is_own_code]):
            for statement in reversed(pycode.statements(cell.source) or ()):
                changed = pycode.changed_by(statement) & needs
                is_own = changed.isdisjoint(known) and pycode.bound_by(statement).isdisjoint(known)
                if changed and (is_own or pycode.is_item_assignment(statement)):
                    lines.append(pycode.text_of([statement], cell.source))
                    needs = needs | pycode.needed_by(statement)
        return "\n".join(reversed(lines))

    def _reword(self, case: _Case, mended: dict[str, str], examples: list[Finding]) -> None:
        findings, code, reference = case.verdict.findings, case.answer.code, case.answer.reference
        if case.leftover:
            case.verdict.findings = [Finding(case.leftover), *(one for one in findings if one.text != NOT_SET)]
            return
        givens = self._givens(case.test) - self._made_another_way(code, reference)
        clue = clues.unused(code, reference, case.answer.prompt, givens)
        clue = clue or clues.unused_column(code, reference, self._given_code)
        improved = [self._improved(case, finding, mended.get(finding.name, ""), clue) for finding in findings]
        case.verdict.findings = improved + examples

    def _made_another_way(self, code: str, reference: str) -> set[str]:
        """The given names that come from others, which the student uses in their place."""
        instead = pycode.inputs_of(code) - pycode.inputs_of(reference)
        statements = pycode.statements(self._given_code) or ()
        made = [one for one in statements if set() < pycode.needed_by(one) <= instead]
        return set().union(*map(pycode.bound_by, made))

    def _improved(self, case: _Case, finding: Finding, mended: str, clue: str) -> Finding:
        name = variable_of(finding.name)
        if finding.text == NOT_SET and (typo := clues.misspelt(name, case.answer.code, self._asked_for)):
            return replace(finding, text=typo, is_vague=False)
        more = mended or (clue if finding.is_vague and finding.text != NOT_SET else "")
        if not more:
            return finding
        says_nothing = finding.text in (NOT_RIGHT, NOT_SET, WRONG_RESULT)
        return replace(finding, text=more if says_nothing else f"{finding.text} {more}", is_vague=False)

    def _search(self, case: _Case, deadline: float) -> Search:
        master, findings = self._master, case.verdict.findings
        key, wrong = master.key[case.test], {one.name for one in findings if one.slip != "not from scratch"}
        (test,) = steps_of([Placed.from_master(master.slots[master.position_of(case.test)])], master)
        names, candidates = _to_try(case.answer, findings)
        return Search(
            answer=self._answering(case, case.answer.code),
            test=test,
            changes=[(self._answering(case, candidate.code), candidate.words) for candidate in candidates],
            names=names,
            criteria=self._criteria[case.test],
            probes={name: calls for name, calls in key.probes.items() if name in wrong},
            deadline=deadline,
        )

    def _answering(self, case: _Case, code: str) -> Step:
        source = f"{case.before}\n{code}"
        needed = pycode.words(source) | pycode.inputs_of(self._master.slots[self._master.position_of(case.test)].solved)
        return Step(
            source,
            start_over={"kept": kept_for(self._master, self._master.replays[case.test].first, needed), "own": {}},
        )


def _to_try(answer: WrongAnswer, findings: list[Finding]) -> tuple[set[str], list[Candidate]]:
    """The names to mend, and the changes. A named slip may be chance, which an option unlike the reference's would show."""
    if vague := {finding.name for finding in findings if finding.is_vague}:
        return vague, every_candidate(answer)
    slipped = {finding.name for finding in findings if finding.slip}
    return slipped, about_options(answer) if slipped else []
