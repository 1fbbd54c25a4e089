"""Training a model: Muon on the trunk's matrices, AdamW on the embedding and the norms."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tokstudy.models.engine import engine_for
from tokstudy.models.hardware import Hardware
from tokstudy.models.llama import Llama
from tokstudy.models.muon import Muon
from tokstudy.models.recipe import Recipe
from tokstudy.models.stream import Batch, Stream, training_batches


@dataclass(frozen=True)
class History:
    """What each step saw, and its loss."""

    bits: np.ndarray
    n_bytes: np.ndarray
    n_tokens: np.ndarray
    flops: int
    seconds: float


@dataclass(frozen=True)
class Weights:
    """A model's weights, by how they are optimised."""

    matrices: list[torch.Tensor]
    embeddings: list[torch.Tensor]
    gains: list[torch.Tensor]
    """The norms, and any biases."""


def descend(
    weights: Weights,
    backward: Callable[[Batch, float], float],
    batches: Iterable[Batch],
    recipe: Recipe,
    dtype: torch.dtype,
) -> Iterator[tuple[Batch, float]]:
    """The training loop of every model. Yields each batch with its loss in bits, once its step is taken."""
    optimisers = _optimisers(weights, recipe, dtype)
    peak_rates = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    # A constant, so that every byte weighs the same whatever it is tokenized into.
    scale = 1 / (recipe.windows_per_step * recipe.context)
    for step, batch in enumerate(batches):
        nats = backward(batch, scale)
        if not math.isfinite(nats):
            raise FloatingPointError(f"the loss is {nats} at step {step}; lower trunk_rate or embedding_rate")
        for group, rate in peak_rates:
            group["lr"] = rate * recipe.rate_factor(step)
        for optimiser in optimisers:
            optimiser.step()
        yield batch, nats / math.log(2)


def train(model: Llama, stream: Stream, recipe: Recipe, dtype: torch.dtype, seed: int) -> History:
    """Train `model` in place, on the device that holds it. `seed` orders the text."""
    weights = Weights([model.attention, model.feed_forward], [model.embedding], [model.gains])
    descent = descend(weights, engine_for(model, dtype).backward, training_batches(stream, recipe, seed), recipe, dtype)
    started = time.perf_counter()
    steps = [(bits, batch.n_bytes, len(batch.targets), (batch.positions + 1).sum()) for batch, bits in descent]
    bits, n_bytes, n_tokens, n_attended_pairs = map(np.array, zip(*steps, strict=True))
    flops = model.training_flops(int(n_tokens.sum()), int(n_attended_pairs.sum()))
    return History(bits, n_bytes, n_tokens, flops, time.perf_counter() - started)


def train_new(stream: Stream, recipe: Recipe, hardware: Hardware, seed: int) -> tuple[Llama, History]:
    model = Llama.initial(recipe, stream.vocab_size, stream.start_id, seed).to(hardware.device)
    return model, train(model, stream, recipe, hardware.dtype, seed)


def _optimisers(weights: Weights, recipe: Recipe, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
    muon = Muon(
        weights.matrices,
        lr=recipe.trunk_rate,
        momentum=recipe.trunk_momentum,
        weight_decay=recipe.weight_decay,
        steps=recipe.newton_schulz_steps,
        dtype=dtype,
    )
    gains: dict[str, Any] = {"params": weights.gains, "lr": recipe.embedding_rate / 3, "weight_decay": 0}
    adamw = torch.optim.AdamW(
        [{"params": weights.embeddings}, gains],
        lr=recipe.embedding_rate,
        betas=(0.0, 0.99),  # momentum made the embedding learn more slowly
        weight_decay=recipe.weight_decay,
        fused=True,
    )
    return [muon, adamw]
