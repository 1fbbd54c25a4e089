"""The study's costly steps. Each declares the code that it depends on; other edits recompute nothing.

Models' modules are imported inside the steps, so that training a tokenizer does not wait for PyTorch.
"""

import json
import random
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from tokstudy.core.cache import step
from tokstudy.core.files import Files
from tokstudy.models.recipe import Recipe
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
    + _modules("tokenizers", "alphabet encoding huggingface pretokenizers protocol spec")
)
_TRAINING = (
    _ENCODING
    + _modules("lexicons", "candidates cuts hunspell segmenting trie")
    + _modules("tokenizers", "designs merging morphs pretokens training")
)
_LOADING = (
    _ENCODING + _modules("text", "pins") + _modules("tokenizers", "formats loading sentencepiece_model tiktoken_ranks")
)
_METRICS = (
    _LOADING
    + _modules("text", "reading serbian treebanks")
    + _modules(
        "metrics",
        "arithmetic boundaries chunkability code counting distribution fairness loss measuring morphology pinned "
        "published reconstruction usage ustatistic utf8 vocabulary words",
    )
)
_STREAM = _ENCODING + _modules("models", "recipe stream")
_LLAMA = _STREAM + _modules("models", "engine fused hardware kernels llama portable")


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


@step(_LLAMA + _modules("models", "masked muon training"), libraries=["torch", "transformers"])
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


@step(_LLAMA + _modules("models", "muon training"), libraries=["numba", "torch"])
def train_model(tokenizer: Tokenizer, corpus: Corpus, recipe: Recipe, hardware: "Hardware", seed: int) -> Files:
    """A folder that `transformers` loads, with the loss of each step and a record of the training."""
    from tokstudy.models.stream import to_stream
    from tokstudy.models.training import train_new

    model, history = train_new(to_stream(tokenizer, corpus), recipe, hardware, seed)
    steps = pd.DataFrame({"bits": history.bits, "n_bytes": history.n_bytes, "n_tokens": history.n_tokens})
    record = {
        "seed": seed,
        **hardware.model_dump(),
        "parameters": model.n_parameters,
        "trunk_parameters": model.n_trunk_parameters,
        "train_flops": history.flops,
        "train_bytes": int(history.n_bytes.sum()),
        "train_tokens": int(history.n_tokens.sum()),
        "seconds": history.seconds,
        "recipe": recipe.model_dump(),
    }
    return {
        **tokenizer.files(),
        **model.files(),
        "history.csv": steps.to_csv(index=False).encode(),
        "training.json": json.dumps(record, indent=2).encode(),
    }


@step(_LLAMA + _modules("models", "ngram scoring"), libraries=["numba", "torch"])
def score_text(model: Files, tokenizer: Tokenizer, recipe: Recipe, device: str, train: Corpus, corpus: Corpus) -> Files:
    """For each text of `corpus`, its bits under the model and under a 5-gram counted on `train`."""
    from tokstudy.models.llama import Llama
    from tokstudy.models.ngram import ngram_bits
    from tokstudy.models.scoring import model_bits
    from tokstudy.models.stream import to_stream

    stream = to_stream(tokenizer, corpus)
    texts = {
        "document": corpus.documents,
        "n_bytes": corpus.text_bytes,
        "bits": model_bits(Llama.from_files(model).to(device), stream, recipe.context, recipe.context_unit),
        "ngram_bits": ngram_bits(to_stream(tokenizer, train), stream, order=5),
    }
    return {"bits.csv": pd.DataFrame(texts).to_csv(index=False).encode()}
