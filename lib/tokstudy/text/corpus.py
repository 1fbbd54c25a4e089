"""A corpus: texts, each tagged with the document that it came from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from itertools import compress
from typing import TYPE_CHECKING, overload

import numpy as np

if TYPE_CHECKING:
    from datasets import Dataset


@dataclass(frozen=True, repr=False)
class Corpus(Sequence[str]):
    """A sequence of texts; `documents[i]` names the document of text i."""

    texts: tuple[str, ...]
    documents: tuple[str, ...]

    def __post_init__(self) -> None:
        if len(self.texts) != len(self.documents):
            raise ValueError(f"{len(self.texts)} texts need as many documents, not {len(self.documents)}")

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> "Corpus":
        """Build from (document, text) pairs, leaving out blank texts."""
        texts, documents = [], []
        for document, text in pairs:
            if text and not text.isspace():
                texts.append(text)
                documents.append(document)
        return cls(tuple(texts), tuple(documents))

    def pairs(self) -> Iterator[tuple[str, str]]:
        return zip(self.documents, self.texts, strict=True)

    def __len__(self) -> int:
        return len(self.texts)

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "str | Corpus":
        if isinstance(index, slice):
            return Corpus(self.texts[index], self.documents[index])
        return self.texts[index]

    def __repr__(self) -> str:
        return f"Corpus({len(self):,} texts, {self.n_documents:,} documents, {self.n_bytes:,} bytes)"

    @cached_property
    def text_bytes(self) -> np.ndarray:
        """The UTF-8 length of each text."""
        return np.fromiter(map(len, map(str.encode, self.texts)), np.int64, len(self))

    @property
    def n_bytes(self) -> int:
        return int(self.text_bytes.sum())

    @property
    def n_documents(self) -> int:
        return len(set(self.documents))

    @cached_property
    def fingerprint(self) -> str:
        digest = sha256()
        for document, text in self.pairs():
            digest.update(b"%b\xfe%b\xff" % (document.encode(), text.encode()))  # neither byte is UTF-8
        return digest.hexdigest()

    def select(self, keep: Sequence[bool] | np.ndarray) -> "Corpus":
        return Corpus(tuple(compress(self.texts, keep)), tuple(compress(self.documents, keep)))

    def sample(self, n_bytes: int, seed: int = 0) -> "Corpus":
        """Random texts that first reach `n_bytes`, or all if there are fewer, in their original order.

        With one seed, a smaller sample is part of every larger one.
        """
        order = np.random.default_rng(seed).permutation(len(self))
        sizes = self.text_bytes[order]
        keep = np.zeros(len(self), bool)
        keep[order] = np.cumsum(sizes) - sizes < n_bytes
        return self.select(keep)

    def to_dataset(self) -> "Dataset":
        from datasets import Dataset

        return Dataset.from_dict({"document": list(self.documents), "text": list(self.texts)})
