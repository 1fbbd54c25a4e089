"""The sweep of notebook 05, against one call of the library for each mixture and size."""

import json
from collections.abc import Iterator

import tokenizers
from tokenizers import models, pre_tokenizers, trainers

from bench.report import Line, timed
from tokstudy import Corpus
from tokstudy.text.sources import SOURCES
from tokstudy.tokenizers.alphabet import ALPHABET
from tokstudy.tokenizers.huggingface import ROBERTA_TOKENS
from tokstudy.tokenizers.pretokens import Pretokens
from tokstudy.tokenizers.training import train_on_pretokens

SHARES = [0, 0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 1]
SIZES = [8000, 16_000, 32_000, 50_265]
N_BYTES = 10_000_000


def _by_the_library(mixture: Corpus, size: int) -> str:
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        min_frequency=2,
        special_tokens=[*ROBERTA_TOKENS.values()],
        initial_alphabet=ALPHABET,
        show_progress=False,
    )
    backend.train_from_iterator(mixture, trainer)
    return backend.to_str()


def _by_us(mixture: Corpus) -> list[str]:
    return [tokenizer.json for tokenizer in train_on_pretokens(Pretokens.of(mixture, "gpt2"), "bpe", SIZES, True)]


def lines() -> Iterator[Line]:
    laws, novels = SOURCES["legal-sr"].read(), SOURCES["novels-sr"].read()
    mixtures = [Corpus.joined([laws.sample(int(s * N_BYTES)), novels.sample(int((1 - s) * N_BYTES))]) for s in SHARES]
    _by_us(laws[:10])  # compiles
    ours, our_seconds = timed(lambda: [saved for mixture in mixtures for saved in _by_us(mixture)], repeats=1)
    theirs, seconds = timed(
        lambda: [_by_the_library(mixture, size) for mixture in mixtures for size in SIZES], repeats=1
    )
    if any(json.loads(a)["model"] != json.loads(b)["model"] for a, b in zip(ours, theirs, strict=True)):
        raise SystemExit("the sweep's tokenizers differ from the library's")
    method = f"{len(SHARES)} mixtures of {N_BYTES / 1e6:g} MB, {len(SIZES)} sizes; the same entries and merges"
    yield Line("Domain sweep", "`train_from_iterator` for each", seconds, our_seconds, method)
