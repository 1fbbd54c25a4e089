"""The metrics that follow from a tokenizer's counts on a corpus: length, entropy, use and Zipf's law."""

import math

import numpy as np

from tokstudy.metrics.counting import CorpusCounts, TokenCounts
from tokstudy.metrics.distribution import RENYI_ORDERS, ZIPF_HEAD_RANKS, entropy, ratio, zipf_fit
from tokstudy.tokenizers.protocol import Tokenizer


def usage_metrics(tokenizer: Tokenizer, corpus: CorpusCounts, counts: TokenCounts) -> dict[str, float]:
    ranked = np.sort(counts.by_id[counts.by_id > 0])[::-1]
    n_tokens, n_types, size = int(ranked.sum()), len(ranked), tokenizer.vocab_size
    return {
        "unk_rate": ratio(0 if tokenizer.unknown_id is None else counts.by_id[tokenizer.unknown_id], n_tokens),
        "n_tokens": n_tokens,
        "n_types": n_types,
        "encoding_length": n_tokens / len(corpus.corpus),
        "fertility": n_tokens / corpus.n_words,
        "compression_ratio_global_mean": ratio(corpus.corpus.n_bytes, n_tokens),
        "avg_chars_per_token": ratio(corpus.text_characters.sum(), n_tokens),
        "unigram_entropy": entropy(ranked),
        "bigrams_entropy": entropy(counts.ngrams[2].counts),
        **{
            f"renyi_efficiency_a_{name}": ratio(entropy(ranked, order), math.log2(size))
            for name, order in RENYI_ORDERS.items()
        },
        "average_token_rank": ratio(np.arange(1, n_types + 1) @ ranked, n_tokens),
        "vocabulary_utilization": n_types / size,
        "type_token_ratio": ratio(n_types, n_tokens),
        **zipf_fit(ranked),
        **{f"{name}_head": value for name, value in zipf_fit(ranked[:ZIPF_HEAD_RANKS]).items()},
    }
