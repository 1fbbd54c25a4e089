"""`forecast`: from the signals to a difference in bits per byte, by coefficients that ship with the package."""

import warnings
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tokstudy.core.settings import Settings
from tokstudy.forecasting.signals import SIGNALS, signals
from tokstudy.models.recipe import Recipe
from tokstudy.text.corpus import Corpus
from tokstudy.text.holdout import script_width
from tokstudy.text.reading import CorpusSource, read_corpus
from tokstudy.tokenizers.families import SAME_SIZE, default_size
from tokstudy.tokenizers.loading import load_named
from tokstudy.tokenizers.pretokens import Pretokens
from tokstudy.tokenizers.protocol import Tokenizer
from tokstudy.tokenizers.training import train_on_pretokens


class Forecaster(Settings):
    """Notebook 10 fits these, and checks that it gets the shipped ones."""

    coefficients: dict[str, float]
    margin: float
    """Half of a 95% interval, in log bits per byte."""
    languages: list[str]
    sizes: list[int]
    """Those that it was fitted and tested on. The middle one is the default BPE's."""
    tokenizer_bytes: int
    model_bytes: int
    english_bytes_a_token: float
    recipe: Recipe

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """From the columns of `signals`. Outside the tested sizes there is no interval."""
        logarithm = table[SIGNALS] @ pd.Series(self.coefficients)
        is_tested = table["vocab_size"].between(self.sizes[0] / SAME_SIZE, self.sizes[-1] * SAME_SIZE)
        margin = (self.margin / table["sample_share"]).where(is_tested)  # on short texts the error grew more slowly
        ends = {"difference": logarithm, "low": logarithm - margin, "high": logarithm + margin}
        return np.expm1(pd.DataFrame(ends)).assign(vocab_size=table["vocab_size"], size_is_tested=is_tested)


@cache
def shipped() -> Forecaster:
    return Forecaster.model_validate_json(Path(__file__).with_name("forecaster.json").read_bytes())


def default_bpe(corpus: Corpus) -> Tokenizer:
    """Trained on about as much of the text as the study's tokenizers were, in any script."""
    text = corpus.sample(round(shipped().tokenizer_bytes * script_width(corpus.sample(100_000))))
    return train_on_pretokens(Pretokens.of(text, "words"), "bpe", [default_size(shipped().sizes)])[0]


def forecast(tokenizers: Mapping[str, Any], corpus: CorpusSource) -> pd.DataFrame:
    """How many more bits per byte the study's small model would need on this text with each tokenizer.

    `difference` is relative to the default BPE trained on the corpus, and negative is better; `low` and `high` are a
    95% interval. Where `size_is_tested` is false, it only ranks tokenizers of about one size. A tokenizer that
    changes a tenth of the text gets no forecast.
    """
    loaded, text = load_named(tokenizers), read_corpus(corpus)
    table = shipped().predict(signals(loaded, text, default_bpe(text)))
    if lossy := [str(name) for name in table.index[table["difference"].isna()]]:
        warnings.warn(f"no forecast for {', '.join(lossy)}: the tokens do not spell the text exactly", stacklevel=2)
    if outside := [str(name) for name in table.index[~table["size_is_tested"] & table["difference"].notna()]]:
        smallest, *_, largest = shipped().sizes
        warnings.warn(
            f"the forecast was tested from {smallest:,} to {largest:,} entries; it ranks {', '.join(outside)} only "
            "against tokenizers of about the same size",
            stacklevel=2,
        )
    return table
