"""From a model's results by document and by item to its rows of the table `scores`."""

import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from tokstudy.core.tables import REQUIRED_COLUMNS
from tokstudy.tasks.catalogue import load_tasks
from tokstudy.tasks.task import Task
from tokstudy.text.preparation import in_documents
from tokstudy.text.reading import CorpusSource, read_corpus


def text_scores(documents: pd.DataFrame, keys: list[str], bits: str = "bits") -> pd.DataFrame:
    """Bits per byte for each group of `keys`, with documents as what was sampled."""
    from tokstudy.statistics import clustered_ratio  # every public function would wait for SciPy and statsmodels

    scores = clustered_ratio(documents, keys, "document", bits, "n_bytes")
    task = bits.replace("bits", "bits_per_byte")
    return scores.reset_index().assign(task=task, family="perplexity", higher_is_better=False, generated=False)


def task_scores(items: pd.DataFrame, keys: list[str], tasks: Mapping[str, Task]) -> pd.DataFrame:
    """Accuracy on each task, for each group of `keys`."""
    from tokstudy.statistics import clustered_ratio

    scores = clustered_ratio(items.assign(n=1), [*keys, "task"], "cluster", "credit", "n").drop(columns="items")
    described = [(name, task.family, task.chance, len(task.scored), task.is_generated) for name, task in tasks.items()]
    about = pd.DataFrame(described, columns=["task", "family", "chance", "items", "generated"])
    return scores.reset_index().merge(about).assign(higher_is_better=True)


def score_models(
    models: Mapping[str, Any],
    corpus: CorpusSource | None = None,
    *,
    language: str,
    tasks: Iterable[str] | None = None,
    task_file: str | os.PathLike[str] | None = None,
    n_items: int | None = 1000,
    suite: str = "own",
    device: str = "auto",
) -> pd.DataFrame:
    """Rows of the table `scores` for causal models: Hub ids, folders, `transformers` models or (model, tokenizer).

    Each gets the language's tasks, or those named, sampled down to `n_items`; and bits per byte on `corpus`, from
    which some tasks are also generated. A model's name also stands for its tokenizer, and its seed is 0.
    """
    from tokstudy.models.answering import answer  # seconds to import
    from tokstudy.models.hardware import choose_hardware
    from tokstudy.models.loading import load_model
    from tokstudy.models.scoring import text_bits

    if not isinstance(models, Mapping) or not models:
        raise TypeError("models must be a dict from names to models, such as {'gpt2': 'openai-community/gpt2'}")
    text = None if corpus is None else in_documents(read_corpus(corpus))
    own_file = None if task_file is None else Path(task_file).expanduser()
    loaded = load_tasks(language, text or (), n_items, own_file=own_file, names=tasks)
    if text is None and not loaded:
        raise ValueError(f"there is nothing to score: no corpus, and no task in {language!r}")
    rows = []
    for name, source in models.items():
        source, tokenizer = source if isinstance(source, tuple) else (source, None)
        model = load_model(source, tokenizer, choose_hardware(device).device)
        own = {"model": name, "parameters": model.n_parameters, "trunk_parameters": model.n_trunk_parameters}
        if text is not None:
            documents = {"document": text.documents, "bits": text_bits(model, text), "n_bytes": text.text_bytes}
            rows.append(text_scores(pd.DataFrame(documents | own), list(own)))
        if loaded:
            items = pd.concat([answer(model, task).assign(task=title, **own) for title, task in loaded.items()])
            rows.append(task_scores(items, list(own), loaded))
    table = pd.concat(rows, ignore_index=True).assign(suite=suite, language=language, seed=0)
    table = table.assign(tokenizer=table["model"], train_flops=math.nan, train_bytes=math.nan)
    return table.reindex(columns=[*REQUIRED_COLUMNS["scores"].split(), "generated"])
