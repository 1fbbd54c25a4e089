"""A table from `measure` as LaTeX, and as a Markdown leaderboard that grows from run to run."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tokstudy.core.files import write_file
from tokstudy.core.names import require_known
from tokstudy.reports.ranking import is_higher_better, rank

HEADLINE = ("vocab_size", "compression_ratio_global_mean", "fertility", "renyi_efficiency_a_2_5", "u_mean")
_LATEX = {sign: "\\" + sign for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "\n": " ",
}
_UNDEFINED = "–"


def to_latex(table: pd.DataFrame, metrics: Sequence[str] = HEADLINE) -> str:
    """A `booktabs` tabular. The first of each column by `rank` is bold, and `lost_share` is always shown."""
    cells = _cells(table, metrics).replace(_UNDEFINED, "--").map(lambda cell: re.sub(r"^-(?=\d)", "$-$", cell))
    for metric in cells:
        if is_higher_better(metric) is not None:
            best = rank(table.reset_index(drop=True), metric).query("rank == 1").index
            cells.loc[cells.index[best], metric] = [rf"\textbf{{{cell}}}" for cell in cells[metric].iloc[best]]

    def line(label: object, row: Sequence[str]) -> str:
        return " & ".join([_label(label).translate(str.maketrans(_LATEX)), *row]) + r" \\"

    header = line("tokenizer", [metric.translate(str.maketrans(_LATEX)) for metric in cells])
    rows = [line(name, row) for name, *row in cells.itertuples()]
    opening = rf"\begin{{tabular}}{{l{'r' * cells.shape[1]}}}"
    return "\n".join([opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""])


def update_leaderboard(
    path: str | os.PathLike[str], table: pd.DataFrame, corpus_name: str, metrics: Sequence[str] = HEADLINE
) -> None:
    """Add these rows to a Markdown table. Earlier rows stay, unless they have the same corpus and tokenizer."""
    file, cells = Path(path).expanduser(), _cells(table, metrics)
    rows = _leaderboard_rows(file) if file.exists() else {}
    for name, row in cells.iterrows():
        rows[_markdown(corpus_name), _markdown(_label(name))] = row.to_dict()
    board = pd.DataFrame(rows.values(), dtype=str).fillna(_UNDEFINED)
    lines = [["corpus", "tokenizer", *board], ["---"] * 2 + ["--:"] * board.shape[1]]
    lines += sorted(([*key, *row] for key, row in zip(rows, board.to_numpy(), strict=True)), key=lambda row: row[0])
    write_file(file, "".join(f"| {' | '.join(line)} |\n" for line in lines).encode())


def _leaderboard_rows(file: Path) -> dict[tuple[str, str], dict[str, str]]:
    lines = [line.strip() for line in file.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    if rows and (rows[0][:2] != ["corpus", "tokenizer"] or len(set(map(len, rows))) > 1):
        raise ValueError(f"{file} holds something other than a leaderboard, and would be overwritten; choose another")
    return {(row[0], row[1]): dict(zip(rows[0][2:], row[2:], strict=True)) for row in rows[2:]}


def _cells(table: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    named = ["lost_share", *([metrics] if isinstance(metrics, str) else metrics)]
    return table[[require_known("metric", name, table.columns.tolist()) for name in dict.fromkeys(named)]].apply(
        _numbers
    )


def _numbers(column: pd.Series) -> pd.Series:
    """A small loss must not be rounded to none."""
    if (column.dropna() % 1 == 0).all():
        return column.map("{:,.0f}".format, na_action="ignore").astype(object).fillna(_UNDEFINED)
    shown = column.map(lambda value: f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}", na_action="ignore")
    return shown.fillna(_UNDEFINED)


def _label(name: object) -> str:
    return ", ".join(map(str, name)) if isinstance(name, tuple) else str(name)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&|$~\n\r]", lambda sign: f"&#{ord(sign[0])};", text.strip())
