"""Corpora on disk, in the form that `datasets` reads."""

from collections.abc import Mapping
from pathlib import Path

from tokstudy.text.corpus import Corpus
from tokstudy.text.reading import read_corpus


def save_corpora(folder: Path, corpora: Mapping[str, Corpus]) -> None:
    """Save as a `datasets.DatasetDict`, with a subfolder for each corpus."""
    import datasets

    datasets.disable_progress_bars()
    datasets.DatasetDict({name: corpus.to_dataset() for name, corpus in corpora.items()}).save_to_disk(folder)


def load_corpus(folder: Path) -> Corpus:
    from datasets import Dataset

    return read_corpus(Dataset.load_from_disk(folder))
