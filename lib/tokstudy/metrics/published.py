"""`definitions="published"`: the columns in which the code of Lopardo et al. differs from the definitions.

It is our own metrics on a view of the tokenizer as that code sees it, and a few other denominators.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any, cast

import numpy as np
import pandas as pd

from tokstudy.metrics.chunkability import correlations
from tokstudy.metrics.counting import CorpusCounts, count_tokens
from tokstudy.metrics.distribution import RENYI_ORDERS, entropy, mean
from tokstudy.metrics.fairness import gini, language_costs
from tokstudy.metrics.morphology import piece_scores
from tokstudy.metrics.usage import usage_metrics
from tokstudy.metrics.ustatistic import Contexts, aggregations
from tokstudy.metrics.vocabulary import count_affixes
from tokstudy.metrics.words import MIN_WORDS
from tokstudy.text.characters import Characters
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

MAX_TOKENS = 1024


class _Framed:
    """A tokenizer that adds its special tokens to every text, and cuts it off."""

    splits_at_spaces = False

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    def __getattr__(self, name: str) -> Any:
        return getattr(self._tokenizer, name)

    def encode(self, texts: Sequence[str]) -> Tokens:
        before, after = self._tokenizer.frame()
        room = MAX_TOKENS - len(before) - len(after)
        rows = iter(encode_corpus(self._tokenizer, texts).rows())
        return Tokens.collect(texts, lambda batch: [before + next(rows)[:room] + after for _ in batch])


def published_metrics(
    tokenizer: Tokenizer,
    corpus: CorpusCounts,
    gold: pd.DataFrame,
    responses: pd.DataFrame,
    translations: Mapping[str, CorpusCounts],
) -> dict[str, float]:
    framed, entries = cast(Tokenizer, _Framed(tokenizer)), tokenizer.entries()
    counts = count_tokens(framed, corpus, orders=(2,))
    n_tokens, has_tokens = counts.by_text, counts.by_text > 0
    n_marked = sum(entry.startswith(("Ġ", "▁", " ")) for entry in entries)
    n_affixes = count_affixes([entry.encode() for entry in entries])
    costs = language_costs(framed, translations)["tokens_per_line"].to_numpy()
    return {
        **usage_metrics(framed, corpus, counts),
        "fertility": mean(n_tokens / corpus.corpus.text_bytes),
        "compression_ratio_global_mean": mean(1 / n_tokens[has_tokens]),
        "avg_chars_per_token": mean(corpus.text_characters[has_tokens] / n_tokens[has_tokens]),
        **{f"renyi_efficiency_a_{name}": entropy(counts.by_id, order) for name, order in RENYI_ORDERS.items()},
        "tokenizer_fairness_gini": 0.0 if len(costs) == 1 else gini(costs),
        "leading_space_tokens_count": n_marked,
        "leading_space_tokens_share": n_marked / tokenizer.vocab_size,
        "used_in_merges": n_affixes,
        "final_tokens_count": tokenizer.vocab_size - n_affixes,
        **_u_metrics(entries, corpus, counts.by_id),
        **(_morph_metrics(tokenizer, gold) if len(gold) >= MIN_WORDS else {}),
        **(_chunk_metrics(framed, responses) if len(responses) else {}),
    }


def _u_metrics(entries: list[str], corpus: CorpusCounts, by_id: np.ndarray) -> dict[str, float]:
    """Entries are matched undecoded and in every script; the PMI term also covers those that never occur."""
    bare = [
        e.removeprefix("##").removeprefix("▁").removeprefix("Ġ").replace("Ċ", "").replace("</w>", "") for e in entries
    ]
    strings = Characters.of(bare, lowercase=True)
    contexts = Contexts(strings, corpus.words())
    terms, pmi = contexts.terms(), contexts.least_pmi(np.flatnonzero(strings.lengths >= 2))
    coverage = 1.0 if by_id[terms.index].any() else math.nan
    return aggregations(terms, by_id, min_scored=1) | {
        "u_coverage": coverage,
        "u_pmi_mean": mean(pmi[np.isfinite(pmi)]),
    }


def _morph_metrics(tokenizer: Tokenizer, gold: pd.DataFrame) -> dict[str, float]:
    """Bare words, each token decoded alone. The word's end is a cut, and an unsplit word gets full marks."""
    rows = []
    for item, ids in zip(gold.itertuples(), tokenizer.encode(gold["word"].tolist()).rows(), strict=True):
        if pieces := [tokenizer.decode([token]) for token in ids]:
            is_found = len(pieces) == 1 or len(item.first) in accumulate(map(len, pieces))
            rows.append((len(pieces), len({item.first, item.second} & set(pieces)), is_found, item.frequency))
    n_pieces, n_matched, found, weights = np.array(rows, float).reshape(-1, 4).T
    return piece_scores(n_pieces, n_matched) | {
        "morphscore_recall": mean(found, weights),
        "morphscore_precision": mean(found / n_pieces, weights),
        "morph_unsplit_share": mean(n_pieces == 1),
        "morph_items": len(rows),
        "morph_skipped": len(gold) - len(rows),
    }


def _chunk_metrics(framed: Tokenizer, responses: pd.DataFrame) -> dict[str, float]:
    n_tokens = np.diff(framed.encode(responses.index.tolist()).bounds)
    return correlations("corr_chunkability", n_tokens, responses) | {"chunk_words": len(responses), "chunk_skipped": 0}
