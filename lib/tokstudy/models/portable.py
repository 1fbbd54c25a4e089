"""A Llama's loss and gradients through `transformers` and autograd: the route for a GPU."""

import numpy as np
import torch
from torch import Tensor
from torch.func import functional_call
from transformers import LlamaConfig, LlamaModel

from tokstudy.models.llama import Llama
from tokstudy.models.stream import Batch

LENGTH_MULTIPLE = 16  # few shapes, for the GPU's allocator and kernels


class PortableEngine:
    def __init__(self, model: Llama, dtype: torch.dtype) -> None:
        self.model, self.dtype = model, dtype
        self.device = model.embedding.device
        # Only the architecture and the rotary table are used: the weights come from `model` at each call.
        self.trunk = LlamaModel(LlamaConfig.from_dict(dict(model.config))).to(self.device)

    @torch.no_grad()
    def nats(self, batch: Batch, scored: np.ndarray) -> np.ndarray:
        return self._losses(self.model, batch, scored).cpu().numpy()

    def backward(self, batch: Batch, scale: float) -> float:
        tracked = Llama(self.model.config, *(stack.detach().requires_grad_() for stack in self.model.stacks))
        nats = self._losses(tracked, batch, slice(None)).sum()
        for stack, gradient in zip(self.model.stacks, torch.autograd.grad(nats * scale, tracked.stacks), strict=True):
            stack.grad = gradient
        return nats.item()

    def _losses(self, model: Llama, batch: Batch, scored: np.ndarray | slice) -> Tensor:
        lengths = np.diff(batch.bounds)
        windows, positions = np.repeat(np.arange(len(lengths)), lengths), batch.positions
        # Padding follows each window, where causal attention never looks, and is never scored.
        padded = np.zeros((len(lengths), lengths.max() + -lengths.max() % LENGTH_MULTIPLE), np.int64)
        padded[windows, positions] = batch.inputs
        inputs, targets, windows_scored, positions_scored = (
            torch.from_numpy(array).to(self.device)
            for array in (padded, batch.targets[scored], windows[scored], positions[scored])
        )
        weights = {name.removeprefix("model."): weight for name, weight in model.named_weights().items()}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            hidden = functional_call(self.trunk, weights, (inputs,), {"use_cache": False}).last_hidden_state
            logits = hidden[windows_scored, positions_scored] @ model.embedding.T
        return torch.nn.functional.cross_entropy(logits.float(), targets, reduction="none")
