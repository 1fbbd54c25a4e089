"""One pass of a tokenizer over a corpus, a part at a time, so that memory does not grow with the text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tokstudy.core.arrays import Tally, batch_slices, bounds_of
from tokstudy.metrics.loss import lost_bytes
from tokstudy.text.characters import Characters, utf8_lengths
from tokstudy.text.corpus import Corpus
from tokstudy.text.units import Units, spaced_words, whole_texts
from tokstudy.tokenizers.encoding import encode_distinct, tokens_by_text
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

PART_BYTES = 32_000_000
DISTINCT_BYTES = 16_000_000
"""Parts shrink until their distinct words take less than this, as they must in text without spaces."""
PARTS_KEPT_BYTES = 100_000_000
TOKENS_AT_ONCE = 2_000_000
ID_BITS = 21


@dataclass(frozen=True)
class Part:
    corpus: Corpus
    words: Units

    def units_for(self, tokenizer: Tokenizer) -> Units:
        return self.words if tokenizer.splits_at_spaces else whole_texts(self.corpus)


class CorpusCounts:
    """What is counted once for all tokenizers."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._kept = list(self._new_parts()) if corpus.n_bytes <= PARTS_KEPT_BYTES else []
        self.n_words = self.n_non_space_bytes = 0
        for strings, counts in self.words():
            characters = Characters.of(strings)
            is_blank = characters.is_blank()
            weights = characters.each(counts) * ~is_blank
            self.n_words += int(weights[:-1][is_blank[1:]].sum())
            self.n_non_space_bytes += int(weights @ utf8_lengths(characters.codes))

    @cached_property
    def text_characters(self) -> np.ndarray:
        return pc.utf8_length(self.corpus.array).to_numpy()

    def parts(self) -> Iterator[Part]:
        return iter(self._kept) if self._kept else self._new_parts()

    def words(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """Words with the space before them, and their counts. A word may come in several batches."""
        for part in self.parts():
            yield from part.words.batches()

    def _new_parts(self) -> Iterator[Part]:
        bounds, start, size = bounds_of(self.corpus.text_bytes), 0, PART_BYTES
        while start < len(self.corpus):
            texts = self.corpus[start : int(np.searchsorted(bounds, bounds[start] + size))]
            words = spaced_words(texts)
            if words.distinct.nbytes > DISTINCT_BYTES and len(texts) > 1 and size > DISTINCT_BYTES // 2:
                size //= 2
            else:
                yield Part(texts, words)
                start += len(texts)


@dataclass(frozen=True)
class TokenCounts:
    by_id: np.ndarray
    by_text: np.ndarray
    ngrams: dict[int, Tally]
    """By order, the counts of adjacent tokens, as keys of `ID_BITS` a token. None spans two texts."""
    n_lost_bytes: int


def count_tokens(tokenizer: Tokenizer, corpus: CorpusCounts, orders: tuple[int, ...] = ()) -> TokenCounts:
    if tokenizer.vocab_size > 2**ID_BITS:
        raise ValueError(f"{tokenizer.name} has {tokenizer.vocab_size:,} entries, over the limit of {2**ID_BITS:,}")
    by_id, by_text, n_lost_bytes = np.zeros(tokenizer.vocab_size, np.int64), [], 0
    ngrams = {order: Tally() for order in orders}
    for part in corpus.parts():
        units = part.units_for(tokenizer)
        tokens = encode_distinct(tokenizer, units.distinct)
        lengths = np.diff(tokens.bounds)
        np.add.at(by_id, tokens.ids, np.repeat(units.counts, lengths))
        n_lost_bytes += int(lost_bytes(tokenizer, units.distinct, tokens) @ units.counts)
        by_text.append(units.totals(lengths))
        for texts in batch_slices(bounds_of(by_text[-1]), TOKENS_AT_ONCE) if orders else ():
            running = tokens.joined(units.sequence, units.bounds[texts.start : texts.stop + 1])
            for order, tally in ngrams.items():
                tally.add(_ngram_keys(running, order))
    return TokenCounts(by_id, np.concatenate(by_text), ngrams, n_lost_bytes)


def tokens_by_document(tokenizer: Tokenizer, corpus: Corpus, words: Units) -> np.ndarray:
    """In the order of the documents' names. `words` are the corpus's `spaced_words`, which tokenizers can share."""
    return pd.Series(tokens_by_text(tokenizer, words)).groupby(np.array(corpus.documents)).sum().to_numpy()


def _ngram_keys(tokens: Tokens, order: int) -> np.ndarray:
    n_keys = max(0, len(tokens.ids) - order + 1)
    continues = np.ones(len(tokens.ids) + 1, bool)
    continues[tokens.bounds] = False
    keys, within_text = tokens.ids[:n_keys].astype(np.int64), np.ones(n_keys, bool)
    for offset in range(1, order):
        keys <<= ID_BITS
        keys |= tokens.ids[offset : offset + n_keys]
        within_text &= continues[offset : offset + n_keys]
    return keys[within_text]
