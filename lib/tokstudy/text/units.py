"""Texts as sequences of distinct units, so that work on a unit is done once however often it occurs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

BATCH_CHARACTERS = 4_000_000
_WHITE_SPACE = [chr(code).encode() for code in range(0x3001) if chr(code).isspace()]


@dataclass(frozen=True)
class Units:
    """Text i is `distinct[u]` joined over u in `sequence[bounds[i]:bounds[i + 1]]`."""

    distinct: pa.LargeStringArray
    sequence: np.ndarray
    bounds: np.ndarray

    @cached_property
    def strings(self) -> list[str]:
        return self.distinct.to_pylist()

    @cached_property
    def counts(self) -> np.ndarray:
        counts = np.zeros(len(self.distinct), np.int64)
        np.add.at(counts, self.sequence, 1)  # unlike bincount, makes no 64-bit copy of the sequence
        return counts


def whole_texts(texts: Sequence[str]) -> Units:
    """Each text is one unit."""
    bounds = np.arange(len(texts) + 1)
    return Units(pa.array(list(texts), pa.large_string()), bounds[:-1], bounds)


def spaced_words(texts: Sequence[str]) -> Units:
    """Units are words with the white space before them: a cut precedes each space that follows a word."""
    batches = [_cut_at_spaces(batch) for batch in in_batches(texts)]
    if not any(len(words) for words, _ in batches):
        return whole_texts(texts)
    encoded = pa.chunked_array([words for words, _ in batches]).dictionary_encode()
    return Units(
        distinct=encoded.chunks[-1].dictionary,
        sequence=np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks]),
        bounds=bounds_of(np.concatenate([n_words for _, n_words in batches])),
    )


def bounds_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each of some consecutive runs starts, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each pair, joined."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def batch_slices(bounds: np.ndarray, size: int) -> Iterator[slice]:
    """Group consecutive runs into batches of about `size`; no run is cut."""
    n_runs, start = len(bounds) - 1, 0
    while start < n_runs:
        stop = min(int(np.searchsorted(bounds, bounds[start] + size)), n_runs)
        yield slice(start, stop)
        start = stop


def in_batches(texts: Sequence[str], n_characters: int = BATCH_CHARACTERS) -> Iterator[list[str]]:
    for batch in batch_slices(bounds_of(np.fromiter(map(len, texts), np.int64)), n_characters):
        yield list(texts[batch])


def _cut_at_spaces(texts: list[str]) -> tuple[pa.LargeStringArray, np.ndarray]:
    _, offset_buffer, data_buffer = pa.array(texts, pa.large_string()).buffers()
    text_bounds = np.frombuffer(offset_buffer, np.int64, len(texts) + 1)
    data = np.frombuffer(data_buffer, np.uint8, text_bounds[-1])
    spaces = np.flatnonzero(data == ord(" "))
    is_cut = np.zeros(len(data) + 1, bool)
    is_cut[spaces[~_follows_white_space(data, spaces)]] = True
    is_cut[text_bounds] = True
    cuts = np.flatnonzero(is_cut)
    words = pa.LargeStringArray.from_buffers(len(cuts) - 1, pa.py_buffer(cuts), data_buffer)
    return words, np.diff(np.searchsorted(cuts, text_bounds))


def _follows_white_space(data: np.ndarray, positions: np.ndarray) -> np.ndarray:
    tail = np.zeros(len(positions), np.int32)
    found = np.zeros(len(positions), bool)
    for n_bytes in (1, 2, 3):
        tail |= data.take(positions - n_bytes, mode="clip").astype(np.int32) << 8 * (n_bytes - 1)
        found |= np.isin(tail, [int.from_bytes(space) for space in _WHITE_SPACE if len(space) == n_bytes])
    return found
