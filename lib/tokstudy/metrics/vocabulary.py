"""Metrics of a vocabulary alone, with no text."""

import math
from itertools import chain

from tokstudy.metrics.distribution import ratio
from tokstudy.tokenizers.protocol import Tokenizer


def vocabulary_metrics(tokenizer: Tokenizer) -> dict[str, float]:
    n_ordinary = tokenizer.vocab_size - len(tokenizer.special_ids)
    n_leading_space = [surface[:1] for surface in tokenizer.surfaces].count(b" ")
    n_in_merges = len(set(chain.from_iterable(tokenizer.merges))) if tokenizer.merges else math.nan
    return {
        "leading_space_tokens_count": n_leading_space,
        "leading_space_tokens_share": ratio(n_leading_space, n_ordinary),
        "used_in_merges": n_in_merges,
        "final_tokens_count": n_ordinary - n_in_merges,
    }
