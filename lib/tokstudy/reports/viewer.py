"""Text coloured by token, for notebooks and pages."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape
from itertools import cycle
from typing import Any

from tokstudy.tokenizers.loading import load_named
from tokstudy.tokenizers.protocol import Tokenizer

MAX_CHARACTERS = 20_000
_COLOURS = ("#cfe6f5", "#fbe3b8", "#c6ebdd", "#f0d6e5")
_LOST = "background:#fff;color:#b00020;text-decoration:line-through"


@dataclass(frozen=True)
class TokenView:
    html: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return "TokenView (shown by a notebook; `.html` holds the markup)"


def show_tokens(tokenizers: Mapping[str, Any], text: str) -> TokenView:
    """The text once for each tokenizer, with a colour for each token.

    Tokens that share a character share a colour, with their number below. What is lost is struck through.
    """
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"the text has {len(text):,} characters, over the {MAX_CHARACTERS:,} that can be shown")
    rows = "".join(_row(name, tokenizer, text) for name, tokenizer in load_named(tokenizers).items())
    # MathJax would take the text between two dollar signs for a formula.
    return TokenView(f'<div class="tex2jax_ignore mathjax_ignore">{rows}</div>')


def _row(name: str, tokenizer: Tokenizer, text: str) -> str:
    spans, n_tokens, colours = [], 0, cycle(_COLOURS)
    for piece, ids in _groups(tokenizer, text):
        returned = b"".join(tokenizer.surfaces[token] for token in ids).decode(errors="replace")
        if "".join(returned.split()) != "".join(piece.split()):
            style = _LOST
        else:
            style = f"background:{next(colours)};color:#000" if ids else ""
        count = f'<sub style="font-size:0.6em">{len(ids)}</sub>' if len(ids) > 1 else ""
        shown = as_text(piece.replace("\n", "↵\n")) or "·"
        spans.append(f'<span style="{style}" title="ids {" ".join(map(str, ids))}">{shown}{count}</span>')
        n_tokens += len(ids)
    label = f'<div style="font-size:0.85em;margin-top:0.5em"><b>{as_text(str(name))}</b>, {n_tokens:,} tokens</div>'
    return f'{label}<div dir="auto" style="white-space:pre-wrap;line-height:1.7">{"".join(spans)}</div>'


def as_text(text: str) -> str:
    return escape(text).replace("$", "<span>$</span>")  # JupyterLab finds formulae within one text node


def _groups(tokenizer: Tokenizer, text: str) -> Iterator[tuple[str, list[int]]]:
    """The text in runs of whole characters, each with the tokens that cover it."""
    data, shown, waiting = text.encode(), 0, list[int]()
    for token, (start, end) in zip(*tokenizer.encode_with_offsets(text), strict=True):
        if not waiting and start > shown:
            yield data[shown:start].decode(errors="replace"), []
            shown = start
        waiting.append(token)
        if end == len(data) or not 0x80 <= data[end] < 0xC0:
            yield data[shown:end].decode(errors="replace"), waiting
            shown, waiting = end, []
    if shown < len(data):
        yield data[shown:].decode(errors="replace"), waiting
