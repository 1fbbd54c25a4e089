"""Reading a stream with a model, in windows: the cost of each token, and the states."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from tokstudy.core.arrays import batch_slices, bounds_of, ranges
from tokstudy.models import kernels
from tokstudy.models.causal import CausalModel
from tokstudy.models.stream import Batch, Stream
from tokstudy.models.tokenizing import to_stream


class Windows(NamedTuple):
    """As places in the stream: each predicts the tokens from `first` up to `stop`, and scores some."""

    first: np.ndarray
    first_scored: np.ndarray
    stop: np.ndarray


def scoring_windows(
    stream: Stream, context: int, unit: str, n_given: np.ndarray | int = 0, n_unread: np.ndarray | int = 0
) -> Windows:
    """Windows that overlap by half within each text.

    Every token after a text's start token and `n_given` more is scored exactly once, having seen all before it
    or half a context. The first `n_unread` places of a text are not shown to the model.
    """
    ends, stride, start_places = stream.ends(unit), context // 2, stream.text_bounds[:-1]
    text_ends, scored_from = ends[stream.text_bounds[1:] - 1], ends[start_places + n_given]
    first_starts = np.maximum(ends[start_places + n_unread], np.minimum(scored_from + stride, text_ends) - context)
    n_windows = 1 + np.ceil((text_ends - first_starts - context).clip(0) / stride).astype(np.int64)
    rank = ranges(np.zeros_like(n_windows), n_windows)
    starts = np.repeat(first_starts, n_windows) + rank * stride
    scored_starts = np.where(rank == 0, np.repeat(scored_from, n_windows), starts + context - stride)
    stops = np.minimum(starts + context, np.repeat(text_ends, n_windows))
    places = np.searchsorted(ends, [starts, scored_starts, stops], side="right")
    return Windows(*places[:, places[2] > places[1]])


def text_bits(model: CausalModel, texts: Sequence[str]) -> np.ndarray:
    """Each text is scored alone, after a start token."""
    stream = to_stream(model.tokenizer, texts, model.start_id)
    nats, _ = token_nats(model, stream, scoring_windows(stream, model.context, model.context_unit))
    return np.add.reduceat(nats, stream.text_bounds[:-1]) / math.log(2)


def token_nats(
    model: CausalModel, stream: Stream, windows: Windows, known_bytes: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """By place in the stream, the loss of each scored token, and whether the model's best guess misses it.

    Guesses are made only given `known_bytes`: for each token, how many of its first bytes the guess may take as read.
    """
    nats, is_missed = np.zeros(len(stream.ids)), np.zeros(len(stream.ids), bool)
    surfaces = model.tokenizer.surfaces
    by_surface = sorted(range(len(surfaces)), key=surfaces.__getitem__) if known_bytes is not None else []

    @cache
    def longer_entries(known: bytes) -> np.ndarray:
        bounds = (
            bisect_left(by_surface, key, key=surfaces.__getitem__) for key in (known + b"\0", known + b"\xff\xff")
        )
        return np.array(by_surface[slice(*bounds)])

    for batch, scored, places in _batches(model, stream, windows):
        for logits in model.network.logits(batch, scored):
            here, places = places[: len(logits)], places[len(logits) :]
            targets, losses = stream.ids[here].astype(np.int64), np.empty(len(here), np.float32)
            if targets.max() >= logits.shape[1]:
                raise ValueError(f"{model.tokenizer.name} has more entries than the model's {logits.shape[1]:,}")
            if known_bytes is not None:
                guesses = logits.argmax(axis=1)
                for row in np.flatnonzero(known_bytes[here]):
                    target, n_known = surfaces[targets[row]], known_bytes[here[row]]
                    allowed = longer_entries(target[:n_known]) if n_known < len(target) else targets[row : row + 1]
                    guesses[row] = allowed[logits[row, allowed].argmax()]
                is_missed[here] = guesses != targets
            kernels.cross_entropy(logits, targets, 1.0, losses)
            nats[here] = losses
    return nats, is_missed


def mean_states(model: CausalModel, stream: Stream) -> np.ndarray:
    """For each text, the model's last layer averaged over its bytes."""
    totals, weights = None, np.zeros(len(stream.text_bounds) - 1)
    for batch, scored, places in _batches(model, stream, scoring_windows(stream, model.context, model.context_unit)):
        states, n_bytes = model.network.states(batch), stream.entry_bytes[batch.inputs] * scored
        texts = (
            np.searchsorted(stream.text_bounds, places[bounds_of(np.add.reduceat(scored, batch.bounds[:-1]))[:-1]]) - 1
        )
        totals = np.zeros((len(weights), states.shape[1])) if totals is None else totals
        np.add.at(totals, texts, np.add.reduceat(states * n_bytes[:, None].astype(np.float32), batch.bounds[:-1]))
        np.add.at(weights, texts, np.add.reduceat(n_bytes, batch.bounds[:-1]))
    return totals / weights[:, None].clip(1)


def _batches(model: CausalModel, stream: Stream, windows: Windows) -> Iterator[tuple[Batch, np.ndarray, np.ndarray]]:
    """Windows of like length, a mask of the scored targets, and their places in the stream."""
    order = np.argsort(windows.stop - windows.first, kind="stable")
    for chosen in batch_slices(bounds_of((windows.stop - windows.first)[order]), model.network.tokens_at_once):
        first, first_scored, stop = (places[order[chosen]] for places in windows)
        batch = stream.batch(first, stop)
        scored = batch.positions >= np.repeat(first_scored - first, stop - first)
        yield batch, scored, ranges(first_scored, stop - first_scored)
