"""The instructor's side of classeval: release, grade, review and export."""

import sys

# jsonschema would spend over a second building a parser for a URL format that notebooks do not use.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
