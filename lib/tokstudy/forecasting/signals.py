"""What the forecast reads: three numbers, counted on a small sample of text."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tokstudy.core.arrays import bounds_of
from tokstudy.metrics.distribution import entropy
from tokstudy.models.ngram import ngram_bits
from tokstudy.models.stream import Stream
from tokstudy.models.tokenizing import is_kept
from tokstudy.text.corpus import Corpus
from tokstudy.text.preparation import deduplicate
from tokstudy.text.sampling import read_sample
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

SIGNALS = ["bigram_bits", "evenness", "rare_share"]
SAMPLE_TOKENS = 60_000
"""In the reference tokenizer's tokens, so that the sample says about as much in any script."""
LARGE_SIZE = 12_000
LARGE_SAMPLE_TOKENS = 16 * SAMPLE_TOKENS
"""A larger vocabulary than `LARGE_SIZE` would leave most entries unseen in the usual sample."""
MIN_SAMPLE_TOKENS = SAMPLE_TOKENS // 3
RARE_COUNT = 3
N_FOLDS, N_BLOCKS = 4, 40
MAX_CHANGED_SHARE = 0.1
_MAX_BYTES_A_TOKEN = 16


def signals(tokenizers: Mapping[str, Tokenizer], corpus: Corpus, reference: Tokenizer) -> pd.DataFrame:
    """For each tokenizer: each signal less the reference's on the same sample, its size, and the `sample_share`.

    `bigram_bits` is the log of the bits that a Kneser-Ney bigram needs for text that it has not counted; `evenness`
    is the tokens' Rényi entropy of order 2, in nats; `rare_share` is the share of tokens whose entry is used at
    most three times. A text that a tokenizer changes costs it at least what it costs the reference. If a tenth of
    the sample is changed, the signals are undefined. `sample_share` is below 1 if the corpus could not fill the sample.
    """
    wanted, rows = {name: sample_tokens(tokenizer) for name, tokenizer in tokenizers.items()}, {}
    for n_tokens in sorted(set(wanted.values())):
        sample, share = sample_for(corpus, reference, n_tokens)
        # In a short sample every entry is rarer.
        rare_count = RARE_COUNT * min(1, share * n_tokens / SAMPLE_TOKENS)
        base, base_bits = _measured(reference, sample, rare_count, np.zeros(len(sample)))
        for name in (name for name in tokenizers if wanted[name] == n_tokens):
            values, _ = _measured(tokenizers[name], sample, rare_count, base_bits)
            rows[name] = [*(values - base), tokenizers[name].vocab_size, share]
    names = pd.Index(tokenizers, name="tokenizer")
    return pd.DataFrame([rows[name] for name in names], names, [*SIGNALS, "vocab_size", "sample_share"])


def bytes_a_token(reference: Tokenizer, corpus: Corpus) -> float:
    probe = corpus.sample(100_000)
    return probe.n_bytes / len(encode_corpus(reference, probe).ids)


def sample_tokens(tokenizer: Tokenizer) -> int:
    return LARGE_SAMPLE_TOKENS if tokenizer.vocab_size > LARGE_SIZE else SAMPLE_TOKENS


def sample_for(corpus: Corpus, reference: Tokenizer, n_tokens: int) -> tuple[Corpus, float]:
    """About this many of the reference's tokens, and the share of them that the corpus could give."""
    ample = n_tokens * _MAX_BYTES_A_TOKEN
    pieces = deduplicate(read_sample(corpus.sample(4 * ample), 2 * ample).corpus)
    token_bytes = bytes_a_token(reference, pieces)
    if pieces.n_bytes < MIN_SAMPLE_TOKENS * token_bytes:
        raise ValueError(
            f"the text has {pieces.n_bytes / 1e3:,.0f} kB without its repeated lines, which is too little for a "
            f"forecast; that needs about {MIN_SAMPLE_TOKENS * token_bytes / 1e3:,.0f} kB of it"
        )
    return pieces.sample(round(n_tokens * token_bytes)), min(1, pieces.n_bytes / (n_tokens * token_bytes))


def _measured(
    tokenizer: Tokenizer, sample: Corpus, rare_count: float, floor: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The signals, and the bigram's bits for each text."""
    tokens = encode_corpus(tokenizer, sample)
    bits, changed = counted_bits(tokenizer, tokens, order=2), ~is_kept(tokenizer, sample, tokens)
    counts = np.append(np.bincount(tokens.ids), len(sample))  # each text has a start token
    bits[changed] = np.maximum(bits, floor)[changed]
    if sample.text_bytes[changed].sum() > MAX_CHANGED_SHARE * sample.n_bytes:
        return np.full(len(SIGNALS), np.nan), bits
    rare_share = counts @ (1 + rare_count - counts).clip(0, 1) / counts.sum()
    return np.array([math.log(bits.sum()), entropy(counts, 2) * math.log(2), rare_share]), bits


def counted_bits(tokenizer: Tokenizer, tokens: Tokens, order: int) -> np.ndarray:
    """For each text, the bits of an n-gram that has counted the other folds."""
    # Any tokenizer will do, so the start token is one of our own.
    ids = np.insert(tokens.ids, tokens.bounds[:-1], tokenizer.vocab_size)
    lengths = np.diff(tokens.bounds) + 1

    def part(texts: np.ndarray) -> Stream:
        return Stream(ids[np.repeat(texts, lengths)], np.ones(tokenizer.vocab_size + 1), bounds_of(lengths[texts]))

    # Neighbouring texts share a document, so the folds are made of blocks.
    folds, bits = np.arange(len(tokens)) * min(N_BLOCKS, len(tokens)) // len(tokens) % N_FOLDS, np.zeros(len(tokens))
    for fold in range(N_FOLDS):
        bits[folds == fold] = ngram_bits(part(folds != fold), part(folds == fold), order)
    return bits
