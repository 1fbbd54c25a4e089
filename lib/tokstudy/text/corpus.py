"""A corpus: texts, each tagged with the document that it came from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import sha256
from itertools import compress
from typing import TYPE_CHECKING, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokstudy.core.arrays import batch_slices, bounds_of

if TYPE_CHECKING:
    from datasets import Dataset

_CHUNK_BYTES = 2_000_000


class Corpus(Sequence[str]):
    """A sequence of texts; `documents[i]` names the document of text i.

    The texts are held as UTF-8 in `array`. Python's strings would take up to four times the memory.
    """

    def __init__(self, texts: Iterable[str] | pa.ChunkedArray, documents: Iterable[str]) -> None:
        self.array = as_array(texts)
        self.documents = tuple(documents)
        if len(self.array) != len(self.documents):
            raise ValueError(f"{len(self.array)} texts need as many documents, not {len(self.documents)}")

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[str, str]]) -> "Corpus":
        """Build from (document, text) pairs, leaving out blank texts."""
        documents = []

        def texts() -> Iterator[str]:
            for document, text in pairs:
                if text and not text.isspace():
                    documents.append(document)
                    yield text

        return cls(as_array(texts()), documents)

    @classmethod
    def joined(cls, corpora: Sequence["Corpus"]) -> "Corpus":
        chunks = [chunk for corpus in corpora for chunk in corpus.array.chunks]
        return cls(pa.chunked_array(chunks, pa.large_string()), (d for corpus in corpora for d in corpus.documents))

    def mapped(self, change: Callable[[str], str]) -> "Corpus":
        return Corpus.from_pairs((document, change(text)) for document, text in self.pairs())

    def pairs(self) -> Iterator[tuple[str, str]]:
        return zip(self.documents, self, strict=True)

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[str]:
        for batch in batch_slices(bounds_of(self.text_bytes), _CHUNK_BYTES):
            yield from self.array[batch].to_pylist()

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> "Corpus": ...
    def __getitem__(self, index: int | slice) -> "str | Corpus":
        if isinstance(index, slice):
            return Corpus(self.array[index], self.documents[index])
        return self.array[index].as_py()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Corpus) and self.documents == other.documents and self.array.equals(other.array)

    def __hash__(self) -> int:
        return hash(self.fingerprint)

    def __repr__(self) -> str:
        return f"Corpus({len(self):,} texts, {self.n_documents:,} documents, {self.n_bytes:,} bytes)"

    @cached_property
    def text_bytes(self) -> np.ndarray:
        """The UTF-8 length of each text."""
        return pc.binary_length(self.array).to_numpy()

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
        return Corpus(self.array.filter(np.asarray(keep, bool)), compress(self.documents, keep))

    def within(self, documents: Iterable[str]) -> "Corpus":
        return self.select(list(map(set(documents).__contains__, self.documents)))

    def first(self, order: np.ndarray, n_bytes: int) -> "Corpus":
        """The texts that, taken in this order, first reach `n_bytes`. They keep their original order."""
        sizes = self.text_bytes[order]
        keep = np.zeros(len(self), bool)
        keep[order] = np.cumsum(sizes) - sizes < n_bytes
        return self.select(keep)

    def sample(self, n_bytes: int, seed: int = 0) -> "Corpus":
        """Random texts that first reach `n_bytes`, or all if there are fewer.

        With one seed, a smaller sample is part of every larger one.
        """
        return self.first(np.random.default_rng(seed).permutation(len(self)), n_bytes)

    def to_dataset(self) -> "Dataset":
        from datasets import Dataset

        return Dataset.from_dict({"document": list(self.documents), "text": list(self)})


def as_array(texts: Iterable[str] | pa.ChunkedArray) -> pa.ChunkedArray:
    if isinstance(texts, Corpus | pa.ChunkedArray):
        return texts.array if isinstance(texts, Corpus) else texts
    chunks, waiting, n_bytes = [], [], 0
    # Encoded here, because Arrow would leave a UTF-8 copy inside each of the caller's strings.
    for encoded in map(str.encode, texts):
        waiting.append(encoded)
        n_bytes += len(encoded)
        if n_bytes > _CHUNK_BYTES:
            chunks.append(_chunk(waiting))
            waiting, n_bytes = [], 0
    return pa.chunked_array([*chunks, _chunk(waiting)])


def _chunk(encoded: list[bytes]) -> pa.LargeStringArray:
    bounds = bounds_of(list(map(len, encoded)))
    return pa.LargeStringArray.from_buffers(len(encoded), pa.py_buffer(bounds), pa.py_buffer(b"".join(encoded)))
