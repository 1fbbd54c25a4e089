"""Cleaning, deduplicating and splitting text, so that nothing held out was also trained on."""

import re
import unicodedata
from collections import Counter
from itertools import chain

import numpy as np
import pandas as pd

from tokstudy.text.corpus import Corpus

SPLITS = ("train", "validation", "test")
NGRAM_WORDS = 8
MIN_DOCUMENTS = 20
N_BLOCKS = 50

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\ufeff]")
_WORD = re.compile(r"\w+")


def clean(corpus: Corpus) -> Corpus:
    """Drop control characters and soft hyphens, compose accents (NFC) and collapse white space."""
    return Corpus.from_pairs(
        (document, " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split()))
        for document, text in corpus.pairs()
    )


def deduplicate(corpus: Corpus) -> Corpus:
    """Keep the first copy of each text."""
    return corpus.select(~pd.Index(list(corpus)).duplicated())


def split_by_document(corpus: Corpus, held_out_share: float, seed: int) -> dict[str, Corpus]:
    """Deal shuffled documents to test, then validation, until each has its share of the bytes.

    A corpus of very few documents is first cut into long contiguous blocks, which stand in for them.
    """
    if corpus.n_documents < MIN_DOCUMENTS:
        corpus = _in_blocks(corpus)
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


def _in_blocks(corpus: Corpus) -> Corpus:
    blocks = (np.cumsum(corpus.text_bytes) - corpus.text_bytes) * N_BLOCKS // corpus.n_bytes
    return Corpus(corpus.array, tuple(f"block-{block:02}" for block in blocks))


class NgramIndex:
    """The word 8-grams of some text, with case and punctuation ignored. A shorter text is one n-gram."""

    def __init__(self, *corpora: Corpus) -> None:
        self._sorted_hashes = np.sort(np.concatenate([_ngram_hashes(corpus)[0] for corpus in corpora]))

    def shared_share(self, corpus: Corpus) -> np.ndarray:
        """For each text, the share of its n-grams that the index holds."""
        hashes, owners = _ngram_hashes(corpus)
        places = np.searchsorted(self._sorted_hashes, hashes).clip(max=len(self._sorted_hashes) - 1)
        shared = self._sorted_hashes[places] == hashes
        return np.bincount(owners, shared, len(corpus)) / np.bincount(owners, minlength=len(corpus))


def _ngram_hashes(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """A 64-bit hash of every n-gram, and the index of the text that it is in."""
    texts = [_WORD.findall(text.casefold()) or [text] for text in corpus]
    for words in texts:
        words += [""] * (NGRAM_WORDS - len(words))
    word_hashes = pd.util.hash_array(np.fromiter(chain.from_iterable(texts), object))
    owners = np.repeat(np.arange(len(texts)), [len(words) for words in texts])
    starts = np.flatnonzero(owners[: 1 - NGRAM_WORDS] == owners[NGRAM_WORDS - 1 :])
    hashes = np.zeros(len(starts), np.uint64)
    for offset in range(NGRAM_WORDS):
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + word_hashes[starts + offset]
    return hashes, owners[starts]
