"""The study's costly steps. Each declares the code that it depends on; other edits recompute nothing.

Models' modules are imported inside the steps, so that training a tokenizer does not wait for PyTorch.
"""

import random
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from tokstudy.core.cache import step
from tokstudy.core.files import Files
from tokstudy.models.recipe import Recipe
from tokstudy.tasks.task import Task
from tokstudy.text.corpus import Corpus
from tokstudy.tokenizers.protocol import Tokenizer

if TYPE_CHECKING:
    from tokstudy.models.hardware import Hardware
    from tokstudy.tokenizers.pretokens import Pretokens


def _modules(package: str, names: str) -> list[str]:
    return [f"tokstudy.{package}.{name}" for name in names.split()]


_ENCODING = (
    _modules("core", "arrays")
    + _modules("text", "characters corpus units")
    + _modules("lexicons", "trie")
    + _modules("tokenizers", "alphabet encoding huggingface longest_match pretokenizers protocol spec")
)
_TRAINING = (
    _ENCODING
    + _modules("lexicons", "candidates cuts hunspell segmenting")
    + _modules("tokenizers", "designs merging morphs pretokens training")
)
_LOADING = (
    _ENCODING
    + _modules("text", "pins")
    + _modules("tokenizers", "formats loading segmenters sentencepiece_model tiktoken_ranks")
)
_METRICS = (
    _LOADING
    + _modules("text", "opening reading records serbian treebanks")
    + _modules(
        "metrics",
        "arithmetic boundaries chunkability code counting distribution fairness loss measuring morphology pinned "
        "published reconstruction usage ustatistic utf8 vocabulary words",
    )
)
_STREAM = _modules("core", "arrays") + _modules("models", "recipe stream")
_DESCENT = _modules("models", "descent hardware muon")
_LLAMA = _STREAM + _modules("models", "fused kernels llama")
_COUNTING = _ENCODING + _STREAM + _modules("models", "ngram tokenizing")
_SIGNALS = (
    _COUNTING
    + _modules("text", "preparation sampling")
    + _modules("metrics", "distribution")
    + _modules("forecasting", "signals")
)
_SCORING = _LLAMA + _ENCODING + _modules("models", "causal scoring tokenizing")


@step(_TRAINING, libraries=["tokenizers", "sentencepiece"])
def train_tokenizer(corpus: Corpus, algorithm: str, pretokenizer: str, size: int, lexicon: Sequence[str] = ()) -> Files:
    from tokstudy.tokenizers.training import train_tokenizers

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the caller reads the real size
        [tokenizer] = train_tokenizers(corpus, algorithm, [size], pretokenizer, lexicon=lexicon).values()
    return tokenizer.files()


@step(_TRAINING, libraries=["tokenizers"], in_workers=False)
def train_like_roberta(pretokens: "Pretokens", size: int) -> Files:
    from tokstudy.tokenizers.training import train_on_pretokens

    return train_on_pretokens(pretokens, "bpe", [size], like_roberta=True)[0].files()


@step(
    _TRAINING + _LOADING + _modules("metrics", "coverage distribution words"), libraries=["tokenizers", "sentencepiece"]
)
def vocabulary_forms(pretokens: "Pretokens", algorithm: str, sizes: Sequence[int], words: Sequence[str]) -> Files:
    """For each size that the counts can fill: its entries' forms, with their use on `words`, and each word's tokens."""
    from tokstudy.metrics.coverage import forms_in_use
    from tokstudy.tokenizers.training import train_on_pretokens

    files = {}
    for size, tokenizer in zip(sizes, train_on_pretokens(pretokens, algorithm, sizes), strict=True):
        if tokenizer.vocab_size == size:
            forms, n_tokens = forms_in_use(tokenizer, words)
            files[f"forms-{size}.parquet"] = forms.to_frame("used").to_parquet()
            files[f"tokens-{size}.parquet"] = pd.DataFrame({"tokens": n_tokens}).to_parquet()
    return files


@step([], libraries=["morfessor"])
def run_morfessor(words: Sequence[str], seed: int) -> Files:
    """Morfessor Baseline's morphs, the most used first, from batch training with every count 1."""
    import morfessor

    random.seed(seed)
    morfessor.utils.show_progress_bar = False
    model = morfessor.BaselineModel()
    model.load_data((1, word) for word in words)
    model.train_batch()
    morphs = sorted(model.get_constructions(), key=lambda item: (-item[1], item[0]))
    return {"morphs.txt": "\n".join(morph for morph, _ in morphs).encode()}


@step(_METRICS, libraries=["tokenizers"])
def measure_tokenizers(tokenizers: dict[str, Tokenizer], corpus: Corpus, options: dict[str, Any]) -> Files:
    from tokstudy.metrics.measuring import measure

    return {"metrics.csv": measure(tokenizers, corpus, **options).to_csv().encode()}


@step(_ENCODING + _STREAM + _DESCENT + _modules("models", "masked"), libraries=["torch", "transformers"])
def train_masked_model(
    tokenizer: Tokenizer,
    corpus: Corpus,
    held_out: dict[str, Corpus],
    n_words: int,
    recipe: Recipe,
    hardware: "Hardware",
    seed: int,
) -> Files:
    """A RoBERTa that `transformers` loads, and the bits of a sample of words from each held-out text."""
    from tokstudy.models.masked import Words, model_files, scored_words, train_masked

    words = Words.of(tokenizer, corpus)
    model = train_masked(words, tokenizer.vocab_size, recipe, hardware, seed)
    scores = {
        name: scored_words(model, words, Words.of(tokenizer, text), n_words, recipe.context)
        for name, text in held_out.items()
    }
    table = pd.concat(scores, names=["test_set", "word"]).to_csv().encode()
    return {**tokenizer.files(), **model_files(model), "words.csv": table}


@step(_ENCODING + _STREAM + _modules("models", "tokenizing"), libraries=["tokenizers"])
def encode_text(tokenizer: Tokenizer, corpus: Corpus) -> Files:
    """A step of its own, so that an edit to the tokenizers' code retrains a model only if its tokens change."""
    from tokstudy.models.tokenizing import to_stream

    return to_stream(tokenizer, corpus).files()


@step(_LLAMA + _DESCENT + _modules("models", "engine portable processes training"), libraries=["numba", "torch"])
def train_model(
    stream: Files,
    recipe: Recipe,
    hardware: "Hardware",
    seed: int,
    n_steps: int | None = None,
    unfinished: Files | None = None,
) -> Files:
    from tokstudy.models.processes import train_in_processes

    return train_in_processes(
        stream=stream, recipe=recipe, hardware=hardware, seed=seed, unfinished=unfinished, n_steps=n_steps
    )


@step(_SCORING + _modules("models", "answering ngram") + _modules("tasks", "task"), libraries=["numba", "torch"])
def score_model(
    model: Files, context_unit: str, device: str, train: Files, texts: dict[str, Corpus], tasks: dict[str, Task]
) -> Files:
    """The bits of each document under the model and under a 5-gram of its training tokens; and each item's credit."""
    from tokstudy.models.answering import answer
    from tokstudy.models.causal import CausalModel
    from tokstudy.models.ngram import ngram_bits
    from tokstudy.models.scoring import text_bits
    from tokstudy.models.stream import Stream
    from tokstudy.models.tokenizing import to_stream

    loaded, documents = CausalModel.ours(model, context_unit, device), {}
    for split, corpus in texts.items():
        counted = ngram_bits(Stream.from_files(train), to_stream(loaded.tokenizer, corpus), order=5)
        columns = {"n_bytes": corpus.text_bytes, "bits": text_bits(loaded, corpus), "ngram_bits": counted}
        documents[split] = pd.DataFrame(columns).groupby(pd.Index(corpus.documents), sort=False).sum()
    files = {"documents.parquet": pd.concat(documents, names=["split", "document"]).reset_index().to_parquet()}
    if tasks:
        items = pd.concat({name: answer(loaded, task) for name, task in tasks.items()}, names=["task"])
        files["items.parquet"] = items.reset_index("task").to_parquet(index=False)
    return files


@step(_SIGNALS, libraries=["tokenizers"])
def forecast_signals(tokenizers: dict[str, Tokenizer], corpus: Corpus, reference: Tokenizer) -> Files:
    from tokstudy.forecasting.signals import signals

    return {"signals.csv": signals(tokenizers, corpus, reference).to_csv().encode()}


@step(_SIGNALS + _modules("forecasting", "further"), libraries=["tokenizers"])
def count_further_signals(tokenizers: dict[str, Tokenizer], corpus: Corpus, reference: Tokenizer) -> Files:
    from tokstudy.forecasting.further import further_signals

    return {"signals.csv": further_signals(tokenizers, corpus, reference).to_csv().encode()}


@step(_COUNTING, libraries=["tokenizers"])
def plain_ngram(tokenizer: Tokenizer, train: Corpus, held_out: Corpus) -> Files:
    """The bits per byte of a 5-gram. The caller answers for anything that the tokenizer loses."""
    from tokstudy.models.ngram import ngram_bits
    from tokstudy.models.tokenizing import stream_of
    from tokstudy.tokenizers.encoding import encode_corpus

    counted, scored = (stream_of(tokenizer, encode_corpus(tokenizer, corpus)) for corpus in (train, held_out))
    return {"bits_per_byte": str(ngram_bits(counted, scored, order=5).sum() / held_out.n_bytes).encode()}
