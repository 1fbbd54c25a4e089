"""A bounded sample of any amount of text, drawn evenly from all of it in one pass."""

import random
from collections.abc import Iterator
from dataclasses import dataclass

from tokstudy.text.corpus import Corpus
from tokstudy.text.reading import CorpusSource, read_pairs

MAX_BYTES = 100 * 10**9
PIECE_CHARACTERS = 2000


@dataclass(frozen=True)
class Sample:
    corpus: Corpus
    n_source_bytes: int
    n_source_documents: int
    """Counted as runs: a document that comes back after another counts again."""

    @property
    def is_whole(self) -> bool:
        return self.corpus.n_bytes == self.n_source_bytes


def read_sample(source: CorpusSource, n_bytes: int, column: str | None = None, seed: int = 0) -> Sample:
    """About `n_bytes` of the text, in its own order, with each piece equally likely. Long texts are cut in pieces."""
    draw, kept, n_kept, threshold = random.Random(seed).random, list[tuple[float, int, str, str]](), 0, 1.0
    n_source_bytes, n_documents, latest = 0, 0, None
    for document, text in read_pairs(source, column, MAX_BYTES, longest_line=2**20):
        for piece in _pieces(text) if len(text) > PIECE_CHARACTERS else (text,):
            if not piece or piece.isspace():
                continue
            size = len(piece) if piece.isascii() else len(piece.encode())
            n_source_bytes, n_documents, latest = n_source_bytes + size, n_documents + (document != latest), document
            if (lot := draw()) < threshold:
                kept.append((lot, size, document, piece))
                n_kept += size
            if n_kept > 2 * n_bytes:
                threshold /= 1.5
                kept = [row for row in kept if row[0] < threshold]
                n_kept = sum(row[1] for row in kept)
    threshold *= min(1, n_bytes / max(n_kept, 1))
    corpus = Corpus.from_pairs((document, piece) for lot, _, document, piece in kept if lot < threshold)
    return Sample(corpus, n_source_bytes, n_documents)


def _pieces(text: str) -> Iterator[str]:
    """Cut before a space where there is one, so that the pieces join to the text and no word is broken."""
    start = 0
    while len(text) - start > PIECE_CHARACTERS:
        space = text.rfind(" ", start + PIECE_CHARACTERS // 2, start + PIECE_CHARACTERS)
        stop = space if space > 0 else start + PIECE_CHARACTERS
        yield text[start:stop]
        start = stop
    yield text[start:]
