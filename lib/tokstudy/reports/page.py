"""One self-contained page, built a part at a time. Whatever it is given stays text, and it loads nothing."""

import io
import warnings
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape

import pandas as pd
from matplotlib.figure import Figure

from tokstudy.reports.viewer import TokenView, as_text

_STYLE = """
body { font: 16px/1.55 system-ui, sans-serif; color: #1a1a1a; background: #fff; max-width: 52em; margin: 0 auto;
  padding: 1em; overflow-wrap: anywhere; }
h1 { font-size: 1.6em; line-height: 1.25; } h2 { font-size: 1.2em; margin-top: 2em; }
section:first-of-type { background: #eef5fa; border-left: 4px solid #0072b2; padding: 0.1em 1em; }
section:first-of-type h2 { margin-top: 0.8em; }
img { width: 100%; height: auto; } .table { overflow-x: auto; margin: 1em 0; }
table { border-collapse: collapse; font-size: 0.88em; }
td, th { border-bottom: 1px solid #ddd; padding: 0.25em 0.7em; text-align: left; vertical-align: top;
  overflow-wrap: normal; }
div.mathjax_ignore + div.mathjax_ignore { border-top: 1px solid #ddd; margin-top: 1em; }
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass
class Page:
    title: str
    sections: list[list[str]] = field(default_factory=list)
    _current: list[str] = field(default_factory=list)

    def section(self, heading: str, first: bool = False) -> None:
        self._current = [f"<h2>{escape(heading)}</h2>"]
        self.sections.insert(0 if first else len(self.sections), self._current)

    def add(self, part: TokenView) -> TokenView:
        """Each part is also returned, for a notebook to show."""
        self._current.append(part.html)
        return part

    def paragraph(self, text: str) -> TokenView:
        return self.add(TokenView(f'<p class="tex2jax_ignore mathjax_ignore">{as_text(" ".join(text.split()))}</p>'))

    def table(self, table: pd.DataFrame, formats: Mapping[str, str] | None = None) -> TokenView:
        """`formats` are by column, as for `format`. The index is not shown."""

        def cell(column: str, value: object) -> str:
            shown = "" if pd.isna(value) else format(value, (formats or {}).get(column, ""))
            return f'<td><bdi style="white-space:pre-wrap">{as_text(shown)}</bdi></td>'

        head = "".join(f"<th>{as_text(column)}</th>" for column in table)
        rows = "".join(f"<tr>{''.join(map(cell, row, row.values()))}</tr>" for row in table.to_dict("records"))
        return self.add(TokenView(f'<div class="table tex2jax_ignore"><table><tr>{head}</tr>{rows}</table></div>'))

    def figure(self, figure: Figure) -> None:
        """As SVG, whose text the browser sets in its own fonts; inside an image, it can run nothing."""
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # of glyphs that only our font lacks
            figure.savefig(drawn := io.BytesIO(), format="svg", metadata={"Date": None})
        source = f"data:image/svg+xml;base64,{b64encode(drawn.getvalue()).decode()}"
        self._current.append(f'<img alt="{escape(figure.get_suptitle())}" src="{source}">')

    def html(self) -> str:
        return (
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            '<meta name="viewport" content="width=device-width, initial-scale=1">'
            f"<title>{escape(self.title)}</title><style>{_STYLE}</style></head>\n<body><h1>{escape(self.title)}</h1>\n"
            + "\n".join(f"<section>{''.join(section)}</section>" for section in self.sections)
            + "</body></html>\n"
        )
