"""Text as one stream of tokens, cut into windows that hold the same bytes whatever the tokenizer."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count, islice

import numpy as np

from tokstudy.core.arrays import bounds_of, ranges
from tokstudy.models.recipe import Recipe
from tokstudy.text.corpus import Corpus
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokenizer


@dataclass(frozen=True)
class Batch:
    """Windows end to end, unpadded: window i is `inputs[bounds[i]:bounds[i + 1]]`."""

    inputs: np.ndarray
    targets: np.ndarray
    bounds: np.ndarray
    n_bytes: int

    @cached_property
    def positions(self) -> np.ndarray:
        """Each token's place in its window."""
        lengths = np.diff(self.bounds)
        return ranges(np.zeros_like(lengths), lengths)


@dataclass(frozen=True)
class Stream:
    """Texts end to end, each after a start token, which counts as the one byte of a line break."""

    ids: np.ndarray
    byte_ends: np.ndarray
    text_bounds: np.ndarray
    """Text i, with its start token first, is `ids[text_bounds[i]:text_bounds[i + 1]]`."""
    vocab_size: int

    @property
    def start_id(self) -> int:
        return int(self.ids[0])

    def ends(self, unit: str) -> np.ndarray:
        """Where each token ends, in bytes or in tokens."""
        return self.byte_ends if unit == "bytes" else np.arange(1, len(self.ids) + 1)

    def batch(self, first: np.ndarray, stop: np.ndarray) -> Batch:
        """Window i predicts the tokens from `first[i]` up to `stop[i]`, each from those before it."""
        lengths = stop - first
        places = ranges(first, lengths)
        n_bytes = int((self.byte_ends[stop - 1] - self.byte_ends[first - 1]).sum())
        return Batch(self.ids[places - 1], self.ids[places], bounds_of(lengths[lengths > 0]), n_bytes)

    def sum_by_text(self, values: np.ndarray) -> np.ndarray:
        """Totals of one value for each token that is not a start token."""
        n_tokens = np.diff(self.text_bounds) - 1
        return np.bincount(np.repeat(np.arange(len(n_tokens)), n_tokens), values, len(n_tokens))


def _start_id(tokenizer: Tokenizer) -> int:
    """The token that begins a text: the first special one."""
    candidates = tokenizer.special_ids - {tokenizer.unknown_id}
    if not candidates:
        raise ValueError(f"{tokenizer.name} has no special token with which to start a text")
    return min(candidates)


def to_stream(tokenizer: Tokenizer, corpus: Corpus) -> Stream:
    """Refuses a tokenizer that loses any of this text: it would be given an easier task."""
    tokens = encode_corpus(tokenizer, corpus)
    surfaces = np.array(tokenizer.surfaces, object)
    for index, text in enumerate(corpus):
        if b"".join(surfaces[tokens[index]].tolist()) != text.encode():
            raise ValueError(
                f"{tokenizer.name} does not keep text {index} of {corpus} exactly, "
                "so its bits per byte would not be comparable; use a lossless tokenizer"
            )
    start = _start_id(tokenizer)
    ids = np.insert(tokens.ids, tokens.bounds[:-1], start).astype(np.int64)
    n_bytes = np.array([len(surface) for surface in surfaces])
    n_bytes[start] = 1
    return Stream(ids, np.cumsum(n_bytes[ids]), tokens.bounds + np.arange(len(tokens.bounds)), len(surfaces))


def training_batches(stream: Stream, recipe: Recipe, seed: int) -> Iterator[Batch]:
    """Each epoch tiles the text with windows, shifted at random, and shuffles them.

    A window predicts the tokens that end inside it. In bytes, the windows depend on the text and the
    seed alone, so every tokenizer's model sees the same text at the same step.
    """
    ends, context = stream.ends(recipe.context_unit), recipe.context
    if ends[-1] <= 2 * context:
        raise ValueError(f"{ends[-1]} {recipe.context_unit} of text are too few for a context of {context}")
    random = np.random.default_rng(seed)
    epochs = (np.arange(1 + random.integers(context), ends[-1] - context + 1, context) for _ in count())
    window_starts = chain.from_iterable(map(random.permutation, epochs))
    for _ in range(recipe.steps):
        starts = np.fromiter(islice(window_starts, recipe.windows_per_step), np.int64)
        yield stream.batch(*np.searchsorted(ends, [starts, starts + context], side="right"))


def scoring_windows(stream: Stream, context: int, unit: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Windows that overlap by half within each text, as token places: (first, first scored, stop).

    Every token but the start tokens is scored exactly once, after the text's start or half a context.
    """
    ends, stride = stream.ends(unit), context // 2
    text_starts, text_ends = ends[stream.text_bounds[:-1]], ends[stream.text_bounds[1:] - 1]
    n_windows = 1 + np.ceil((text_ends - text_starts - context).clip(0) / stride).astype(np.int64)
    rank = ranges(np.zeros_like(n_windows), n_windows)
    starts = np.repeat(text_starts, n_windows) + rank * stride
    scored_starts = np.where(rank == 0, starts, starts + context - stride)
    stops = np.minimum(starts + context, np.repeat(text_ends, n_windows))
    first, first_scored, stop = np.searchsorted(ends, [starts, scored_starts, stops], side="right")
    scores_something = stop > first_scored
    return first[scores_something], first_scored[scores_something], stop[scores_something]
