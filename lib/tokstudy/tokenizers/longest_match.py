"""Cutting bytes into the longest entries, from the left, in one walk down a trie."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from tokstudy.core.arrays import bounds_of
from tokstudy.lexicons.trie import Trie, build_trie, child
from tokstudy.text.characters import Characters
from tokstudy.tokenizers.protocol import Tokens

_INNER = 256  # no byte


class ByteTrie:
    def __init__(self, surfaces: Sequence[bytes], is_inner: Sequence[bool] = ()) -> None:
        """Every byte must be an entry. If some are marked `is_inner`, they go on a text and the others start it."""
        marks = is_inner or [False] * len(surfaces)
        keys = [chr(_INNER) * inner + surface.decode("latin-1") for surface, inner in zip(surfaces, marks, strict=True)]
        self.ids = np.array(sorted(filter(surfaces.__getitem__, range(len(keys))), key=keys.__getitem__), np.int32)
        self.trie = build_trie(Characters.of([keys[index] for index in self.ids]))

    def longest_first(self, texts: Sequence[str]) -> Tokens:
        places, bounds = _longest_first(self.trie, *as_bytes(texts))
        return Tokens(self.ids[places], bounds)


def as_bytes(texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The texts' UTF-8 end to end, and their bounds."""
    if isinstance(texts, str):
        raise TypeError("encode takes a list of texts; put a single string in a list")
    encoded = list(map(str.encode, texts))
    return np.frombuffer(b"".join(encoded), np.uint8), bounds_of(list(map(len, encoded)))


@njit(cache=True, nogil=True)
def _longest_first(trie: Trie, text: np.ndarray, bounds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    children, letters, words, _ = trie
    tokens, token_bounds, n_tokens = np.empty(len(text), np.int32), np.zeros_like(bounds), 0
    inner_root = child(children, letters, 0, _INNER)
    for index in range(len(bounds) - 1):
        start = bounds[index]
        while start < bounds[index + 1]:
            node = inner_root if start > bounds[index] else 0
            for place in range(start, bounds[index + 1]):
                node = child(children, letters, node, text[place])
                if not node:
                    break
                if words[node] >= 0:
                    tokens[n_tokens], start = words[node], place + 1
            n_tokens += 1
        token_bounds[index + 1] = n_tokens
    return tokens[:n_tokens], token_bounds
