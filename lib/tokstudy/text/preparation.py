"""Cleaning, deduplicating and splitting text, so that nothing held out was also trained on."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from tokstudy.core.arrays import batch_slices, bounds_of
from tokstudy.text.corpus import Corpus

SPLITS = ("train", "validation", "test")
NGRAM_WORDS = 8
LETTERS_A_WORD = {"zh": 2, "th": 4}
MIN_DOCUMENTS = 10
N_BLOCKS = 50

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\ufeff]")
_BYTES_AT_ONCE = 4_000_000


def clean(corpus: Corpus) -> Corpus:
    """Drop control characters and soft hyphens, compose accents (NFC) and collapse white space."""
    return corpus.mapped(lambda text: " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split()))


def deduplicate(corpus: Corpus) -> Corpus:
    """Keep the first copy of each text."""
    return corpus.select(~pd.Index(list(corpus)).duplicated())


def split_by_document(corpus: Corpus, held_out_share: float, seed: int) -> dict[str, Corpus]:
    """Deal shuffled documents to test, then validation, until each has its share of the bytes."""
    corpus = in_documents(corpus)
    sizes: Counter[str] = Counter()
    for document, n_bytes in zip(corpus.documents, corpus.text_bytes, strict=True):
        sizes[document] += n_bytes
    waiting = np.random.default_rng(seed).permutation(sorted(sizes)).tolist()
    split_of: dict[str, str] = {}
    for split in ("test", "validation"):
        missing_bytes = held_out_share * corpus.n_bytes
        while missing_bytes > 0 and waiting:
            split_of[document := waiting.pop()] = split
            missing_bytes -= sizes[document]
    if not waiting:
        raise ValueError(f"{corpus} is too small to split: nothing is left to train on")
    labels = np.array([split_of.get(document, "train") for document in corpus.documents])
    return {split: corpus.select(labels == split) for split in SPLITS}


def in_documents(corpus: Corpus) -> Corpus:
    """A corpus of very few documents is cut into long contiguous blocks, which stand in for them."""
    if corpus.n_documents >= MIN_DOCUMENTS:
        return corpus
    blocks = (np.cumsum(corpus.text_bytes) - corpus.text_bytes) * N_BLOCKS // corpus.n_bytes
    return Corpus(corpus.array, (f"block-{block:02}" for block in blocks))


class NgramIndex:
    """The word 8-grams of some text, with case and punctuation ignored. A shorter text is one n-gram.

    Chinese and Thai do not mark their words, so there as many letters as make about eight words are used.
    """

    def __init__(self, *corpora: Corpus, language: str = "") -> None:
        self._unit = re.compile(r"[^\W_]|[\u0e31-\u0e4e]" if language in LETTERS_A_WORD else r"\w+")
        self._order = NGRAM_WORDS * LETTERS_A_WORD.get(language, 1)
        hashes = [hashes for corpus in corpora for hashes, _ in self._batches(corpus)]
        self._sorted_hashes = np.sort(np.concatenate(hashes))

    def shared_share(self, corpus: Corpus) -> np.ndarray:
        """For each text, the share of its n-grams that the index holds."""
        shares = [np.zeros(0)]
        for hashes, owners in self._batches(corpus):
            shared = self._sorted_hashes.take(np.searchsorted(self._sorted_hashes, hashes), mode="clip") == hashes
            shares.append(np.bincount(owners, shared) / np.bincount(owners))
        return np.concatenate(shares)

    def _batches(self, corpus: Corpus) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """A 64-bit hash of every n-gram, and the index in its batch of the text that it is in."""
        for batch in batch_slices(bounds_of(corpus.text_bytes), _BYTES_AT_ONCE):
            texts = [self._unit.findall(text.casefold()) or [text] for text in corpus[batch]]
            for units in texts:
                units += [""] * (self._order - len(units))
            unit_hashes = pd.util.hash_array(np.fromiter(chain.from_iterable(texts), object))
            owners = np.repeat(np.arange(len(texts)), [len(units) for units in texts])
            starts = np.flatnonzero(owners[: 1 - self._order] == owners[self._order - 1 :])
            hashes = np.zeros(len(starts), np.uint64)
            for offset in range(self._order):
                hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + unit_hashes[starts + offset]
            yield hashes, owners[starts]


def without_near_copies(held_out: Corpus, with_repeats: Corpus, index: NgramIndex, max_share: float) -> Corpus:
    """Drop the texts of which the index holds more than `max_share`, and whole documents likewise.

    Documents are judged as they are in `with_repeats`, before their exact copies of other text were removed.
    """
    sizes = pd.DataFrame(
        {"shared": index.shared_share(with_repeats) * with_repeats.text_bytes, "all": with_repeats.text_bytes}
    )
    documents = sizes.groupby(np.array(with_repeats.documents)).sum()
    new = held_out.within(documents.index[documents["shared"] <= max_share * documents["all"]])
    return new.select(index.shared_share(new) <= max_share)
