"""Training a Llama: Muon on the trunk's matrices, AdamW on the embedding and the norms."""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from tokstudy.models.engine import engine_for
from tokstudy.models.hardware import Hardware
from tokstudy.models.llama import Llama
from tokstudy.models.muon import Muon
from tokstudy.models.recipe import Recipe
from tokstudy.models.stream import Stream, training_batches


@dataclass(frozen=True)
class History:
    """What each step saw, and its loss."""

    bits: np.ndarray
    n_bytes: np.ndarray
    n_tokens: np.ndarray
    flops: int
    seconds: float


def train(model: Llama, stream: Stream, recipe: Recipe, dtype: torch.dtype, seed: int) -> History:
    """Train `model` in place, on the device that holds it. `seed` orders the text."""
    engine, optimisers = engine_for(model, dtype), _optimisers(model, recipe, dtype)
    peak_rates = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    # A constant, so that every byte weighs the same whatever it is tokenized into.
    scale = 1 / (recipe.windows_per_step * recipe.context)
    steps, n_attended_pairs, started = [], 0, time.perf_counter()
    for step, batch in enumerate(training_batches(stream, recipe, seed)):
        nats = engine.backward(batch, scale)
        if not math.isfinite(nats):
            raise FloatingPointError(f"the loss is {nats} at step {step}; lower trunk_rate or embedding_rate")
        for group, rate in peak_rates:
            group["lr"] = rate * recipe.rate_factor(step)
        for optimiser in optimisers:
            optimiser.step()
        steps.append((nats / math.log(2), batch.n_bytes, len(batch.targets)))
        n_attended_pairs += int((batch.positions + 1).sum())
    bits, n_bytes, n_tokens = map(np.array, zip(*steps, strict=True))
    flops = model.training_flops(int(n_tokens.sum()), n_attended_pairs)
    return History(bits, n_bytes, n_tokens, flops, time.perf_counter() - started)


def train_new(stream: Stream, recipe: Recipe, hardware: Hardware, seed: int) -> tuple[Llama, History]:
    model = Llama.initial(recipe, stream.vocab_size, stream.start_id, seed).to(hardware.device)
    return model, train(model, stream, recipe, hardware.dtype, seed)


def _optimisers(model: Llama, recipe: Recipe, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
    muon = Muon(
        [model.attention, model.feed_forward],
        lr=recipe.trunk_rate,
        momentum=recipe.trunk_momentum,
        weight_decay=recipe.weight_decay,
        steps=recipe.newton_schulz_steps,
        dtype=dtype,
    )
    gains: dict[str, Any] = {"params": [model.gains], "lr": recipe.embedding_rate / 3, "weight_decay": 0}
    adamw = torch.optim.AdamW(
        [{"params": [model.embedding]}, gains],
        lr=recipe.embedding_rate,
        betas=(0.0, 0.99),  # momentum made the embedding learn more slowly
        weight_decay=recipe.weight_decay,
        fused=True,
    )
    return [muon, adamw]
