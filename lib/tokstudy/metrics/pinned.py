"""The pinned treebanks, lexical-decision lists and parallel text that `language=` stands for."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from tokstudy.core.names import require_known
from tokstudy.metrics.morphology import read_gold
from tokstudy.text.corpus import Corpus
from tokstudy.text.pins import all_pins, fetch, pins
from tokstudy.text.reading import read_corpus
from tokstudy.text.serbian import to_cyrillic

PAPER_LANGUAGES = ("en", "tr", "it", "fa", "zh", "th", "ur", "am", "vi")
"""Those of Lopardo et al. The Gini is always over these, so that its values can be compared."""
_GROUPS = ("ud", "lexical_decision", "parallel")


def check_language(language: str) -> str:
    return require_known("language", language, sorted({p.language for p in all_pins() if p.group in _GROUPS} - {"-"}))


def pinned_gold(language: str) -> pd.DataFrame | None:
    """The Serbian treebank is in Latin script: `sr-Latn` takes it as it is, and `sr` in Cyrillic."""
    files = fetch(pins(group="ud", language=language.removesuffix("-Latn")))
    return read_gold(files, to_cyrillic if language == "sr" else str) if files else None


def pinned_lexical_decision(language: str) -> Path | None:
    return next(iter(fetch(pins(group="lexical_decision", language=language, repo="norare-data"))), None)


def pinned_parallel(languages: Iterable[str] = PAPER_LANGUAGES) -> dict[str, Corpus]:
    """NTREX, by language, without the white space that ends a few of its lines."""
    files = {language: fetch(pins(group="parallel", language=language))[0] for language in languages}
    return {language: read_corpus([line.strip() for line in read_corpus(file)]) for language, file in files.items()}
