"""Small changes to code that Python cannot read."""

import re
from collections.abc import Iterator

from autograder import pycode
from autograder.hints.repairs.program import standard

_LINES_BACK = 2  # the parser may notice a fault some lines after it


def readable_versions(code: str) -> Iterator[tuple[str, str]]:
    """Each version that parses after one line is changed, in the standard layout, with words for the fault."""
    lines = code.split("\n")
    last = min(getattr(pycode.syntax_error_in(code), "lineno", None) or 0, len(lines))
    for number in range(last, max(0, last - 1 - _LINES_BACK), -1):
        line = re.sub(r"\s+#[^'\"]*$", "", lines[number - 1]).rstrip()
        for new, fault in _other_lines(line) if line.strip() else []:
            if version := standard("\n".join([*lines[: number - 1], new, *lines[number:]])):
                yield version, f"{fault} in `{line.strip()[:100]}`."


def _other_lines(line: str) -> Iterator[tuple[str, str]]:
    yield f"{line}:", "A colon is missing"
    depth = len(line) - len(line.lstrip())
    for other in sorted(range(0, 17, 4), key=lambda other: abs(other - depth)):
        yield " " * other + line.lstrip(), "The indentation is wrong"
    for found in re.finditer(r"(?<![=<>!])=(?!=)", line):
        yield f"{line[: found.start()]}=={line[found.end() :]}", "You have `=` for `==`"
    for found in reversed(list(re.finditer(r"[()\[\]]", line))):
        yield line[: found.start()] + line[found.end() :], "There is a bracket too many"
    for found in reversed(list(re.finditer(r"(?<=[\w)\]'\"])(?![\w(\['\"])", line))):
        for closing in ")]}":
            yield line[: found.start()] + closing + line[found.start() :], "A closing bracket is missing"
