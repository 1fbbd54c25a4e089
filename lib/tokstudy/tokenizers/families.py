"""Which of a suite's tokenizers are alike: in size, or in being only a baseline."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tokstudy.tokenizers.designs import BYTES, tokenizer_name

SAME_SIZE = 1.1
DEFAULT_DESIGN = "bpe-words"


def size_classes(sizes: pd.Series) -> pd.Series:
    """For each vocabulary size, the largest of those like it: a size is only a request, and some fall short."""
    distinct = np.unique(sizes)
    tops = distinct[np.append(distinct[1:] > SAME_SIZE * distinct[:-1], True)]
    return pd.Series(tops[np.searchsorted(tops, sizes)], sizes.index)


def is_baseline(families: pd.Series) -> pd.Series:
    """Plain bytes, and the designs that are bad on purpose."""
    return families.str.match(f"{BYTES}$|control").astype(bool)


def default_size(sizes: Sequence[int]) -> int:
    return sorted(sizes)[len(sizes) // 2]


def default_name(sizes: Sequence[int]) -> str:
    """Of the BPE against which a forecast is given."""
    return tokenizer_name(DEFAULT_DESIGN, default_size(sizes))
