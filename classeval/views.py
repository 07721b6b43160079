"""One text view and one HTML view for every result."""

from html import escape

import pandas as pd


class Viewable:
    """A result that shows itself as a heading and some tables."""

    def _view(self) -> tuple[str, list[pd.DataFrame]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        heading, tables = self._view()
        return "\n\n".join([heading, *(table.to_string(float_format=_short) for table in tables)])

    def _repr_html_(self) -> str:
        heading, tables = self._view()
        shown = "".join(f"<div>{table.to_html(float_format=_short, border=0)}</div>" for table in tables)
        return f'<p>{escape(heading)}</p><div style="display:flex;flex-wrap:wrap;gap:0 3em">{shown}</div>'


def _short(number: float) -> str:
    return f"{number:.3f}" if number == 0 or abs(number) >= 0.01 else f"{number:.3g}"
