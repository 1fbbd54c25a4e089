"""A Llama's loss and gradients through `transformers` and autograd: the route for a GPU."""

import torch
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
        self.trunk = LlamaModel(LlamaConfig.from_dict(dict(model.config)))
        self.trunk.rotary_emb.to(self.device)

    def backward(self, batch: Batch, scale: float) -> float:
        tracked = Llama(self.model.config, *(stack.detach().requires_grad_() for stack in self.model.stacks))
        inputs, is_input, targets = (
            torch.from_numpy(array).to(self.device) for array in (*batch.padded(LENGTH_MULTIPLE), batch.targets)
        )
        weights = {name.removeprefix("model."): weight for name, weight in tracked.named_weights().items()}
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            states = functional_call(self.trunk, weights, (inputs,), {"use_cache": False}).last_hidden_state
            logits = states[is_input] @ tracked.embedding.T
        nats = torch.nn.functional.cross_entropy(logits.float(), targets, reduction="sum")
        for stack, gradient in zip(self.model.stacks, torch.autograd.grad(nats * scale, tracked.stacks), strict=True):
            stack.grad = gradient
        return nats.item()
