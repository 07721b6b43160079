"""An exercise, and the feedback that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from classeval.errors import ClassevalError
from classeval.exercises.coding import NOT_ATTEMPTED, Code
from classeval.exercises.questions import Number, Question, Reply

_MARKS = {"right": "✓", "not yet": "✗", "unreadable": "?", "not attempted": "○"}
_KEEP_IT = "With this in a variable called problem, answer with"
_CARD = '<div style="border-left:4px solid {colour};padding:0.3em 1em;max-width:52em;line-height:1.6">{content}</div>'


@dataclass(frozen=True, eq=False, repr=False)
class Exercise:
    """Named questions with one hint. A lesson states its exercises in prose; a practice problem carries `prompt`."""

    title: str
    questions: Mapping[str, Question]
    hint: str
    prompt: str = ""
    table: pd.DataFrame | None = None

    def check(self, *unnamed: Any, **answers: Any) -> "Feedback":
        """Judge the answers, given by name. One that is left out, `...` or None is not attempted."""
        if unnamed or not answers.keys() <= self.questions.keys():
            strangers = [name for name in answers if name not in self.questions]
            fault = f"has no question called {strangers[0]}" if strangers else "takes its answers by name"
            raise ClassevalError(f"{self.title} {fault}. Use {self._call()}.")
        verdicts = {}
        for name, question in self.questions.items():
            answer = answers.get(name)
            if isinstance(question, Code) and (answer is None or answer is ...):
                verdicts[name] = NOT_ATTEMPTED
            elif answer is None or answer is ...:
                wanted = "a number" if isinstance(question, Number) else "a letter in quotes"
                verdicts[name] = Reply("not attempted", f"Put {wanted} in place of the dots.")
            else:
                verdicts[name] = question.judge(answer)
        return Feedback(self, verdicts)

    def solution_html(self) -> str:
        """The worked answer to each question."""
        content = ""
        solutions = {name: question.solution() for name, question in self.questions.items()}
        # The questions of a matching exercise share their options, and each is explained only once.
        said = {f"Not {answer}" for answer, *_ in solutions.values()}
        for name, (answer, *others) in solutions.items():
            listing = "".join(f"<li>{escape(other)}</li>" for other in others if other not in said)
            said.update(others)
            is_code = isinstance(self.questions[name], Code)
            content += (
                f"<pre>{escape(answer)}</pre>" if is_code else f"<div><code>{name}</code>: {escape(answer)}</div>"
            )
            content += f'<ul style="margin:0 0 0.4em">{listing}</ul>' if listing else ""
        return content

    def _call(self) -> str:
        return f".check({', '.join(f'{name}=...' for name in self.questions)})"

    def __repr__(self) -> str:
        table = "" if self.table is None else self.table.to_string()
        return "\n\n".join(filter(None, [self.title, self.prompt, table, f"{_KEEP_IT} problem{self._call()}"]))

    def _repr_html_(self) -> str:
        table = "" if self.table is None else self.table.to_html(border=0)
        content = f"<p><b>{escape(self.title)}.</b> {escape(self.prompt)}</p>{table}"
        return _CARD.format(colour="#999", content=f"{content}<p>{_KEEP_IT} <code>problem{self._call()}</code></p>")


@dataclass(frozen=True, eq=False, repr=False)
class Feedback:
    """A verdict per question. The HTML view adds the hint and the solution, both folded."""

    exercise: Exercise
    verdicts: Mapping[str, Reply]

    @property
    def right(self) -> bool:
        """Whether every answer is right."""
        return all(verdict.status == "right" for verdict in self.verdicts.values())

    @property
    def _attempted(self) -> bool:
        return any(verdict.status != "not attempted" for verdict in self.verdicts.values())

    def _headline(self) -> str:
        if NOT_ATTEMPTED in self.verdicts.values():
            return f"not attempted. {NOT_ATTEMPTED.message}"
        if not self._attempted:
            return "not attempted. Put your answers in place of the dots, and run the cell again."
        return f"{sum(verdict.status == 'right' for verdict in self.verdicts.values())} of {len(self.verdicts)} right."

    def _lines(self) -> list[tuple[str, str, str]]:
        verdicts = self.verdicts.items() if self._attempted else ()
        return [(_MARKS[one.status], name, f"{one.status}. {one.message}") for name, one in verdicts]

    def __repr__(self) -> str:
        lines = [f"{mark} {name}: {text}" for mark, name, text in self._lines()]
        return "\n".join([f"{self.exercise.title}: {self._headline()}", *lines])

    def _repr_html_(self) -> str:
        content = f"<div><b>{escape(self.exercise.title)}:</b> {self._headline()}</div>"
        for mark, name, text in self._lines():
            content += f"<div><b>{mark}</b> <code>{name}</code>: {escape(text)}</div>"
        content += _folded("Hint", escape(self.exercise.hint)) + _folded("Solution", self.exercise.solution_html())
        colour = "#009e73" if self.right else "#d55e00" if self._attempted else "#999"
        return _CARD.format(colour=colour, content=content)


def _folded(summary: str, content: str) -> str:
    return (
        f'<details style="margin:0"><summary style="cursor:pointer">{summary}</summary>'
        f'<div style="margin-left:1.1em">{content}</div></details>'
    )
