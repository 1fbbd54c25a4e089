"""One pass of a tokenizer over a corpus, giving the counts from which every corpus metric follows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokstudy.metrics.loss import lost_bytes
from tokstudy.text.corpus import Corpus
from tokstudy.text.units import Units, batch_slices, spaced_words, whole_texts
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

UNITS_AT_ONCE = 2_000_000


class CorpusCounts:
    """What is counted once for all tokenizers."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.words = spaced_words(corpus)
        distinct, counts = self.words.distinct, self.words.counts
        self.n_texts = len(corpus)
        self.n_bytes = int(pc.binary_length(distinct).to_numpy() @ counts)
        self.n_characters = int(pc.utf8_length(distinct).to_numpy() @ counts)
        split = [unit.split() for unit in self.words.strings]
        self.n_words = int(np.array([len(words) for words in split]) @ counts)
        self.n_non_space_bytes = int(np.array([len("".join(words).encode()) for words in split]) @ counts)

    @cached_property
    def texts(self) -> Units:
        return whole_texts(self.corpus)


@dataclass(frozen=True)
class TokenCounts:
    by_id: np.ndarray
    by_pair: np.ndarray
    """The counts of the distinct adjacent pairs; no pair spans two texts."""
    n_lost_bytes: int


def count_tokens(tokenizer: Tokenizer, corpus: CorpusCounts) -> TokenCounts:
    units = corpus.words if tokenizer.splits_at_spaces else corpus.texts
    tokens = tokenizer.encode(units.strings)
    by_id = np.zeros(tokenizer.vocab_size, np.int64)
    np.add.at(by_id, tokens.ids, np.repeat(units.counts, np.diff(tokens.bounds)))
    n_lost_bytes = int(lost_bytes(tokenizer, units, tokens) @ units.counts)
    return TokenCounts(by_id, _pair_counts(tokens, units), n_lost_bytes)


def _pair_counts(tokens: Tokens, units: Units) -> np.ndarray:
    batches = []
    for texts in batch_slices(units.bounds, UNITS_AT_ONCE):
        joined = tokens.joined(units.sequence, units.bounds[texts.start : texts.stop + 1])
        continues = np.ones(len(joined.ids) + 1, bool)
        continues[joined.bounds] = False
        pairs = (joined.ids[:-1].astype(np.int64) << 32 | joined.ids[1:])[continues[1:-1]]
        distinct, counts = np.unique(pairs, return_counts=True)
        batches.append(pa.table({"pair": distinct, "count": counts}))
    totals = pa.concat_tables(batches).group_by("pair", use_threads=False).aggregate([("count", "sum")])
    return np.sort(totals["count_sum"].to_numpy())  # sorted, so that sums over them never depend on batching
