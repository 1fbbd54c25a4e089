"""Text as one stream of tokens, cut into windows that hold the same bytes whatever the tokenizer."""

import io
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import chain, count, islice

import numpy as np

from tokstudy.core.arrays import bounds_of, ranges
from tokstudy.core.files import Files
from tokstudy.models.recipe import Recipe


@dataclass(frozen=True)
class Batch:
    """Windows end to end, unpadded: window i is `inputs[bounds[i]:bounds[i + 1]]`."""

    inputs: np.ndarray
    targets: np.ndarray
    bounds: np.ndarray
    window_bytes: np.ndarray

    def __len__(self) -> int:
        return len(self.window_bytes)

    def __getitem__(self, windows: slice) -> "Batch":
        start, stop, _ = windows.indices(len(self))
        bounds = self.bounds[start : stop + 1]
        tokens = slice(bounds[0], bounds[-1])
        return Batch(self.inputs[tokens], self.targets[tokens], bounds - bounds[0], self.window_bytes[windows])

    def padded(self, multiple: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The inputs with a row for each window, and a mask of them. Causal attention never sees what follows."""
        lengths = np.diff(self.bounds)
        is_input = np.arange(lengths.max() + -lengths.max() % multiple) < lengths[:, None]
        rows = np.zeros(is_input.shape, np.int64)
        rows[is_input] = self.inputs
        return rows, is_input

    @cached_property
    def positions(self) -> np.ndarray:
        """Each token's place in its window."""
        lengths = np.diff(self.bounds)
        return ranges(np.zeros_like(lengths), lengths)


@dataclass(frozen=True)
class Stream:
    """Texts end to end, each after a start token, which counts as the one byte of a line break."""

    ids: np.ndarray
    entry_bytes: np.ndarray
    """By id, how many bytes an entry stands for."""
    text_bounds: np.ndarray
    """Text i, with its start token first, is `ids[text_bounds[i]:text_bounds[i + 1]]`."""

    @classmethod
    def from_files(cls, files: Files) -> "Stream":
        return cls(**{name.removesuffix(".npy"): np.load(io.BytesIO(content)) for name, content in files.items()})

    def files(self) -> Files:
        def saved(array: np.ndarray) -> bytes:
            np.save(buffer := io.BytesIO(), array)
            return buffer.getvalue()

        return {f"{field.name}.npy": saved(getattr(self, field.name)) for field in fields(self)}

    @property
    def vocab_size(self) -> int:
        return len(self.entry_bytes)

    @cached_property
    def byte_ends(self) -> np.ndarray:
        return np.cumsum(self.entry_bytes[self.ids])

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
        inputs, targets = self.ids[places - 1].astype(np.int64), self.ids[places].astype(np.int64)
        n_bytes = self.byte_ends[stop - 1] - self.byte_ends[first - 1]
        return Batch(inputs, targets, bounds_of(lengths[lengths > 0]), n_bytes[lengths > 0])

    def sum_by_text(self, values: np.ndarray) -> np.ndarray:
        """Totals of one value for each token that is not a start token."""
        n_tokens = np.diff(self.text_bounds) - 1
        return np.bincount(np.repeat(np.arange(len(n_tokens)), n_tokens), values, len(n_tokens))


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
