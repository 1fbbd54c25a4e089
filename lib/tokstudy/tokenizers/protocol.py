"""What metrics and models may know about a tokenizer, whatever its kind."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np

from tokstudy.core.arrays import batch_slices, bounds_of, ranges
from tokstudy.core.files import Files, write_file

_BATCH_CHARACTERS = 30_000  # the libraries take a hundred bytes a token, and this much stays in the cache


@dataclass(frozen=True)
class Tokens:
    """The ids of several texts, end to end: text i has `ids[bounds[i]:bounds[i + 1]]`."""

    ids: np.ndarray
    bounds: np.ndarray

    @classmethod
    def collect(cls, texts: Sequence[str], encode_batch: Callable[[list[str]], Iterable[list[int]]]) -> "Tokens":
        """Encode the texts a batch at a time."""
        if isinstance(texts, str):
            raise TypeError("encode takes a list of texts; put a single string in a list")
        texts, ids = list(texts), [np.zeros(0, np.int32)]
        lengths: list[int] = []
        for batch in batch_slices(bounds_of(list(map(len, texts))), _BATCH_CHARACTERS):
            rows = list(encode_batch(texts[batch]))
            ids.append(np.fromiter(chain.from_iterable(rows), np.int32))
            lengths += map(len, rows)
        return cls(np.concatenate(ids), bounds_of(lengths))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, text: int) -> np.ndarray:
        text = range(len(self))[text]
        return self.ids[self.bounds[text] : self.bounds[text + 1]]

    def rows(self) -> list[list[int]]:
        ids, bounds = self.ids.tolist(), self.bounds.tolist()
        return [ids[bounds[text] : bounds[text + 1]] for text in range(len(self))]

    def joined(self, sequence: np.ndarray, bounds: np.ndarray) -> "Tokens":
        """New texts made of these: text i joins those numbered `sequence[bounds[i]:bounds[i + 1]]`."""
        used = sequence[bounds[0] : bounds[-1]]
        starts = self.bounds[used]
        lengths = self.bounds[used + 1] - starts
        return Tokens(self.ids[ranges(starts, lengths)], bounds_of(lengths)[bounds - bounds[0]])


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

    def entries(self) -> list[str]:
        """By id, each entry as the tokenizer's own file spells it, markers and all."""

    def frame(self) -> tuple[list[int], list[int]]:
        """The special ids that the tokenizer's own library would put before and after a text."""

    def encode(self, texts: Sequence[str]) -> Tokens: ...

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids, and for each the span of the text's UTF-8 bytes that it covers. Spans never overlap."""

    def decode(self, ids: list[int]) -> str:
        """The text that the tokenizer's own decoder makes of some ids, without the special ones."""

    def files(self) -> Files:
        """The content of a folder from which this tokenizer can be loaded."""


class Saveable(ABC):
    """What our own kinds of tokenizer share."""

    name: str
    vocab_size: int

    @abstractmethod
    def files(self) -> Files: ...

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tokenizer's files, leaving any others in the folder in place."""
        for name, content in self.files().items():
            write_file(Path(folder).expanduser() / name, content)

    def __repr__(self) -> str:
        return f"Tokenizer({self.name!r}, {self.vocab_size:,} entries)"
