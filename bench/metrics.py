"""All of `measure`, against merely encoding the text, which any other tool must do first."""

from collections.abc import Iterator
from functools import partial

import tokenizers

from bench.report import Line, timed
from bench.text import speeches
from tokstudy import Corpus, load_tokenizer, measure

HUB_IDS = ["openai-community/gpt2", "google-bert/bert-base-multilingual-cased", "FacebookAI/xlm-roberta-base"]


def _encode(backends: list[tokenizers.Tokenizer], corpus: Corpus) -> None:
    for backend in backends:
        backend.encode_batch(list(corpus), add_special_tokens=False)


def lines() -> Iterator[Line]:
    loaded = {name: load_tokenizer(name) for name in HUB_IDS}
    backends = [tokenizers.Tokenizer.from_str(tokenizer.json) for tokenizer in loaded.values()]
    for corpus in (speeches()["validation"], speeches()["train"]):
        _, peer = timed(partial(_encode, backends, corpus))
        _, ours = timed(partial(measure, loaded, corpus))
        yield Line(
            "`measure`",
            "`encode_batch` alone",
            peer,
            ours,
            f"GPT-2, mBERT, XLM-R; {corpus.n_bytes / 1e6:.1f} MB",
        )
