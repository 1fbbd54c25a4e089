"""A Llama's weights, stacked by shape for the optimiser, and their names in `transformers`' files."""

import json
from dataclasses import dataclass
from typing import Any

import safetensors.torch
import torch
from torch import Tensor

from tokstudy.core.files import Files
from tokstudy.models.recipe import Recipe

NORM_EPSILON = 1e-6
INITIAL_TRUNK_SCALE = 0.35
INITIAL_OUTPUT_GAIN = 1.6  # the tied embedding must be larger as an output layer than as an input


@dataclass(frozen=True)
class Llama:
    config: dict[str, Any]
    """As in `transformers.LlamaConfig`."""
    embedding: Tensor
    """[vocabulary, width]; also the output layer."""
    attention: Tensor
    """[layers, (query, key, value, output), width, width]"""
    feed_forward: Tensor
    """[layers, (gate, up, down transposed), feed-forward width, width]"""
    gains: Tensor
    """[2 x layers + 1, width]: the norms before each attention, each feed-forward and the output."""

    @classmethod
    def zeros(cls, config: dict[str, Any]) -> "Llama":
        width, layers = config["hidden_size"], config["num_hidden_layers"]
        return cls(
            config,
            embedding=torch.zeros(config["vocab_size"], width),
            attention=torch.zeros(layers, 4, width, width),
            feed_forward=torch.zeros(layers, 3, config["intermediate_size"], width),
            gains=torch.zeros(2 * layers + 1, width),
        )

    @classmethod
    def initial(cls, recipe: Recipe, vocab_size: int, start_id: int, seed: int) -> "Llama":
        """The trunk is drawn first, so that one seed gives every tokenizer the same one."""
        model = cls.zeros(_config(recipe, vocab_size, start_id))
        random = torch.Generator().manual_seed(seed)
        # The output projections stay zero: each layer starts as the identity.
        for inputs in (model.attention[:, :-1], model.feed_forward[:, :-1]):
            inputs.copy_(torch.randn(inputs.shape, generator=random) * INITIAL_TRUNK_SCALE / recipe.width**0.5)
        model.embedding.normal_(0, recipe.embedding_deviation, generator=random)
        model.gains.fill_(1)[-1] = INITIAL_OUTPUT_GAIN
        return model

    @classmethod
    def from_files(cls, files: Files) -> "Llama":
        model = cls.zeros(json.loads(files["config.json"]))
        saved = safetensors.torch.load(files["model.safetensors"])
        for name, weight in model.named_weights().items():
            weight.copy_(saved[name])
        return model

    def files(self) -> Files:
        """What `AutoModelForCausalLM.from_pretrained` reads."""
        weights = {name: w.detach().cpu().contiguous().clone() for name, w in self.named_weights().items()}
        return {
            "config.json": json.dumps(self.config, indent=2).encode(),
            "model.safetensors": safetensors.torch.save(weights, metadata={"format": "pt"}),
        }

    @property
    def stacks(self) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        return self.embedding, self.attention, self.feed_forward, self.gains

    def to(self, device: str) -> "Llama":
        return Llama(self.config, *(stack.to(device) for stack in self.stacks))

    @property
    def n_parameters(self) -> int:
        return sum(stack.numel() for stack in self.stacks)

    @property
    def n_trunk_parameters(self) -> int:
        return self.n_parameters - self.embedding.numel()

    def training_flops(self, n_tokens: int, n_attended_pairs: int) -> int:
        """Matrix products, forward and backward: 6 a token for each weight, 12 x width a layer for each pair."""
        per_pair = 12 * self.config["hidden_size"] * self.config["num_hidden_layers"]
        return 6 * (self.n_parameters - self.gains.numel()) * n_tokens + per_pair * n_attended_pairs

    def named_weights(self) -> dict[str, Tensor]:
        """Views of the stacks."""
        named = {"model.embed_tokens.weight": self.embedding, "model.norm.weight": self.gains[-1]}
        # Unbound, not indexed: autograd would make a gradient of the whole stack for each index.
        for layer, (attention, (gate, up, down)) in enumerate(zip(self.attention, self.feed_forward, strict=True)):
            parts = {f"self_attn.{part}_proj": weight for part, weight in zip("qkvo", attention, strict=True)}
            parts |= {"mlp.gate_proj": gate, "mlp.up_proj": up, "mlp.down_proj": down.T}
            parts["input_layernorm"], parts["post_attention_layernorm"] = self.gains[2 * layer : 2 * layer + 2]
            named |= {f"model.layers.{layer}.{part}.weight": weight for part, weight in parts.items()}
        return named


def _config(recipe: Recipe, vocab_size: int, start_id: int) -> dict[str, Any]:
    return {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "vocab_size": vocab_size,
        "hidden_size": recipe.width,
        "intermediate_size": recipe.feed_forward_width,
        "num_hidden_layers": recipe.layers,
        "num_attention_heads": recipe.heads,
        "num_key_value_heads": recipe.heads,
        "hidden_act": "silu",
        "max_position_embeddings": recipe.context,
        "rope_parameters": {"rope_type": "default", "rope_theta": recipe.rotary_base},
        "rms_norm_eps": NORM_EPSILON,
        "tie_word_embeddings": True,
        "bos_token_id": start_id,
        "eos_token_id": start_id,
        "dtype": "float32",
    }
