"""What metrics and models may know about a tokenizer, whatever its kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from tokstudy.core.files import Files
from tokstudy.text.units import ranges


@dataclass(frozen=True)
class Tokens:
    """The ids of several texts, end to end: text i has `ids[bounds[i]:bounds[i + 1]]`."""

    ids: np.ndarray
    bounds: np.ndarray

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, text: int) -> np.ndarray:
        text = range(len(self))[text]
        return self.ids[self.bounds[text] : self.bounds[text + 1]]

    def joined(self, sequence: np.ndarray, bounds: np.ndarray) -> "Tokens":
        """New texts made of these: text i joins those numbered `sequence[bounds[i]:bounds[i + 1]]`."""
        used = sequence[bounds[0] : bounds[-1]]
        starts = self.bounds[used]
        lengths = self.bounds[used + 1] - starts
        ends = np.concatenate([[0], np.cumsum(lengths)])
        return Tokens(self.ids[ranges(starts, lengths)], ends[bounds - bounds[0]])


@runtime_checkable
class Tokenizer(Protocol):
    """Encoding never adds special tokens, truncates or pads, and text that spells a special token is text."""

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str:
        """A hash of the content, not of the name."""

    @property
    def vocab_size(self) -> int:
        """The number of entries, special ones included."""

    @property
    def surfaces(self) -> Sequence[bytes]:
        """By id, the bytes that an entry stands for; a word-start marker is a space, a special entry empty."""

    @property
    def special_ids(self) -> frozenset[int]: ...

    @property
    def unknown_id(self) -> int | None: ...

    @property
    def merges(self) -> Sequence[tuple[int, int]] | None:
        """The ids that each merge rule joins, in order."""

    @property
    def splits_at_spaces(self) -> bool:
        """True only if encoding a text always equals encoding its `spaced_words` one by one."""

    def encode(self, texts: Sequence[str]) -> Tokens: ...

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids, and for each the span of the text's UTF-8 bytes that it covers. Spans never overlap."""

    def files(self) -> Files:
        """The content of a folder from which this tokenizer can be loaded."""
