"""Once a notebook is scored, find out more about its wrong answers. Nothing here can change a score.

The student's answer runs again, confined, on the reference's earlier values: as it is, on small inputs that are not graded,
and with one small change after another, until one makes it right.
"""

import time
from dataclasses import dataclass, replace
from functools import partial

from autograder import pycode
from autograder.judge import clues, probes
from autograder.judge.key import NO_VALUE, Reports, parts_of, value_for
from autograder.judge.mending import about_options, every_candidate
from autograder.judge.mending.answer import Answer, Candidate
from autograder.judge.notebook import reports_in
from autograder.judge.replay import answers_to, kept_for
from autograder.judge.rubric import Part, Question
from autograder.model.assignment import Master, variable_of
from autograder.model.placed import Placed
from autograder.model.verdict import NOT_RIGHT, NOT_SET, WRONG_RESULT, Finding, Verdict
from autograder.sandbox.runner import Runner
from autograder.sandbox.session import Outcome, Step
from autograder.sandbox.steps import steps_of
from classeval.checks.compare import plain

_SECONDS_FOR_A_QUESTION, _SECONDS_FOR_A_NOTEBOOK = 3.0, 10.0
_LONGEST_ANSWER = 4_000  # characters


@dataclass
class _Case:
    """One question that lost points, and the student's code for it."""

    test: str
    verdict: Verdict
    code: str
    before: str  # the student's earlier lines that it needs
    prompt: str


class Diagnoser:
    """For one notebook of the assignment, and any number of students."""

    def __init__(self, master: Master, rubric: dict[str, Question], runner: Runner) -> None:
        self._master, self._runner = master, runner
        self._parts = {test: parts_of(rubric.get(test, Question()), key["reports"]) for test, key in master.key.items()}
        code = [slot for slot in master.slots if slot.kind == "code"]
        self._given_code = "\n".join(slot.solved for slot in code if slot.role == "locked")
        self._libraries = set().union(*(pycode.imported_names(slot.solved) for slot in code))
        self._asked_for = {variable_of(name) for key in master.key.values() for name in key["reports"]}

    def diagnose(
        self, cells: list[Placed], outcomes: list[Outcome], verdicts: dict[str, Verdict], files: dict[str, bytes]
    ) -> None:
        """Improve the findings."""
        deadline, start = time.monotonic() + _SECONDS_FOR_A_NOTEBOOK, 0
        for index, cell in enumerate(cells):
            if not (cell.is_test and cell.slot):
                continue
            test, stretch = cell.slot.grade_id, cells[start:index]
            code = "\n".join(one.source for one in stretch if one.is_own_code)
            is_lost = verdicts[test].falls_short_of(cell.slot.points)
            if is_lost and code and test in self._master.replays and len(code) <= _LONGEST_ANSWER:
                prompt = ["", *(one.source for one in stretch if one.kind == "markdown" and one.is_given)][-1]
                case = _Case(test, verdicts[test], code, self._lines_needed(test, code, cells[:start]), prompt)
                can_run = time.monotonic() < deadline and not any(one.stopped for one in outcomes[start : index + 1])
                self._look_into(case, files if can_run else None)
            start = index + 1

    def _known(self, test: str) -> set[str]:
        kept = self._master.kept_before(self._master.replays[test].first)
        return {name for name, one in kept.items() if one.pickle}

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

    def _look_into(self, case: _Case, files: dict[str, bytes] | None) -> None:
        findings = case.verdict.findings
        reference = "\n".join(answers_to(self._master, case.test).values())
        if (leftover := clues.leftover_raise(case.code)) and any(finding.text == NOT_SET for finding in findings):
            case.verdict.findings = [Finding(leftover), *(one for one in findings if one.text != NOT_SET)]
            return
        givens = self._known(case.test) - self._libraries
        answer = Answer(case.code, reference, givens, case.prompt)
        mended, examples = self._try(case, *_to_try(answer, findings), files) if files is not None else ({}, [])
        clue = clues.unused(case.code, reference, case.prompt, givens - self._made_another_way(case.code, reference))
        clue = clue or clues.unused_column(case.code, reference, self._given_code)
        improved = [self._improved(case, finding, mended.get(finding.name, ""), clue) for finding in findings]
        case.verdict.findings = improved + examples

    def _made_another_way(self, code: str, reference: str) -> set[str]:
        """The given names that come from others, which the student uses in their place."""
        instead = pycode.inputs_of(code) - pycode.inputs_of(reference)
        statements = pycode.statements(self._given_code) or ()
        made = [one for one in statements if set() < pycode.needed_by(one) <= instead]
        return set().union(*map(pycode.bound_by, made))

    def _improved(self, case: _Case, finding: Finding, mended: str, clue: str) -> Finding:
        if finding.text == NOT_SET and (typo := clues.misspelt(variable_of(finding.name), case.code, self._asked_for)):
            return replace(finding, text=typo, is_vague=False)
        more = mended or (clue if finding.is_vague and finding.text != NOT_SET else "")
        if not more:
            return finding
        says_nothing = finding.text in (NOT_RIGHT, NOT_SET, WRONG_RESULT)
        return replace(finding, text=more if says_nothing else f"{finding.text} {more}", is_vague=False)

    def _try(
        self, case: _Case, names: set[str], candidates: list[Candidate], files: dict[str, bytes]
    ) -> tuple[dict[str, str], list[Finding]]:
        """Words for the change that mends each of these names, and an example for each function that is wrong."""
        master = self._master
        wrong = {finding.name for finding in case.verdict.findings if finding.slip != "not from scratch"}
        kept_probes = {name: calls for name, calls in master.key[case.test].get("probes", {}).items() if name in wrong}
        if not (candidates or kept_probes):
            return {}, []
        (test_step,) = steps_of([Placed.from_master(master.slots[master.position_of(case.test)])], master)
        search = _Search(self._parts[case.test], master.key[case.test]["reports"], names, candidates)
        inputs = {name: [probe["arguments"] for probe in calls] for name, calls in kept_probes.items()}
        steps = [self._answering(case, case.code), test_step, probes.step(inputs)]
        for candidate in search.candidates:
            steps += [replace(self._answering(case, candidate.code), is_wanted=search.goes_on)]
            steps += [replace(test_step, is_wanted=partial(search.has_begun, len(steps) - 1))]
        outcomes = self._runner.try_out(steps, files)
        search.goes_on(dict(enumerate(outcomes)))
        probed = reports_in(outcomes[2].outputs)
        first_parts = {part.name: part for part in reversed(self._parts[case.test])}
        examples = {
            name: probes.example(first_parts[name], calls, probed.get(name, {})) for name, calls in kept_probes.items()
        }
        return search.mended, [Finding(text, name=name) for name, text in examples.items() if text]

    def _answering(self, case: _Case, code: str) -> Step:
        source = f"{case.before}\n{code}"
        needed = pycode.words(source) | pycode.inputs_of(self._master.slots[self._master.position_of(case.test)].solved)
        return Step(
            source,
            start_over={"kept": kept_for(self._master, self._master.replays[case.test].first, needed), "own": {}},
        )


def _to_try(answer: Answer, findings: list[Finding]) -> tuple[set[str], list[Candidate]]:
    """The names to mend, and the changes. A named slip may be chance, which an option unlike the reference's would show."""
    if vague := {finding.name for finding in findings if finding.is_vague}:
        return vague, every_candidate(answer)
    slipped = {finding.name for finding in findings if finding.slip}
    return slipped, about_options(answer) if slipped else []


def _is_round(value: object) -> bool:
    """Such a value, as one from a list of choices is, can come right by chance."""
    return isinstance(value, int | float) and value == round(value, 4)


class _Search:
    """Reads the outcomes as they come. The first three steps are the answer as it is; each candidate then has two."""

    def __init__(self, parts: list[Part], key: Reports, names: set[str], candidates: list[Candidate]) -> None:
        self._parts, self._key, self._names, self.candidates = parts, key, names, candidates
        self._deadline = time.monotonic() + _SECONDS_FOR_A_QUESTION
        self._read, self._begun = 0, set[int]()
        self.mended: dict[str, str] = {}

    def _right(self, outcome: Outcome) -> set[str]:
        reports = reports_in(outcome.outputs)
        wrong = {
            part.name
            for part in self._parts
            if (given := value_for(part, reports)) is NO_VALUE
            or not part.accepts(plain(given), value_for(part, self._key))
        }
        return {part.name for part in self._parts} - wrong

    def goes_on(self, outcomes: dict[int, Outcome]) -> bool:
        """A change counts if it mends a name and spoils none. One that is right here already was spoilt elsewhere."""
        if not self._read:
            self._right_before = self._right(outcomes[1])
        while (index := 4 + 2 * self._read) in outcomes:
            right = set() if outcomes[index - 1].error else self._right(outcomes[index])
            wanted = self._names - self._right_before
            for name in right & wanted if right >= self._right_before else ():
                if right >= wanted or not _is_round(self._key[name]["value"]):
                    self.mended.setdefault(name, self.candidates[self._read].words)
            self._read += 1
        goes_on = bool(self._names - self._right_before - self.mended.keys()) and time.monotonic() < self._deadline
        if goes_on:
            self._begun.add(3 + 2 * self._read)
        return goes_on

    def has_begun(self, index: int, _outcomes: dict[int, Outcome]) -> bool:
        """Whether a candidate has run, and so needs its test."""
        return index in self._begun
