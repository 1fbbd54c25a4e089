"""The words of a text that a tokenizer loses, and those that it cuts into far more tokens than another does."""

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from tokstudy.metrics.loss import lost_bytes
from tokstudy.text.units import Units
from tokstudy.tokenizers.encoding import encode_distinct, pieces
from tokstudy.tokenizers.protocol import Tokenizer

LONGEST_SHOWN = 30


def faults(tokenizer: Tokenizer, better: Tokenizer, words: Units, n_each: int = 5) -> pd.DataFrame:
    """The worst few of each `fault`, by what they cost in all. A word without spaces is cut short."""
    words = words.relabelled(pc.utf8_slice_codeunits(words.distinct, 0, LONGEST_SHOWN))
    tokens = encode_distinct(tokenizer, words.distinct)
    lost = lost_bytes(tokenizer, words.distinct, tokens)
    extra = np.diff(tokens.bounds) - np.diff(encode_distinct(better, words.distinct).bounds)
    rows = []
    for fault, costs in {
        "loses": lost * words.counts,
        "splits": extra * (extra > 1) * (lost == 0) * words.counts,
    }.items():
        for index in (index for index in np.argsort(-costs, kind="stable")[:n_each] if costs[index] > 0):
            word = words.distinct[index].as_py()
            result = tokenizer.decode(tokens[index].tolist()) if fault == "loses" else "|".join(pieces(tokenizer, word))
            rows.append((fault, _visible(word), _visible(result), len(tokens[index]), words.counts[index]))
    return pd.DataFrame(rows, columns=["fault", "word", "becomes", "tokens", "occurrences"])


def _visible(text: str) -> str:
    """What is lost is often a character that shows as nothing."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text.strip(" "))
