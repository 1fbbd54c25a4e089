"""Finding a causal model on disk, on the Hub or in an object."""

import json
import os
from pathlib import Path
from typing import Any

import torch

from tokstudy.core.files import read_folder
from tokstudy.models.causal import CausalModel, TransformersNetwork
from tokstudy.tokenizers.loading import load_tokenizer

DEFAULT_CONTEXT = 2048


def load_model(source: Any, tokenizer: Any = None, device: str = "cpu") -> CausalModel:
    """A folder or a Hub id, run in float32 on `device`; or a `transformers` model, run as and where it is."""
    if isinstance(source, str | os.PathLike):
        folder = Path(source).expanduser()
        if (record := folder / "training.json").is_file():
            return CausalModel.ours(
                read_folder(folder), json.loads(record.read_bytes())["recipe"]["context_unit"], device
            )
        from transformers import AutoModelForCausalLM  # seconds to import

        tokenizer = load_tokenizer(tokenizer or source)
        place = folder if folder.is_dir() else os.fspath(source)
        source = AutoModelForCausalLM.from_pretrained(place, dtype=torch.float32).to(device)
    tokenizer, config = load_tokenizer(tokenizer or source.name_or_path), source.config.get_text_config()
    before = tokenizer.frame()[0]
    named = [getattr(config, f"{role}_token_id", None) for role in ("bos", "eos")]
    if not (starts := [index for index in (*before, *named, *sorted(tokenizer.special_ids)) if isinstance(index, int)]):
        raise ValueError(f"{source.name_or_path} has no special token with which to start a text")
    context = getattr(config, "max_position_embeddings", None) or DEFAULT_CONTEXT
    embeddings = {
        id(layer.weight): layer.weight for layer in (source.get_input_embeddings(), source.get_output_embeddings())
    }
    n_trunk = source.num_parameters() - sum(weight.numel() for weight in embeddings.values())
    return CausalModel(
        TransformersNetwork(source),
        tokenizer,
        starts[0],
        context,
        "tokens",
        bool(before),
        source.num_parameters(),
        n_trunk,
    )
