"""`measure`, against merely encoding the text; TokEval takes about fifteen times that for the same metrics."""

import time
from collections.abc import Callable, Iterator
from functools import partial

import tokenizers

from bench.report import Line, in_new_process
from tokstudy import Corpus, load_tokenizer, measure
from tokstudy.metrics.measuring import EXTRAS
from tokstudy.metrics.pinned import pinned_parallel
from tokstudy.text.sources import SOURCES

HUB_IDS = ["openai-community/gpt2", "google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"]
LARGE_BYTES = 50_000_000


def _nine_languages() -> list[list[str]]:
    return [list(corpus) for corpus in pinned_parallel().values()]


def _nine_pooled() -> list[list[str]]:
    return [[line for lines in _nine_languages() for line in lines]]


def _large() -> list[list[str]]:
    mixed = Corpus.joined([source.read() for name, source in SOURCES.items() if name.startswith(("web-", "wiki-"))])
    return [list(mixed.sample(LARGE_BYTES))]


def _encoding_seconds(corpora: Callable[[], list[list[str]]]) -> float:
    backends, texts = [tokenizers.Tokenizer.from_pretrained(name) for name in HUB_IDS], corpora()
    started = time.process_time()
    for backend in backends:
        for lines in texts:
            backend.encode_batch(lines, add_special_tokens=False)
    return time.process_time() - started


def _measuring_seconds(corpora: Callable[[], list[list[str]]], extras: tuple[str, ...] = ()) -> float:
    loaded, texts = {name: load_tokenizer(name) for name in HUB_IDS}, corpora()
    started = time.process_time()
    for lines in texts:
        measure(loaded, lines, extras=extras)
    return time.process_time() - started


def lines() -> Iterator[Line]:
    cases = {
        "NTREX, 9 languages, one call": _nine_pooled,
        "NTREX, a call for each": _nine_languages,
        "50 MB, 13 languages": _large,
    }
    peers = {}
    for method, corpora in cases.items():
        peers[corpora], ours = (
            in_new_process(partial(timer, corpora)) for timer in (_encoding_seconds, _measuring_seconds)
        )
        yield Line("`measure`", "`encode_batch` alone", peers[corpora], ours, method)
    for extra in EXTRAS:
        ours = in_new_process(partial(_measuring_seconds, _nine_pooled, (extra,)))
        yield Line(f"`measure` with `{extra}`", "`encode_batch` alone", peers[_nine_pooled], ours, "NTREX, one call")
