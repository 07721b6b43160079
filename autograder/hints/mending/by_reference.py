"""Put what the reference has, and the student's code lacks, in place of what only the student's code has."""

import ast
import re
from collections.abc import Iterator
from itertools import product

from autograder import pycode
from autograder.hints.mending.answer import ABOUT_LOOKS, Alteration, WrongAnswer, called, unique, with_options

# Options of the usual libraries that are easily left at a default which does not suit.
_SCORERS = [f"scoring={name!r}" for name in ("roc_auc", "neg_mean_squared_error", "neg_root_mean_squared_error")]
_FORGOTTEN = {
    "cross_val_score": _SCORERS,
    "cross_validate": _SCORERS,
    "std": ["ddof=1"],
    "var": ["ddof=1"],
    "ttest_ind": ["equal_var=False"],
}


def options(answer: WrongAnswer) -> Iterator[Alteration]:
    """Of a call that both make."""
    for call, model in product(answer.nodes(ast.Call), answer.in_reference(ast.Call)):
        if called(call) != called(model):
            continue
        own, wanted = ({one.arg: one for one in which.keywords if one.arg} for which in (call, model))
        for name in sorted((own.keys() | wanted.keys()) - ABOUT_LOOKS):
            if name not in own:
                yield Alteration(call, with_options(call, [*call.keywords, wanted[name]]), _left_out(name))
            elif name not in wanted:
                yield without_option(call, own[name])
            elif (value := ast.unparse(wanted[name].value)) != ast.unparse(own[name].value):
                yield Alteration(
                    own[name].value, value, f"You passed {{}} as `{name}=`, which is not what is asked for"
                )


def without_option(call: ast.Call, option: ast.keyword) -> Alteration:
    """Leave one out."""
    rest = [one for one in call.keywords if one is not option]
    return Alteration(call, with_options(call, rest), f"You passed `{ast.unparse(option)}`, which does not belong")


def _left_out(option: str) -> str:
    return f"You left `{option}=` at its default"


def forgotten_options(answer: WrongAnswer) -> Iterator[Alteration]:
    """Of a call that the reference does not make. An unused `chosen_threshold` suggests `threshold=`."""
    suggested = [f"{name.rpartition('_')[2]}={name}" for name in answer.unused if "_" in name]
    for call in answer.nodes(ast.Call):
        tried = suggested if call.keywords or len(call.args) > 1 else []
        for option in [*tried, *_FORGOTTEN.get(called(call), [])]:
            name, _, value = option.partition("=")
            yield Alteration(
                call, with_options(call, [*call.keywords, ast.keyword(name, ast.Name(value))]), _left_out(name)
            )


def variables(answer: WrongAnswer) -> Iterator[Alteration]:
    """Another variable or, for one from elsewhere in the notebook, the prompt's number or the reference's formula."""
    formulas = [repr(node.value) for node in answer.in_reference(ast.Constant) if "~" in str(node.value)]
    for node in (node for node in answer.reads if node.id not in answer.needed):
        for name in answer.unused:
            yield Alteration(node, name, "You used {}, where the question needs another variable")
        for value in [] if node.id in answer.own_names else answer.numbers_in_prompt + formulas:
            yield Alteration(node, value, "You used {}, where the question asks for something else")


def values(answer: WrongAnswer) -> Iterator[Alteration]:
    """A typed number or string."""
    own = [node.value for node in answer.nodes(ast.Constant)]
    wanted = unique(node.value for node in answer.in_reference(ast.Constant))
    other_value = "You typed {}, which is not the value that the question needs"
    for node in (node for node in answer.nodes(ast.Constant) if node.value not in wanted):
        if not isinstance(node.value, str):
            yield from (Alteration(node, name, f"You typed {{}}, where `{name}` belongs") for name in answer.unused)
            yield from (Alteration(node, repr(value), other_value) for value in wanted if not isinstance(value, str))
            continue
        for text in (value for value in wanted if isinstance(value, str) and value not in own):
            if ("~" in text) == ("~" in node.value):
                yield Alteration(node, repr(text), _about_formula(node.value, text) if "~" in text else other_value)


def _about_formula(own: str, wanted: str) -> str:
    missing = [word for word in re.findall(r"\w+", wanted) if word not in pycode.words(own)]
    return (
        f"Your formula leaves out `{missing[0]}`"
        if missing
        else "Your formula has other predictors than those asked for"
    )


def columns(answer: WrongAnswer) -> Iterator[Alteration]:
    """A given column, where the student passed a number."""
    given = [node for node in answer.in_reference(ast.Subscript) if pycode.read_by(node) <= set(answer.needed)]
    for option, column in product(answer.nodes(ast.keyword), unique(map(ast.unparse, given))):
        is_number = isinstance(option.value, ast.Constant) and not isinstance(option.value.value, str)
        if is_number and option.arg not in ABOUT_LOOKS:
            yield Alteration(
                option.value, column, f"You passed `{answer.text(option)}`, and not what the question gives"
            )


def functions(answer: WrongAnswer) -> Iterator[Alteration]:
    """Another function of the same arguments, in place of a call or of one attribute of its result."""
    own, wanted = (set(map(called, calls)) for calls in (answer.nodes(ast.Call), answer.in_reference(ast.Call)))
    unused = unique(ast.unparse(call.func) for call in answer.in_reference(ast.Call) if called(call) not in own)
    for node, function in product(answer.nodes((ast.Call, ast.Attribute)), unused):
        call, what = (node, called(node)) if isinstance(node, ast.Call) else (node.value, node.attr)
        if isinstance(call, ast.Call) and call.args and called(call) not in wanted:
            instead = ast.unparse(ast.Call(ast.Name(function), call.args, call.keywords))
            yield Alteration(node, instead, f"You work out `{what}`, and the question asks for something else")


def attributes(answer: WrongAnswer) -> Iterator[Alteration]:
    """Another attribute or method of the same thing."""
    own = [node.attr for node in answer.nodes(ast.Attribute)]
    wanted = unique(node.attr for node in answer.in_reference(ast.Attribute))
    for node, name in product(answer.nodes(ast.Attribute), wanted):
        if node.attr not in wanted and name not in own:
            yield Alteration(
                node, f"{answer.text(node.value)}.{name}", f"You used `{node.attr}`, which gives something else"
            )
