"""Markdown, maths and code as HTML that can neither run nor load anything. The desk and the feedback share it."""

import base64
import mimetypes
import re
from collections.abc import Sequence
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer
lazy from latex2mathml.converter import convert_to_element

from autograder.attachments import Attachments, data_urls, tidied
from autograder.model.rubric import with_values
from autograder.store.clean import as_typed

LONGEST = 20_000  # characters that are typeset; the rest of a cell is shown as it was typed
_LONGEST_FORMULA = 2_000
_BETWEEN_PRICES = re.compile(r"\d[^\\^_=]*[\s(/–-]")  # as in "$5 and $10"
_MATHML = {
    "math", "merror", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow", "mspace",
    "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
_OF_MATHML = {"accent", "display", "displaystyle", "fence", "form", "linethickness", "mathvariant", "stretchy"}
_formula_only = nh3.Cleaner(tags=_MATHML, attributes=dict.fromkeys(_MATHML, _OF_MATHML))
_inert = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS - {"area", "map"} | _MATHML,
    attributes=nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATHML, _OF_MATHML),
    url_schemes={"http", "https", "data"},
    attribute_filter=lambda tag, name, value: value if _is_safe(name, value) else None,
)
_lexer, _formatter = PythonLexer(ensurenl=False, stripnl=False), HtmlFormatter(nowrap=True)


def _is_safe(attribute: str, value: str) -> bool:
    """A picture must be in the page, and a link must lead to a web page."""
    return value.startswith({"src": ("data:image/",), "href": ("http://", "https://")}.get(attribute, ("",)))


@lru_cache(maxsize=1024)
def _formula(latex: str, is_block: bool) -> str:
    try:
        if len(latex) <= _LONGEST_FORMULA and "command" not in latex and "\\def" not in latex:  # a macro could run away
            mathml = tostring(convert_to_element(latex, display="block" if is_block else "inline"), "unicode")
            return _formula_only.clean(mathml.replace("&amp;#x", "&#x"))  # its symbols are written as entities
    except Exception:  # it has an exception of its own for each way to mistype
        pass
    return f"<code>{escape(latex)}</code>"


def _maths(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    if tokens[index].type == "math_inline" and _BETWEEN_PRICES.fullmatch(tokens[index].content):
        return f"${escape(tokens[index].content)}$"
    return _formula(tokens[index].content.strip(), tokens[index].type != "math_inline")


def _picture(_renderer: object, tokens: Sequence[Token], index: int, _options: object, pictures: Any) -> str:
    urls = data_urls(pictures.get(str(tokens[index].attrs["src"]).removeprefix("attachment:").removeprefix("./")))
    return f'<img src="{urls[0]}" alt="A picture in the text">' if urls else "(a picture that cannot be shown)"


def _parser(*, allows_html: bool) -> MarkdownIt:
    parser = MarkdownIt("js-default", {"html": allows_html})
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(rule, _maths)
    parser.add_render_rule("image", _picture)
    return parser


_for_students, _for_instructors = _parser(allows_html=False), _parser(allows_html=True)


def prose(source: str, pictures: Attachments | None = None, *, by_instructor: bool = False) -> Markup:
    """A student's HTML stays text, so that no word of theirs is taken for a tag. `pictures` are by name."""
    text, attached = tidied(as_typed(source), pictures or {})
    parser = _for_instructors if by_instructor else _for_students
    page = parser.render(text[:LONGEST], (pictures or {}) | attached)
    rest = f"<pre>{escape(text[LONGEST:])}</pre>" if len(text) > LONGEST else ""
    return html(page + rest)


def own_prose(source: str) -> Markup:
    """The Markdown of our own lessons, which alone is trusted with links between pages."""
    return Markup(_for_instructors.render(source, {}))


def phrase(source: str, values: dict[str, str] | None = None) -> Markup:
    """One line, such as a rubric item, with no paragraph round it. `values` are one variant's."""
    return html(_for_students.renderInline(with_values(source, values or {}), {}))


def with_code(text: str) -> Markup:
    """Plain text, but for what stands in backticks."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text, quote=False)))


def difference(lines: str) -> Markup:
    """The lines of a repair, with those that go struck out and those that come marked."""
    tags = {"-": "del", "+": "ins"}
    marked = [Markup("<{0}>{1}</{0}>").format(tags.get(line[:1], "span"), line) for line in lines.split("\n")]
    return Markup('<pre class="repair">{}</pre>').format(Markup("\n").join(marked))


def html(source: str) -> Markup:
    """Whatever of some HTML is inert."""
    return Markup(_inert.clean(source.encode(errors="replace").decode()))


def code(source: str) -> Markup:
    """Python, coloured."""
    coloured = highlight(source[:LONGEST], _lexer, _formatter)
    return Markup(f'<pre class="code">{coloured.removesuffix(chr(10))}{escape(source[LONGEST:])}</pre>')


def uncoloured(text: str) -> str:
    """Without a terminal's escape codes."""
    return re.sub(r"\x1b\[[\d;]*m", "", text)


def output(shown: dict[str, Any]) -> Markup:
    """One of a cell's outputs that is no picture."""
    data = shown.get("data", {})
    if "text/html" in data:
        return Markup('<div class="prose">{}</div>').format(html("".join(data["text/html"])))
    if shown["output_type"] == "error":
        return Markup('<pre class="bad">{}: {}</pre>').format(shown["ename"], uncoloured(shown["evalue"]))
    return Markup("<pre>{}</pre>").format(uncoloured("".join(shown.get("text") or data.get("text/plain", ""))))


def without_delimiters(text: str) -> str:
    """A source cell without the lines that mark its solution or its mark scheme."""
    return re.sub(r"(?m)^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", "", text).strip()


def pictures_in(text: str, support: dict[str, Path]) -> Attachments:
    """Those of the files beside the source that some markdown shows."""
    return {
        name: {mimetypes.guess_type(name)[0]: base64.b64encode(path.read_bytes()).decode()}
        for name, path in support.items()
        if "![" in text and name in text
    }
