"""A trie of sorted words in flat arrays, and the two searches of IMDP that run on it."""

from typing import NamedTuple

import numpy as np
from numba import njit

from tokstudy.text.characters import Characters


class Trie(NamedTuple):
    """Nodes are numbered level by level, so the children of node n are `children[n]` up to `children[n + 1]`."""

    children: np.ndarray
    letters: np.ndarray
    words: np.ndarray
    """By node, the word that ends there, or -1."""
    paths: np.ndarray
    """By place in the words' `codes`, the node of all that comes before it in its word."""


def build_trie(sorted_words: Characters) -> Trie:
    return Trie(*_build(sorted_words.codes, sorted_words.bounds))


@njit(cache=True, nogil=True)
def _build(codes: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    n_words = len(bounds) - 1
    shared, next_at = np.zeros(n_words, np.int32), np.zeros(np.diff(bounds).max() + 1 if n_words else 1, np.int64)
    for word in range(n_words):
        start, length = bounds[word], bounds[word + 1] - bounds[word] - 1
        while word and shared[word] < length and codes[start + shared[word]] == codes[bounds[word - 1] + shared[word]]:
            shared[word] += 1
        next_at[shared[word] + 1 : length + 1] += 1
    next_at = 1 + np.cumsum(next_at)
    n_nodes = next_at[-1]
    children, letters = np.zeros(n_nodes + 1, np.int32), np.zeros(n_nodes, np.int32)
    words, paths = np.full(n_nodes, -1, np.int32), np.zeros(len(codes), np.int32)
    for word in range(n_words):
        start, length = bounds[word], bounds[word + 1] - bounds[word] - 1
        for depth in range(length):
            if depth < shared[word]:
                paths[start + depth + 1] = paths[bounds[word - 1] + depth + 1]
            else:
                paths[start + depth + 1], letters[next_at[depth]] = next_at[depth], codes[start + depth]
                next_at[depth] += 1
                children[paths[start + depth] + 1] += 1
        words[paths[start + length]] = word
    children[0] = 1
    return np.cumsum(children).astype(np.int32), letters, words, paths


@njit(cache=True, nogil=True)
def child(children: np.ndarray, letters: np.ndarray, node: int, letter: int) -> int:
    """0, the root, if there is none. The end of a word is no node's letter."""
    low, high = children[node], children[node + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        if letters[middle] <= letter:
            low = middle
        else:
            high = middle
    return low if low < high and letters[low] == letter else 0


@njit(cache=True, nogil=True)
def count_support(trie: Trie, codes: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each word of the trie: its non-overlapping occurrences in some words, and how many of them hold it."""
    children, letters, words, _ = trie
    # A row for each word: those two counts, and where its last counted occurrence ended.
    seen = np.zeros((words.max() + 1, 3), np.int32)
    for word in range(len(bounds) - 1):
        for start in range(bounds[word], bounds[word + 1] - 1):
            node, stop = child(children, letters, 0, codes[start]), start + 1
            while node:
                found = words[node]
                if found >= 0 and seen[found, 2] <= start:
                    seen[found, 0] += 1
                    seen[found, 1] += 1 if seen[found, 2] <= bounds[word] else 0
                    seen[found, 2] = stop
                node, stop = child(children, letters, node, codes[stop]), stop + 1
    return seen[:, 0], seen[:, 1]


@njit(cache=True, nogil=True)
def best_splits(
    trie: Trie, codes: np.ndarray, bounds: np.ndarray, scores: np.ndarray, two_pieces_only: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The largest sum of scores over each word's splits into other words, or -1; pieces scored below 0 are barred.

    Also, for each place where a piece of such a split can end, the place where that piece starts.
    """
    children, letters, words, _ = trie
    sums, starts = np.full(len(codes), -1.0), np.zeros(len(codes), np.int32)
    for word in range(len(bounds) - 1):
        first, last = bounds[word], bounds[word + 1] - 1
        sums[first] = 0.0
        for start in range(first, last):
            node, stop = child(children, letters, 0, codes[start]) if sums[start] >= 0 else 0, start + 1
            while node:
                piece = words[node]
                fits = piece != word and (not two_pieces_only[word] or start == first or stop == last)
                if piece >= 0 and fits and scores[piece] >= 0 and sums[start] + scores[piece] > sums[stop]:
                    sums[stop], starts[stop] = sums[start] + scores[piece], start
                node, stop = child(children, letters, node, codes[stop]), stop + 1
    return sums[bounds[1:] - 1], starts
