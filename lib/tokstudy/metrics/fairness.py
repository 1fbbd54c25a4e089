"""What the same content costs in different languages."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tokstudy.metrics.counting import CorpusCounts, count_tokens
from tokstudy.metrics.distribution import ratio
from tokstudy.text.characters import Characters, main_scripts
from tokstudy.text.reading import CorpusSource, read_corpus
from tokstudy.tokenizers.loading import load_named
from tokstudy.tokenizers.protocol import Tokenizer

ParallelSource = Mapping[str, CorpusSource] | Sequence[CorpusSource]
COST_COLUMNS = ["tokens_per_line", "tokens_per_byte", "vocabulary_utilization", "lost_share"]
_SCRIPT_SAMPLE_BYTES = 1_000_000


def read_parallel(parallel: ParallelSource) -> dict[str, CorpusCounts]:
    if isinstance(parallel, str) or not isinstance(parallel, Mapping | Sequence):
        raise TypeError("parallel must be a dict from languages to their texts, or a list of those texts")
    named = parallel if isinstance(parallel, Mapping) else {str(n): text for n, text in enumerate(parallel, 1)}
    corpora = {language: read_corpus(source) for language, source in named.items()}
    n_lines = {language: len(corpus) for language, corpus in corpora.items()}
    if len(set(n_lines.values())) > 1:
        raise ValueError(f"parallel texts need the same number of non-empty lines, but these have {n_lines}")
    return {language: CorpusCounts(corpus) for language, corpus in corpora.items()}


def compare_languages(tokenizers: Mapping[str, Any], parallel: ParallelSource) -> pd.DataFrame:
    """A row for each tokenizer and language, with the language's main script and what it costs."""
    translations = read_parallel(parallel)
    costs = {name: language_costs(tokenizer, translations) for name, tokenizer in load_named(tokenizers).items()}
    table = pd.concat(costs, names=["tokenizer", "language"]).reset_index()
    table.insert(2, "script", table["language"].map({k: main_script(text.corpus) for k, text in translations.items()}))
    return table


def main_script(corpus: CorpusSource) -> str:
    codes = Characters.of(list(read_corpus(corpus).sample(_SCRIPT_SAMPLE_BYTES))).codes
    return [*main_scripts(np.bincount(codes)), "NONE"][0]


def language_costs(tokenizer: Tokenizer, translations: Mapping[str, CorpusCounts]) -> pd.DataFrame:
    rows = []
    for text in translations.values():
        counts = count_tokens(tokenizer, text)
        n_tokens, lost_share = counts.by_text.sum(), counts.n_lost_bytes / text.n_non_space_bytes
        rows.append((counts.by_text.mean(), n_tokens / text.corpus.n_bytes, (counts.by_id > 0).mean(), lost_share))
    return pd.DataFrame(rows, index=list(translations), columns=COST_COLUMNS, dtype=float)


def fairness_metrics(costs: pd.DataFrame) -> dict[str, float]:
    used = costs["vocabulary_utilization"]
    return {
        "tokenizer_fairness_gini": gini(costs["tokens_per_line"].to_numpy()),
        "gini_per_byte": gini(costs["tokens_per_byte"].to_numpy()),
        "utilization_spread": ratio(used.std(), used.mean()),
        "parallel_lost_share": costs["lost_share"].mean(),
    }


def gini(costs: np.ndarray) -> float:
    """0 when all costs are equal. Undefined, not 0, for fewer than two."""
    if len(costs) < 2:
        return math.nan
    return ratio(np.abs(np.subtract.outer(costs, costs)).sum(), 2 * len(costs) * costs.sum())


def lorenz_curve(costs: Sequence[float] | pd.Series) -> pd.Series:
    """The share of all cost that falls on the cheapest share of the languages, from (0, 0) to (1, 1)."""
    totals = np.append(0, np.sort(costs).cumsum())
    return pd.Series(totals / totals[-1], pd.Index(np.linspace(0, 1, len(totals)), name="share_of_languages"))
