"""The HTML templates, with everything escaped unless it is marked as safe."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.model.grade import format_points
from autograder.publish import markup

pages = Environment(
    loader=PackageLoader("autograder.publish"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
pages.filters["points"] = format_points
pages.filters["percent"] = lambda share: f"{share:.0%}"
pages.filters["phrase"] = markup.phrase
pages.filters["difference"] = markup.difference
pages.filters["with_code"] = markup.with_code
