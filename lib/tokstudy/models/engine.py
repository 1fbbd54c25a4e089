"""What computes a model's loss and gradients, chosen by the device that holds its weights."""

from typing import Protocol

import torch

from tokstudy.models.fused import FusedEngine
from tokstudy.models.llama import Llama
from tokstudy.models.stream import Batch


class Engine(Protocol):
    def backward(self, batch: Batch, scale: float) -> float:
        """Return the summed loss in nats, and give the weights the gradient of `scale` times that."""


def engine_for(model: Llama, dtype: torch.dtype) -> Engine:
    if model.embedding.is_cpu:
        return FusedEngine(model, dtype)
    from tokstudy.models.portable import PortableEngine  # seconds to import

    return PortableEngine(model, dtype)
