"""Metrics of a vocabulary alone, with no text."""

import math
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import chain
from typing import TypeVar

import numpy as np
import pyarrow as pa

from tokstudy.metrics.distribution import ratio
from tokstudy.tokenizers.protocol import Tokenizer

Result = TypeVar("Result")
_TOKENIZERS_REMEMBERED = 32


def once_per_tokenizer(function: Callable[[Tokenizer], Result]) -> Callable[[Tokenizer], Result]:
    """Remember recent results by fingerprint: with a small corpus, the vocabulary is most of the work."""
    results: dict[str, Result] = {}

    @wraps(function)
    def remembered(tokenizer: Tokenizer) -> Result:
        if tokenizer.fingerprint not in results:
            if len(results) >= _TOKENIZERS_REMEMBERED:
                del results[next(iter(results))]
            results[tokenizer.fingerprint] = function(tokenizer)
        return results[tokenizer.fingerprint]

    return remembered


@once_per_tokenizer
def surface_array(tokenizer: Tokenizer) -> pa.LargeBinaryArray:
    return pa.array(tokenizer.surfaces, pa.large_binary())


@once_per_tokenizer
def vocabulary_metrics(tokenizer: Tokenizer) -> dict[str, float]:
    n_ordinary = tokenizer.vocab_size - len(tokenizer.special_ids)
    data, starts, lengths = _flat(surface_array(tokenizer))
    n_leading_space = int((data[starts[lengths > 0]] == ord(" ")).sum())
    n_in_merges = len(set(chain.from_iterable(tokenizer.merges))) if tokenizer.merges else math.nan
    return {
        "leading_space_tokens_count": n_leading_space,
        "leading_space_tokens_share": ratio(n_leading_space, n_ordinary),
        "used_in_merges": n_in_merges,
        "final_tokens_count": n_ordinary - n_in_merges,
        "affix_of_other_count": count_affixes(surface_array(tokenizer)),
    }


def count_affixes(strings: Iterable[bytes]) -> int:
    """How many distinct strings are a proper prefix or suffix of another."""
    data, starts, lengths = _flat(pa.array(strings, pa.large_binary()).unique())
    starts, lengths = starts[lengths > 0], lengths[lengths > 0]
    return int(
        (_is_prefix(data, starts, lengths) | _is_prefix(data[::-1], len(data) - starts - lengths, lengths)).sum()
    )


def _flat(strings: pa.LargeBinaryArray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(strings) + 1)
    return np.frombuffer(data, np.uint8, bounds[-1]), bounds[:-1], np.diff(bounds)


def _is_prefix(data: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Sorted, a prefix stands just before a string that it begins. The sort reads four bytes at a time."""
    padded = np.concatenate([data, np.zeros(4, np.uint8)])
    quads = np.ndarray(len(data), ">u4", padded.data, strides=1)
    found = np.zeros(len(starts), bool)
    rows, groups, depth = np.arange(len(starts)), np.zeros(len(starts), np.int64), 0
    while len(rows):
        left = np.minimum(lengths[rows] - depth, 5)  # 5: the string goes on
        unread = 8 * (4 - left).clip(min=0)
        heads = groups << 32 | quads[starts[rows] + depth].astype(np.int64) >> unread << unread
        order = np.argsort(heads << 3 | left)
        rows, heads, left, unread = rows[order], heads[order], left[order], unread[order]
        begins_next = heads[1:] >> unread[:-1] == heads[:-1] >> unread[:-1]
        found[rows[:-1][begins_next & (left[:-1] < 5)]] = True
        tied = begins_next & (left[:-1] == 5)
        undecided = np.append(tied, False) | np.append(False, tied)
        rows, groups, depth = rows[undecided], np.cumsum(np.append(False, ~tied))[undecided], depth + 4
    return found
