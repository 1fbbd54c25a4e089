"""`measure`: every metric, for several tokenizers on one corpus. docs/metrics.md defines the columns."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tokstudy.metrics.counting import CorpusCounts, count_tokens
from tokstudy.metrics.distribution import RENYI_ORDERS, ZIPF_HEAD_RANKS, entropy, gini, ratio, zipf_fit
from tokstudy.metrics.vocabulary import vocabulary_metrics
from tokstudy.text.corpus import Corpus
from tokstudy.text.reading import CorpusSource, read_corpus
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokenizer


def measure(
    tokenizers: Mapping[str, Tokenizer],
    corpus: CorpusSource,
    *,
    parallel: Mapping[str, CorpusSource] | None = None,
) -> pd.DataFrame:
    """A row for each named tokenizer and a column for each metric; an undefined value is NaN.

    `parallel` maps languages to translations of the same lines, for `tokenizer_fairness_gini`.
    """
    if not isinstance(tokenizers, Mapping) or not tokenizers:
        raise TypeError("tokenizers must be a dict from names to tokenizers, such as {'gpt2': gpt2}")
    for name, tokenizer in tokenizers.items():
        if not isinstance(tokenizer, Tokenizer):
            raise TypeError(f"{name!r} is a {type(tokenizer).__name__}; get a tokenizer from `load_tokenizer`")
    translations = _translations(parallel or {})
    counted = CorpusCounts(read_corpus(corpus))
    rows = [_row(tokenizer, counted, translations) for tokenizer in tokenizers.values()]
    return pd.DataFrame(rows, index=pd.Index(tokenizers, name="tokenizer"))


def _translations(parallel: Mapping[str, CorpusSource]) -> list[Corpus]:
    corpora = {language: read_corpus(source) for language, source in parallel.items()}
    n_lines = {language: len(corpus) for language, corpus in corpora.items()}
    if len(set(n_lines.values())) > 1:
        raise ValueError(f"parallel texts need the same number of non-empty lines, but these have {n_lines}")
    return list(corpora.values())


def _row(tokenizer: Tokenizer, corpus: CorpusCounts, translations: list[Corpus]) -> dict[str, float]:
    counts = count_tokens(tokenizer, corpus)
    ranked = np.sort(counts.by_id[counts.by_id > 0])[::-1]
    n_tokens, n_types, size = int(ranked.sum()), len(ranked), tokenizer.vocab_size
    n_unknown = 0 if tokenizer.unknown_id is None else counts.by_id[tokenizer.unknown_id]
    tokens_per_line = [len(encode_corpus(tokenizer, lines).ids) / len(lines) for lines in translations]
    return {
        "vocab_size": size,
        "lost_share": counts.n_lost_bytes / corpus.n_non_space_bytes,
        "unk_rate": ratio(n_unknown, n_tokens),
        "n_tokens": n_tokens,
        "n_types": n_types,
        "encoding_length": n_tokens / corpus.n_texts,
        "fertility": n_tokens / corpus.n_words,
        "compression_ratio_global_mean": ratio(corpus.n_bytes, n_tokens),
        "avg_chars_per_token": ratio(corpus.n_characters, n_tokens),
        "unigram_entropy": entropy(ranked),
        "bigrams_entropy": entropy(counts.by_pair),
        **{
            f"renyi_efficiency_a_{name}": ratio(entropy(ranked, order), math.log2(size))
            for name, order in RENYI_ORDERS.items()
        },
        "average_token_rank": ratio(np.arange(1, n_types + 1) @ ranked, n_tokens),
        "vocabulary_utilization": n_types / size,
        "type_token_ratio": ratio(n_types, n_tokens),
        "tokenizer_fairness_gini": gini(np.array(tokens_per_line)),
        **zipf_fit(ranked),
        **{f"{name}_head": value for name, value in zipf_fit(ranked[:ZIPF_HEAD_RANKS]).items()},
        **vocabulary_metrics(tokenizer),
    }
