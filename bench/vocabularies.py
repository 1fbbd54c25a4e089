"""Training tokenizers, against one call of the library for each size."""

from collections.abc import Iterator
from functools import partial

import tokenizers
from tokenizers import models, trainers

from bench.report import Line, timed
from bench.text import speeches
from tokstudy import Corpus, train_tokenizers
from tokstudy.tokenizers.alphabet import ALPHABET
from tokstudy.tokenizers.pretokenizers import byte_level

SIZES = [2000, 4000, 8000]
_PEERS = {
    "bpe": (models.BPE, trainers.BpeTrainer),
    "wordpiece": (models.WordPiece, trainers.WordPieceTrainer),
    "unigram": (models.Unigram, trainers.UnigramTrainer),
}


def _train_each_size(corpus: Corpus, algorithm: str) -> None:
    model, trainer = _PEERS[algorithm]
    for size in SIZES:
        backend = tokenizers.Tokenizer(model())
        backend.pre_tokenizer = byte_level("words")
        backend.train_from_iterator(corpus, trainer(vocab_size=size, initial_alphabet=ALPHABET, show_progress=False))


def lines() -> Iterator[Line]:
    corpus = speeches()["train"]
    train_tokenizers(corpus[:100], "bpe", [300])  # compiles
    for algorithm in _PEERS:
        _, peer = timed(partial(_train_each_size, corpus, algorithm), repeats=1)
        _, ours = timed(partial(train_tokenizers, corpus, algorithm, SIZES), repeats=1)
        method = f"{len(SIZES)} sizes, {corpus.n_bytes / 1e6:.1f} MB"
        yield Line(f"Training {algorithm}", "`train_from_iterator` for each size", peer, ours, method)
