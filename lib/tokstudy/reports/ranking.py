"""Ranking tokenizers by a metric, so that losing text never pays."""

import re

import pandas as pd

from tokstudy.core.names import require_known

_HIGHER = r"compression_.*|avg_chars_per_token|renyi_.*|vocabulary_utilization|m[ai]cro_.*|morphscore_.*|.*_f1"
_HIGHER += r"|corr_chunkability_accuracy|ast_alignment.*|operator_isolation|compound_.*|exact_match_rate|.*_fidelity"
_LOWER = r".*lost_share|unk_rate|n_tokens|encoding_length|fertility|.*gini.*|corr_chunkability_rt_.*|mean_cer"
_LOWER += r"|digit_split_entropy|identifier_fragmentation|tokens_per_.*|utf8_(boundary_crossing|char_split)|.*_spread"
_ON_PARALLEL_TEXT = ("tokenizer_fairness_gini", "gini_per_byte", "utilization_spread")


def is_higher_better(metric: str) -> bool | None:
    """By the metric's own intent, which need not be what makes a good model. None if it has no such side."""
    if re.fullmatch(f"{_HIGHER}|utf8_completeness", metric):
        return True
    return False if re.fullmatch(_LOWER, metric) else None


def rank(table: pd.DataFrame, metric: str, higher_is_better: bool | None = None) -> pd.DataFrame:
    """A table from `measure`, best first, with a column `rank`.

    Tokenizers that keep all the text come first, in the metric's order. The others follow by how much they
    lose, whatever the metric says. Ties share a rank, and an undefined value has none.
    """
    require_known("metric", metric, table.columns.tolist())
    higher = is_higher_better(metric) if higher_is_better is None else higher_is_better
    if higher is None:
        raise ValueError(f"{metric} has no better side by definition; pass higher_is_better=True or False")
    losses = ["lost_share", "parallel_lost_share"] if metric in _ON_PARALLEL_TEXT else ["lost_share"]
    if missing := [column for column in losses if column not in table]:
        raise ValueError(f"ranking by {metric} needs the column {missing[0]}, as `measure` gives it")
    keys = pd.DataFrame({"loss": table[losses].sum(axis=1), "value": -table[metric] if higher else table[metric]})
    places = keys.groupby(["loss", "value"]).ngroup().rank(method="min").astype("Int64")
    return table.assign(rank=places).sort_values(["rank", "lost_share"], kind="stable")
