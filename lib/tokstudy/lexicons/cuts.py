"""Every way to cut each candidate in two, with what the rest of the list says of the two parts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tokstudy.core.arrays import bounds_of, ranges
from tokstudy.lexicons.candidates import Candidates
from tokstudy.lexicons.trie import build_trie
from tokstudy.text.characters import Characters

MIN_STEM = 3
COMPOUND_CONFIDENCE = 0.6
_DOUBT = 2  # imagined failures, so that an affix seen once is not yet reliable


@dataclass(frozen=True)
class Side:
    """The left, or the right, part of every cut."""

    lengths: np.ndarray
    strings: np.ndarray
    """Equal parts have equal numbers."""
    words: np.ndarray
    """The candidate that the part is, or -1."""

    @cached_property
    def is_stem(self) -> np.ndarray:
        return (self.words >= 0) & (self.lengths >= MIN_STEM)

    def stems_taken(self, other: "Side") -> np.ndarray:
        """In how many other candidates taking this part off leaves a stem."""
        return self._count(other.is_stem) - other.is_stem

    def reliability(self, other: "Side") -> np.ndarray:
        """The same, as a share of the candidates that have this part: near 1 for a true affix."""
        return self.stems_taken(other) / (self._count(other.lengths >= MIN_STEM) + _DOUBT)

    def _count(self, where: np.ndarray) -> np.ndarray:
        """For each cut, how many of those that `where` marks have the same part."""
        counts = np.zeros(self.strings.max(initial=0) + 1, np.float32)
        np.add.at(counts, self.strings[where], np.float32(1))  # unlike bincount, makes no 64-bit copies
        return counts[self.strings]


class Cuts:
    def __init__(self, candidates: Candidates) -> None:
        words, self.n_words = candidates.characters, len(candidates.words)
        n_cuts = words.lengths - 1
        self.bounds = bounds_of(n_cuts)
        self.owners = np.repeat(np.arange(self.n_words, dtype=np.int32), n_cuts)
        before = ranges(np.ones_like(n_cuts), n_cuts).astype(np.int16)
        after = words.lengths.astype(np.int16)[self.owners] - before
        beginnings = candidates.trie.paths[words.bounds[self.owners] + before]
        self.left = Side(before, beginnings, candidates.trie.words[beginnings])

        backwards = [word[::-1] for word in candidates.words]
        order = np.array(sorted(range(self.n_words), key=backwards.__getitem__), np.int32)
        reversed_words = Characters.of([backwards[word] for word in order.tolist()])
        trie = build_trie(reversed_words)
        endings = trie.paths[reversed_words.bounds[np.argsort(order)][self.owners] + after]
        self.right = Side(after, endings, np.append(order, np.int32(-1))[trie.words[endings]])

        self.as_suffix, self.as_prefix = self.right.reliability(self.left), self.left.reliability(self.right)

    @cached_property
    def confidence(self) -> np.ndarray:
        """That a cut parts a stem from a reliable affix, or from another stem."""
        affixed = np.maximum(self.as_suffix * self.left.is_stem, self.as_prefix * self.right.is_stem)
        return np.maximum(affixed, np.float32(COMPOUND_CONFIDENCE) * (self.left.is_stem & self.right.is_stem))

    def greatest(self, values: np.ndarray, words: np.ndarray | None = None) -> np.ndarray:
        """For each candidate, the greatest value among its cuts, or among the cuts that `words` gives to it."""
        greatest = np.zeros(self.n_words + 1, values.dtype)
        np.maximum.at(greatest, self.owners if words is None else words, values)
        return greatest[:-1]

    def best(self, values: np.ndarray) -> np.ndarray:
        """For each candidate, the last of its cuts with the greatest value; -1 if that is 0."""
        winners = np.flatnonzero((values == self.greatest(values)[self.owners]) & (values > 0))
        return self.greatest(winners + 1, self.owners[winners]) - 1
