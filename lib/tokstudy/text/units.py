"""Texts as sequences of distinct units, so that work on a unit is done once however often it occurs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from tokstudy.core.arrays import batch_slices, bounds_of
from tokstudy.text.characters import WHITE_SPACE
from tokstudy.text.corpus import as_array

BATCH_BYTES = 1_000_000


@dataclass(frozen=True)
class Units:
    """Text i is `distinct[u]` joined over u in `sequence[bounds[i]:bounds[i + 1]]`."""

    distinct: pa.LargeStringArray
    sequence: np.ndarray
    bounds: np.ndarray

    @cached_property
    def counts(self) -> np.ndarray:
        counts = np.zeros(len(self.distinct), np.int64)
        np.add.at(counts, self.sequence, 1)  # unlike bincount, makes no 64-bit copy of the sequence
        return counts

    def totals(self, values: np.ndarray) -> np.ndarray:
        """For each text, the sum over its units of a value given by distinct unit."""
        return np.diff(np.append(0, np.cumsum(values[self.sequence]))[self.bounds])

    def relabelled(self, labels: pa.Array) -> "Units":
        """The same texts with a new string for each distinct unit; units that get the same one become one."""
        encoded = labels.dictionary_encode()
        return Units(encoded.dictionary, encoded.indices.to_numpy()[self.sequence], self.bounds)

    def texts(self) -> pa.LargeStringArray:
        listed = pa.LargeListArray.from_arrays(self.bounds, self.distinct.take(self.sequence))
        return pc.binary_join(listed, pa.scalar("", pa.large_string()))

    def batches(self) -> Iterator[tuple[list[str], np.ndarray]]:
        """The distinct units and their counts, a few at a time."""
        for batch in _batches(self.distinct):
            yield self.distinct[batch].to_pylist(), self.counts[batch]


def whole_texts(texts: Sequence[str] | pa.ChunkedArray) -> Units:
    """Each text is one unit."""
    encoded = as_array(texts).combine_chunks().dictionary_encode()
    return Units(encoded.dictionary, encoded.indices.to_numpy(), np.arange(len(texts) + 1))


def spaced_words(texts: Sequence[str] | pa.ChunkedArray) -> Units:
    """Units are words with the white space before them: a cut precedes each space that follows a word."""
    array = as_array(texts)
    batches = [_cut_at_spaces(chunk[batch]) for chunk in array.chunks for batch in _batches(chunk)]
    if not any(len(words) for words, _ in batches):
        return whole_texts(array)
    encoded = pa.chunked_array([words for words, _ in batches]).dictionary_encode()
    return Units(
        distinct=encoded.chunks[-1].dictionary,
        sequence=np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks]),
        bounds=bounds_of(np.concatenate([n_words for _, n_words in batches])),
    )


def word_counts(texts: Sequence[str]) -> Counter[str]:
    """The runs of letters, in lower case."""
    counts: Counter[str] = Counter()
    for units, unit_counts in spaced_words(texts).batches():
        for unit, count in zip(units, unit_counts.tolist(), strict=True):
            for word in regex.findall(r"[\p{L}\p{M}]+", unit.lower()):
                counts[word] += count
    return counts


def _batches(strings: pa.LargeStringArray) -> Iterator[slice]:
    return batch_slices(bounds_of(pc.binary_length(strings).to_numpy()), BATCH_BYTES)


def _cut_at_spaces(texts: pa.LargeStringArray) -> tuple[pa.LargeStringArray, np.ndarray]:
    _, offset_buffer, data_buffer = texts.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(texts) + 1, 8 * texts.offset)
    data, text_bounds = np.frombuffer(data_buffer, np.uint8)[offsets[0] : offsets[-1]], offsets - offsets[0]
    spaces = np.flatnonzero(data == ord(" "))
    is_cut = np.zeros(len(data) + 1, bool)
    is_cut[spaces[~_follows_white_space(data, spaces)]] = True
    is_cut[text_bounds] = True
    cuts = np.flatnonzero(is_cut)
    words = pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts + offsets[0]), data_buffer)
    return words, np.diff(np.searchsorted(cuts, text_bounds))


def _follows_white_space(data: np.ndarray, positions: np.ndarray) -> np.ndarray:
    spaces = [space.encode() for space in WHITE_SPACE]
    tail = np.zeros(len(positions), np.int32)
    found = np.zeros(len(positions), bool)
    for n_bytes in (1, 2, 3):
        tail |= data.take(positions - n_bytes, mode="clip").astype(np.int32) << 8 * (n_bytes - 1)
        found |= np.isin(tail, [int.from_bytes(space) for space in spaces if len(space) == n_bytes])
    return found
