"""A causal language model as the scorer sees it: one of ours, or any that `transformers` can run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from tokstudy.core.files import Files
from tokstudy.models.fused import ROW_MULTIPLE, FusedEngine
from tokstudy.models.llama import Llama
from tokstudy.models.stream import Batch
from tokstudy.tokenizers.huggingface import HuggingFaceTokenizer
from tokstudy.tokenizers.protocol import Tokenizer

LOGITS_AT_ONCE = 2**20  # they stay in the processor's cache
_HAS_ONEDNN = torch.backends.mkldnn.is_available() and torch.backends.mkl.is_available()
_PLAIN = (torch.Tensor, torch.nn.Parameter)  # a quantised weight is of a subclass
_AS_LINEAR: dict[Any, Any] = {
    torch.Tensor.matmul: lambda inputs, other: (inputs, other.mT if other.ndim > 1 else other, None),
    torch.addmm: lambda bias, inputs, other: (inputs, other.T if bias.ndim == 1 else None, bias),
    torch.nn.functional.linear: lambda inputs, weight, bias=None: (inputs, weight, bias),
}


class Network(Protocol):
    tokens_at_once: int

    def logits(self, batch: Batch, scored: np.ndarray) -> Iterator[np.ndarray]:
        """In float32, a few rows at a time, after the inputs that the mask `scored` selects."""

    def states(self, batch: Batch) -> np.ndarray:
        """The last layer's state after each input."""


@dataclass(frozen=True)
class CausalModel:
    network: Network
    tokenizer: Tokenizer
    start_id: int
    context: int
    context_unit: str
    always_starts: bool
    """False if the start token is given only where there is no other context, as GPT-2's tokenizer has it."""
    n_parameters: int
    n_trunk_parameters: int

    @classmethod
    def ours(cls, files: Files, context_unit: str, device: str = "cpu") -> "CausalModel":
        tokenizer = HuggingFaceTokenizer.from_json("the model's tokenizer", files["tokenizer.json"].decode())
        return cls.of_llama(Llama.from_files(files), tokenizer, context_unit, device)

    @classmethod
    def of_llama(cls, llama: Llama, tokenizer: Tokenizer, context_unit: str, device: str = "cpu") -> "CausalModel":
        network = FusedNetwork(llama) if device == "cpu" else TransformersNetwork(_in_transformers(llama).to(device))
        start_id, context = llama.config["bos_token_id"], llama.config["max_position_embeddings"]
        return cls(
            network, tokenizer, start_id, context, context_unit, True, llama.n_parameters, llama.n_trunk_parameters
        )


class _ProductsByOneDnn(TorchFunctionMode):
    """PyTorch gives float32 products to MKL, which on AMD's processors has a third of oneDNN's speed.

    The weight `exempt` stays with MKL. GPT-2's logits are large, and would round 1e-3 nats away from the usual sums.
    """

    def __init__(self, exempt: torch.Tensor | None = None) -> None:
        super().__init__()
        self.exempt = exempt

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if _HAS_ONEDNN and func in _AS_LINEAR and not kwargs:
            inputs, weight, bias = _AS_LINEAR[func](*args)
            if weight is not self.exempt and type(weight) in _PLAIN and _suits_onednn(inputs, weight):
                return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")
        return func(*args, **kwargs or {})


def _suits_onednn(inputs: torch.Tensor, weight: torch.Tensor) -> bool:
    is_matrix_product = weight.ndim == 2 and inputs.ndim > 1 and inputs.numel() > 0
    return is_matrix_product and weight.is_cpu and inputs.dtype == weight.dtype == torch.float32


class FusedNetwork:
    tokens_at_once = 1024

    def __init__(self, llama: Llama) -> None:
        self.engine, self.output_layer = FusedEngine(llama, torch.float32), llama.embedding

    def logits(self, batch: Batch, scored: np.ndarray) -> Iterator[np.ndarray]:
        for rows in torch.from_numpy(self.states(batch)[scored]).split(
            ROW_MULTIPLE * (2 + LOGITS_AT_ONCE // len(self.output_layer) // ROW_MULTIPLE)
        ):
            with _ProductsByOneDnn():
                # Few shapes, since code is built for each.
                logits = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % ROW_MULTIPLE)) @ self.output_layer.T
            yield logits[: len(rows)].numpy()

    def states(self, batch: Batch) -> np.ndarray:
        with _ProductsByOneDnn():
            return self.engine.states(batch).numpy()


class TransformersNetwork:
    def __init__(self, model: Any) -> None:
        self.model = model.eval()
        self.tokens_at_once = 1024 if model.device.type == "cpu" else 8192

    def logits(self, batch: Batch, scored: np.ndarray) -> Iterator[np.ndarray]:
        is_scored = batch.padded()[1]
        is_scored[is_scored.copy()] = scored
        wanted = torch.from_numpy(is_scored)
        # The output layer gets only the states that are scored. What a model does after it is entry by entry.
        with self.model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: inputs[0][wanted][None]):
            logits = self._run(batch)[0].logits
        yield (logits[wanted] if logits.shape[:2] == wanted.shape else logits[0]).float().cpu().numpy()

    def states(self, batch: Batch) -> np.ndarray:
        output, is_input = self._run(batch, output_hidden_states=True)
        return output.hidden_states[-1][torch.from_numpy(is_input)].float().cpu().numpy()

    @torch.inference_mode()
    def _run(self, batch: Batch, **options: bool) -> tuple[Any, np.ndarray]:
        inputs, is_input = batch.padded()
        ids, mask = (torch.from_numpy(array).to(self.model.device) for array in (inputs, is_input))
        with _ProductsByOneDnn(exempt=self.model.get_output_embeddings().weight):
            return self.model(input_ids=ids, attention_mask=mask.long(), use_cache=False, **options), is_input


def _in_transformers(llama: Llama) -> Any:
    from transformers import LlamaConfig, LlamaForCausalLM

    model = LlamaForCausalLM(LlamaConfig.from_dict(dict(llama.config)))
    model.load_state_dict(llama.named_weights() | {"lm_head.weight": llama.embedding})
    return model
