"""What a question offers to a repair: its right answers, its prompt and its given variables."""

import ast
import re
from dataclasses import dataclass
from functools import cached_property

from autograder import pycode
from autograder.hints.repairs.program import Program, standard, tokens, unique

OWN_VARIABLE = "$"


@dataclass(frozen=True, eq=False)
class Task:
    """One question. `variables` are the notebook's given ones and earlier answers, and `libraries` its imported names."""

    right_answers: tuple[str, ...]  # the reference's first
    asked_for: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()
    libraries: frozenset[str] = frozenset()
    prompt: str = ""
    handout: str = ""  # all the text that students were given
    given_code: str = ""  # of the cells above the question

    @cached_property
    def definitions(self) -> dict[str, tuple[str, str]]:
        """For each given variable that one line makes from a table's column: the table, and that expression."""
        lines = re.findall(r"(?m)^(\w+) = (([a-zA-Z]\w*)\[.{1,40})$", self.given_code)
        return {name: (table, text) for name, text, table in lines}

    @cached_property
    def models(self) -> list[Program]:
        """The right answers, parsed."""
        return [Program(code) for answer in self.right_answers if (code := standard(answer))]

    @cached_property
    def needed(self) -> list[str]:
        """The notebook's variables that a right answer reads, and then those that the prompt names."""
        read = [name for model in self.models for name in sorted(pycode.inputs_of(model.code))]
        return [name for name in unique([*read, *re.findall(r"`(\w+)`", self.prompt)]) if name in self.variables]

    @cached_property
    def numbers_in_prompt(self) -> list[str]:
        """Those with a decimal point, which no question's number has."""
        return unique(re.findall(r"(?<![\w.])\d*\.\d+", self.prompt))

    @cached_property
    def features(self) -> set[str]:
        """The `features_of` every line of the right answers."""
        return {
            feature
            for model in self.models
            for aliases in [self.aliases_in(model)]
            for line in model.lines
            for feature in features_of(line, aliases)
        }

    def aliases_in(self, program: Program) -> dict[str, str]:
        """Names that do not depend on who wrote the code: a parameter's position, and one sign for any other own variable."""
        own = {node.id for node in program.nodes(ast.Name) if isinstance(node.ctx, ast.Store)} - self.asked_for
        functions = [one for one in program.nodes(ast.FunctionDef) if one.name in self.asked_for]
        parameters = {one.arg: f"#{place}" for function in functions for place, one in enumerate(function.args.args)}
        return dict.fromkeys(own, OWN_VARIABLE) | parameters


def features_of(line: str, aliases: dict[str, str]) -> set[str]:
    """A line's tokens, alone and in pairs. Two programs that share many of them work in a like way."""
    words = [aliases.get(word, word) for word in tokens(line) if word != "("]
    return {*words, *map(" ".join, zip(words, words[1:], strict=False))}  # noqa: RUF007


def are_akin(one: str, other: str) -> bool:
    """Whether two names have a word in common, as `lasso_train` and `lasso_test` do."""
    return not set(one.split("_")).isdisjoint(other.split("_"))
