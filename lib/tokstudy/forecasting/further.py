"""Signals that were thought of after the forecast was committed. `forecast` does not read them."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tokstudy.forecasting.signals import counted_bits, sample_for, sample_tokens
from tokstudy.metrics.distribution import entropy
from tokstudy.text.corpus import Corpus
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

FURTHER_SIGNALS = ["trigram_bits", "log_tokens", "log_size", "cut_entropy", "unsettled_share"]
N_SNIPPETS, SNIPPET_CHARACTERS = 2000, 40


def further_signals(tokenizers: Mapping[str, Tokenizer], corpus: Corpus, reference: Tokenizer) -> pd.DataFrame:
    """For lossless tokenizers: each signal less the reference's, on the forecast's own sample."""
    rows: dict[str, np.ndarray] = {}
    for n_tokens in sorted(set(map(sample_tokens, tokenizers.values()))):
        sample, _ = sample_for(corpus, reference, n_tokens)
        base = _measured(reference, sample)
        rows |= {name: _measured(t, sample) - base for name, t in tokenizers.items() if sample_tokens(t) == n_tokens}
    return pd.DataFrame([rows[name] for name in tokenizers], pd.Index(tokenizers, name="tokenizer"), FURTHER_SIGNALS)


def _measured(tokenizer: Tokenizer, sample: Corpus) -> np.ndarray:
    tokens = encode_corpus(tokenizer, sample)
    counts = counted_bits(tokenizer, tokens, order=3).sum(), len(tokens.ids), tokenizer.vocab_size
    return np.array([*map(math.log, counts), cut_entropy(tokenizer, tokens), unsettled_share(tokenizer, sample)])


def cut_entropy(tokenizer: Tokenizer, tokens: Tokens) -> float:
    """The bits needed to say whether a cut falls at a place, given the four bytes before it and the two after."""
    surfaces = np.array(tokenizer.surfaces, object)[tokens.ids].tolist()
    text = np.frombuffer(b"".join(surfaces), np.uint8).astype(np.int64)
    is_cut = np.zeros(len(text) + 1, np.int64)
    is_cut[np.cumsum(list(map(len, surfaces)))] = 1
    around = np.lib.stride_tricks.sliding_window_view(text, 6) @ 256 ** np.arange(6)
    joint, alone = (np.bincount(pd.factorize(keys)[0]) for keys in (2 * around + is_cut[4:-2], around))
    return entropy(joint) - entropy(alone)


def unsettled_share(tokenizer: Tokenizer, sample: Corpus) -> float:
    """How often a text that is broken off gets other tokens, before its last, than it has when it goes on."""
    snippets = [text[:SNIPPET_CHARACTERS] for text in sample[:N_SNIPPETS]]
    ends = np.random.default_rng(0).integers(1, np.array(list(map(len, snippets))) + 1)
    broken = tokenizer.encode([text[:end] for text, end in zip(snippets, ends, strict=True)]).rows()
    pairs = zip(broken, tokenizer.encode(snippets).rows(), strict=True)
    return float(np.mean([short[:-1] != whole[: len(short) - 1] for short, whole in pairs]))
