"""A bare vocabulary with one of the segmenters of Schmidt et al. (2024), which read a whole text at once."""

from collections.abc import Sequence
from hashlib import sha256
from itertools import accumulate, pairwise

import numpy as np
from numba import njit

from tokstudy.core.files import Files
from tokstudy.core.names import require_known
from tokstudy.lexicons.trie import Trie, child
from tokstudy.tokenizers.alphabet import byte_level_entry
from tokstudy.tokenizers.longest_match import ByteTrie, as_bytes
from tokstudy.tokenizers.protocol import Saveable, Tokens

SEGMENTERS = ("greedy", "pathpiecel", "pathpiecer")
"""The longest entry from the left; and the fewest tokens, with ties going to the longest last one or to chance."""
END_OF_TEXT = "<|endoftext|>"


class SegmentingTokenizer(Saveable):
    merges = None
    unknown_id = None
    special_ids = frozenset({0})
    splits_at_spaces = False

    def __init__(self, name: str, vocabulary: str, segmenter: str) -> None:
        """`vocabulary` has an entry a line, in hexadecimal. Id 0 ends a text, whether it is listed or not."""
        self.name, self._vocabulary, self._segmenter = (
            name,
            vocabulary,
            require_known("segmenter", segmenter, SEGMENTERS),
        )
        self.surfaces = [
            b"",
            *(entry for entry in map(bytes.fromhex, vocabulary.split()) if entry != END_OF_TEXT.encode()),
        ]
        if missing := {bytes([byte]) for byte in range(256)}.difference(self.surfaces):
            raise ValueError(f"it lacks {len(missing)} of the 256 single bytes")
        self.vocab_size = len(self.surfaces)
        self.fingerprint = sha256(f"{segmenter} {vocabulary}".encode()).hexdigest()
        self._entries = ByteTrie(self.surfaces)

    def __reduce__(self) -> tuple[object, tuple[str, str, str]]:
        return type(self), (self.name, self._vocabulary, self._segmenter)

    def entries(self) -> list[str]:
        return [END_OF_TEXT, *map(byte_level_entry, self.surfaces[1:])]

    def frame(self) -> tuple[list[int], list[int]]:
        return [], []

    def encode(self, texts: Sequence[str]) -> Tokens:
        if self._segmenter == "greedy":
            return self._entries.longest_first(texts)
        places, bounds = _fewest(self._entries.trie, *as_bytes(texts), self._segmenter == "pathpiecer")
        return Tokens(self._entries.ids[places], bounds)

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        ids = self.encode([text]).ids.tolist()
        return ids, list(pairwise(accumulate((len(self.surfaces[index]) for index in ids), initial=0)))

    def decode(self, ids: list[int]) -> str:
        return b"".join(self.surfaces[index] for index in ids).decode(errors="replace")

    def files(self) -> Files:
        return {f"tokenizer.{self._segmenter}.vocab": self._vocabulary.encode()}


@njit(cache=True, nogil=True)
def _fewest(trie: Trie, text: np.ndarray, bounds: np.ndarray, at_random: bool) -> tuple[np.ndarray, np.ndarray]:
    children, letters, words, _ = trie
    tokens, token_bounds = np.empty(len(text), np.int32), np.zeros_like(bounds)
    for index in range(len(bounds) - 1):
        part, draw = text[bounds[index] : bounds[index + 1]], 42  # seeded anew, so that no text depends on another
        # By the place where a token ends: the fewest tokens so far, the last one's start and entry, and its ties.
        cost, starts, last, n_ties = np.full((4, len(part) + 1), len(part) + 1, np.int32)
        cost[0] = 0
        for start in range(len(part)):
            node = 0
            for end in range(start + 1, len(part) + 1):
                node = child(children, letters, node, part[end - 1])
                if not node:
                    break
                if words[node] < 0:
                    continue
                if cost[start] + 1 < cost[end]:
                    cost[end], starts[end], last[end], n_ties[end] = cost[start] + 1, start, words[node], 1
                elif at_random and cost[start] + 1 == cost[end]:
                    n_ties[end], draw = n_ties[end] + 1, draw * 48271 % 2147483647
                    if draw % n_ties[end] == 0:
                        starts[end], last[end] = start, words[node]
        end, token_bounds[index + 1] = len(part), token_bounds[index] + cost[-1]
        while end:
            tokens[token_bounds[index] + cost[end] - 1], end = last[end], starts[end]
    return tokens[: token_bounds[-1]], token_bounds
