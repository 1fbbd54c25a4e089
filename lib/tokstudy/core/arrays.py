"""Runs of different lengths in one flat array, and counts of integer keys."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd


def bounds_of(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where each of some consecutive runs starts, and where the last one ends."""
    bounds = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=bounds[1:])
    return bounds


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`arange(start, start + length)` for each pair, joined."""
    bounds = bounds_of(lengths)
    places = np.repeat(starts - bounds[:-1], lengths)
    places += np.arange(bounds[-1])
    return places


def batch_slices(bounds: np.ndarray, size: int) -> Iterator[slice]:
    """Group consecutive runs into batches of about `size`; no run is cut."""
    n_runs, start = len(bounds) - 1, 0
    while start < n_runs:
        stop = min(int(np.searchsorted(bounds, bounds[start] + size)), n_runs)
        yield slice(start, stop)
        start = stop


def run_starts(values: np.ndarray) -> np.ndarray:
    """Where each run of equal values starts."""
    is_start = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=is_start[1:])
    return np.flatnonzero(is_start)


class Tally:
    """Counts of integer keys, kept in the keys' order, so that sums over them never depend on batching."""

    def __init__(self) -> None:
        self.keys, self.counts = np.zeros(0, np.int64), np.zeros(0, np.int64)

    def add(self, keys: np.ndarray, weights: np.ndarray | None = None) -> "Tally":
        keys, counts = np.unique(keys, return_counts=True) if weights is None else _totals(keys, weights)
        if not len(self.keys):
            self.keys, self.counts = keys, counts
            return self
        places, known = self._find(keys)
        self.counts[places[known]] += counts[known]
        self.keys = np.insert(self.keys, places[~known], keys[~known])
        self.counts = np.insert(self.counts, places[~known], counts[~known])
        return self

    def __getitem__(self, keys: np.ndarray) -> np.ndarray:
        if not len(self.keys):
            return np.zeros(len(keys), np.int64)
        places, known = self._find(keys)
        return self.counts.take(places, mode="clip") * known

    def _find(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = np.searchsorted(self.keys, keys)
        return places, self.keys.take(places, mode="clip") == keys


def _totals(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    groups, distinct = pd.factorize(keys)
    order = np.argsort(distinct)
    return distinct[order], np.bincount(groups, weights)[order].astype(np.int64)
