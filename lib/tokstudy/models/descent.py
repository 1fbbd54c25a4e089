"""One step of training, for every model: Muon on the trunk's matrices, AdamW on the embedding and the norms."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, cast

import torch
from torch import Tensor, distributed

from tokstudy.models.muon import Muon
from tokstudy.models.recipe import Recipe
from tokstudy.models.stream import Batch


@dataclass(frozen=True)
class Weights:
    """A model's weights, by how they are optimised."""

    matrices: list[Tensor]
    embeddings: list[Tensor]
    gains: list[Tensor]
    """The norms, and any biases."""


class Descent:
    """`backward(batch, scale)` returns the summed loss in nats, and sets the gradient of `scale` times that."""

    def __init__(
        self, weights: Weights, backward: Callable[[Batch, float], float], recipe: Recipe, dtype: torch.dtype
    ) -> None:
        self.weights = [*weights.matrices, *weights.embeddings, *weights.gains]
        self.backward, self.recipe, self.n_steps = backward, recipe, 0
        self.optimisers = _optimisers(weights, recipe, dtype)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["peak_lr"] = group["lr"]

    def step(self, batch: Batch) -> float:
        """Learn from a batch, and return its loss in bits."""
        nats = self._backward_in_parts(batch)
        if not math.isfinite(nats):
            raise FloatingPointError(f"the loss is {nats} at step {self.n_steps}; lower trunk_rate or embedding_rate")
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak_lr"] * self.recipe.rate_factor(self.n_steps)
            optimiser.step()
        self.n_steps += 1
        return nats / math.log(2)

    def state(self) -> dict[str, Any]:
        optimisers = [optimiser.state_dict() for optimiser in self.optimisers]
        return {"n_steps": self.n_steps, "weights": self.weights, "optimisers": optimisers}

    def restore(self, state: dict[str, Any]) -> None:
        self.n_steps = state["n_steps"]
        for weight, saved in zip(self.weights, state["weights"], strict=True):
            weight.data.copy_(saved)
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)

    def _backward_in_parts(self, batch: Batch) -> float:
        """Each process takes its share of the windows, as many at once as fit, and the gradients are summed."""
        # A constant, so that every byte weighs the same whatever it is tokenized into.
        scale = 1 / (self.recipe.windows_per_step * self.recipe.context)
        is_shared = distributed.is_available() and distributed.is_initialized()
        rank, n_processes = (distributed.get_rank(), distributed.get_world_size()) if is_shared else (0, 1)
        size = min(math.ceil(len(batch) / n_processes), self.recipe.windows_at_once or len(batch))
        if size == len(batch) and not is_shared:
            return self.backward(batch, scale)
        totals = [torch.zeros_like(weight) for weight in self.weights]
        nats = totals[0].new_zeros(())
        for start in range(rank * size, len(batch), n_processes * size):
            nats += self.backward(batch[start : start + size], scale)
            for total, weight in zip(totals, self.weights, strict=True):
                total += cast(Tensor, weight.grad)
        for total in (nats, *totals) if is_shared else ():
            distributed.all_reduce(total)
        for total, weight in zip(totals, self.weights, strict=True):
            weight.grad = total
        return nats.item()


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
