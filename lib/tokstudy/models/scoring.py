"""The bits that a model needs for each text of a stream."""

import math

import numpy as np
import torch

from tokstudy.core.arrays import batch_slices, bounds_of
from tokstudy.models.engine import engine_for
from tokstudy.models.llama import Llama
from tokstudy.models.stream import Stream, scoring_windows

TOKENS_AT_ONCE = 1024


def model_bits(model: Llama, stream: Stream, context: int, unit: str) -> np.ndarray:
    """Each text is scored alone, after a start token, in float32 however the model was trained."""
    engine = engine_for(model, torch.float32)
    first, first_scored, stop = scoring_windows(stream, context, unit)
    nats = [np.zeros(0)]
    for windows in batch_slices(bounds_of(stop - first), TOKENS_AT_ONCE):
        batch = stream.batch(first[windows], stop[windows])
        n_context_tokens = np.repeat((first_scored - first)[windows], (stop - first)[windows])
        nats.append(engine.nats(batch, scored=batch.positions >= n_context_tokens))
    return stream.sum_by_text(np.concatenate(nats)) / math.log(2)
