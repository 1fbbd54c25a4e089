"""A Llama's loss and gradients on a CPU: PyTorch's matrix products with `kernels` between them.

Nothing is padded to a common length, nothing is compiled per shape, and no C++ compiler is needed.
`portable.py` computes the same through `transformers`; the tests hold the two together.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from tokstudy.models import kernels
from tokstudy.models.llama import NORM_EPSILON, Llama
from tokstudy.models.stream import Batch

ROW_MULTIPLE = 32  # the bfloat16 library builds code for each new shape of product, so keep them few
LOGITS_AT_ONCE = 2**21  # they stay in the processor's cache between the output layer's three products


@dataclass(frozen=True)
class _Normalised:
    out: Tensor
    unit: np.ndarray
    scales: np.ndarray


@dataclass(frozen=True)
class _Layer:
    """What the backward pass needs of one layer."""

    attention_input: _Normalised
    heads: np.ndarray
    attention_weights: np.ndarray
    mixed: Tensor
    feed_forward_input: _Normalised
    gate_and_up: Tensor
    gated: Tensor


class FusedEngine:
    def __init__(self, model: Llama, dtype: torch.dtype) -> None:
        self.model, self.dtype = model, dtype
        head_size = model.config["hidden_size"] // model.config["num_attention_heads"]
        base = model.config["rope_parameters"]["rope_theta"]
        frequencies = base ** -(np.arange(0, head_size, 2) / head_size)
        angles = np.outer(np.arange(model.config["max_position_embeddings"]), frequencies)
        self.cosines, self.sines = (np.array([np.cos(angles), np.sin(angles)]) * head_size**-0.25).astype(np.float32)
        self.gradient = Llama.zeros(model.config)

    def states(self, batch: Batch) -> Tensor:
        """What the output layer reads after each input."""
        return self._forward(batch, *self._rounded_trunk())[0].out[: len(batch.inputs)]

    def backward(self, batch: Batch, scale: float) -> float:
        """Return the summed loss in nats, and give the weights the gradient of `scale` times that."""
        attention, feed_forward = self._rounded_trunk()
        final, layers = self._forward(batch, attention, feed_forward)
        nats, d_hidden = self._output_backward(final.out, batch.targets, scale)

        gradient = self.gradient
        gains, d_gains = self.model.gains.numpy(), gradient.gains.zero_().numpy()
        d_residual, d_branch = np.zeros_like(final.unit), torch.empty_like(d_hidden)

        def through_norm(index: int, norm: _Normalised, d_out: Tensor) -> None:
            kernels.normalise_backward(
                _array(d_out),
                gains[index],
                norm.unit,
                norm.scales,
                d_gains[index],
                d_residual,
                _array(d_branch),
            )

        through_norm(-1, final, d_hidden)
        for index, layer in reversed(list(enumerate(layers))):
            weights, d_weights = feed_forward[index], gradient.feed_forward[index]
            d_weights[2] = layer.gated.T @ d_branch
            kernels.gated_backward(_array(d_gate_and_up := layer.gate_and_up), _array(d_branch @ weights[2].T))
            d_weights[:2].flatten(0, 1).copy_(d_gate_and_up.T @ layer.feed_forward_input.out)
            through_norm(2 * index + 1, layer.feed_forward_input, d_gate_and_up @ weights[:2].flatten(0, 1))

            weights, d_weights = attention[index], gradient.attention[index]
            d_weights[3] = d_branch.T @ layer.mixed
            d_mixed, d_qkv = d_branch @ weights[3], d_branch.new_empty(len(d_branch), 3 * d_branch.shape[1])
            kernels.attend_backward(
                _array(d_mixed),
                batch.bounds,
                self.cosines,
                self.sines,
                layer.heads,
                layer.attention_weights,
                _array(d_qkv),
            )
            d_weights[:3].flatten(0, 1).copy_(d_qkv.T @ layer.attention_input.out)
            through_norm(2 * index, layer.attention_input, d_qkv @ weights[:3].flatten(0, 1))
        kernels.add_rows(gradient.embedding.numpy(), batch.inputs, d_residual)

        for stack, d_stack in zip(self.model.stacks, gradient.stacks, strict=True):
            stack.grad = d_stack
        return nats

    def _rounded_trunk(self) -> tuple[Tensor, Tensor]:
        return self.model.attention.to(self.dtype), self.model.feed_forward.to(self.dtype)

    def _forward(self, batch: Batch, attention: Tensor, feed_forward: Tensor) -> tuple[_Normalised, list[_Layer]]:
        # The kernels check no bounds.
        if np.diff(batch.bounds).max(initial=0) > len(self.cosines):
            raise ValueError(f"a window is longer than the model's {len(self.cosines)} positions")
        if max(batch.inputs.max(initial=0), batch.targets.max(initial=0)) >= len(self.model.embedding):
            raise ValueError(f"a token is not among the model's {len(self.model.embedding)} entries")
        inputs = np.concatenate([batch.inputs, np.zeros(-len(batch.inputs) % ROW_MULTIPLE, np.int64)])
        residual = self.model.embedding.numpy().take(inputs, axis=0)
        branch, layers = torch.zeros(residual.shape, dtype=self.dtype), []
        for index in range(len(attention)):
            attention_input = self._add_and_normalise(residual, branch, 2 * index)
            qkv = attention_input.out @ attention[index, :3].flatten(0, 1).T
            mixed = torch.empty_like(branch)
            heads, weights = kernels.attend(_array(qkv), batch.bounds, self.cosines, self.sines, _array(mixed))
            feed_forward_input = self._add_and_normalise(residual, mixed @ attention[index, 3].T, 2 * index + 1)
            gate_and_up = feed_forward_input.out @ feed_forward[index, :2].flatten(0, 1).T
            gated = gate_and_up.new_empty(len(inputs), feed_forward.shape[2])
            kernels.gated(_array(gate_and_up), _array(gated))
            branch = gated @ feed_forward[index, 2]
            layers.append(_Layer(attention_input, heads, weights, mixed, feed_forward_input, gate_and_up, gated))
        return self._add_and_normalise(residual, branch, -1), layers

    def _add_and_normalise(self, residual: np.ndarray, branch: Tensor, index: int) -> _Normalised:
        norm = _Normalised(torch.empty_like(branch), np.empty_like(residual), np.empty(len(residual), np.float32))
        gain = self.model.gains.numpy()[index]
        kernels.add_and_normalise(
            residual, _array(branch), gain, NORM_EPSILON, norm.unit, norm.scales, _array(norm.out)
        )
        return norm

    def _output_backward(self, hidden: Tensor, targets: np.ndarray, scale: float) -> tuple[float, Tensor]:
        output_layer, d_output_layer = self.model.embedding.to(self.dtype), self.gradient.embedding.zero_()
        nats, d_hidden = np.empty(len(targets), np.float32), torch.empty_like(hidden)
        for rows in self._logit_rows(len(hidden)):
            d_logits = hidden[rows] @ output_layer.T
            kernels.cross_entropy(_array(d_logits), targets[rows], scale, nats[rows])
            d_logits[len(targets[rows]) :] = 0
            torch.mm(d_logits, output_layer, out=d_hidden[rows])
            kernels.add_to(d_output_layer.numpy(), _array(d_logits.T @ hidden[rows]))
        return float(nats.sum()), d_hidden

    def _logit_rows(self, n_rows: int) -> list[slice]:
        size = max(8, LOGITS_AT_ONCE // len(self.model.embedding) // ROW_MULTIPLE) * ROW_MULTIPLE
        return [slice(start, start + size) for start in range(0, n_rows, size)]


def _array(tensor: Tensor) -> np.ndarray:
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
