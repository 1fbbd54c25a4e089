"""Chunkability (Beinborn and Pinter 2023): are the words that a tokenizer cuts up those that people read slowly?"""

import math
import os
import re
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from tokstudy.metrics.distribution import mean, pearson
from tokstudy.metrics.words import word_pieces
from tokstudy.text.opening import read_table
from tokstudy.tokenizers.protocol import Tokenizer

LexicalDecisionSource: TypeAlias = str | os.PathLike[str] | pd.DataFrame

# Our names, the English Lexicon Project's, and NoRaRe's, where L1 marks native speakers.
MEASURES = {
    "rt_mean": r"rt_mean|i_mean_rt|[a-z]+_rt_(l1_)?mean",
    "rt_z": r"rt_z|i_zscore|[a-z]+_rt_(l1_)?zscore",
    "accuracy": r"accuracy|i_mean_accuracy|[a-z]+_accuracy_(l1_)?percentage",
}
_MISSING = ["", "#", "-", "na", "n/a", "#n/a", "nan", "null", "none"]
_WITH_THOUSANDS = r"-?\d{1,3}(?:,\d{3})+\.\d*"
_DECIMAL_COMMA = r"-?(?:\d+,(?:\d{1,2}|\d{4,})|(?:0|\d{4,}),\d+)"


def read_lexical_decision(source: LexicalDecisionSource) -> pd.DataFrame:
    """The measures that the list has, by distinct word. Rows with a gap go; repeated rows are averaged."""
    if isinstance(source, pd.DataFrame):
        origin, table = "the lexical-decision table", source.astype("string").fillna("").rename(columns=str.lower)
    else:
        origin, table = str(source), read_table(Path(source).expanduser())
    found = {name: column for name, names in MEASURES.items() for column in table if re.fullmatch(names, column)}
    languages = [column.partition("_")[0] for column in found.values() if column not in MEASURES]
    word = next((name for name in ("word", *languages) if name in table), None)
    if not found or not word:
        raise ValueError(
            f"{origin} needs the column word and some of {', '.join(MEASURES)}, but has {', '.join(table)}"
        )
    numbers = pd.DataFrame({name: _numbers(table[column], origin) for name, column in found.items()})
    complete = numbers.set_axis(table[word].tolist()).dropna(axis=1, how="all").dropna().drop(index="", errors="ignore")
    if complete.empty:
        raise ValueError(f"{origin} has no row with a word and all its measures")
    return complete.groupby(level=0, sort=False).mean()


def _numbers(cells: pd.Series, origin: str) -> pd.Series:
    plain = cells.mask(cells.str.fullmatch(_WITH_THOUSANDS), cells.str.replace(",", ""))
    # A comma is a decimal one if the column has no point, and some number could not be in thousands.
    if not cells.str.contains(".", regex=False).any() and cells.str.fullmatch(_DECIMAL_COMMA).any():
        plain = cells.str.replace(",", ".")
    numbers = pd.to_numeric(plain, errors="coerce").astype(float)
    if len(unread := cells[~np.isfinite(numbers) & ~cells.str.lower().isin(_MISSING)]):
        raise ValueError(f"{origin}: {unread.iloc[0]!r} under {cells.name} is no number with a decimal point")
    return numbers


def chunk_metrics(tokenizer: Tokenizer, responses: pd.DataFrame) -> dict[str, float]:
    n_pieces = np.array([len(pieces) for pieces in word_pieces(tokenizer, responses.index.tolist())], int)
    kept, n_pieces = responses[n_pieces > 0], n_pieces[n_pieces > 0]
    return {
        **correlations("corr_chunkability", n_pieces, kept),
        **correlations("corr_never_split", np.ones(len(kept)), kept),
        "chunk_unsplit_share": mean(n_pieces == 1),
        "chunk_words": len(kept) if len(responses) else math.nan,
        "chunk_skipped": len(responses) - len(kept) if len(responses) else math.nan,
    }


def correlations(prefix: str, n_pieces: np.ndarray, responses: pd.DataFrame) -> dict[str, float]:
    chunkability = 1 - n_pieces / np.array([len(word) for word in responses.index])
    measures = responses.reindex(columns=list(MEASURES))
    return {f"{prefix}_{name}": pearson(chunkability, measures[name].to_numpy(float)) for name in MEASURES}
