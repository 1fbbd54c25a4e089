"""The peer for training: `transformers.Trainer` with AdamW, on our model and our windows of text."""

import time
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from transformers import (
    LlamaConfig,
    LlamaForCausalLM,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from tokstudy.models.llama import INITIAL_TRUNK_SCALE, Llama
from tokstudy.models.recipe import Recipe
from tokstudy.models.stream import Stream, training_batches

UNTIMED_STEPS = 3  # they hold the compilation


@dataclass(frozen=True)
class Start:
    """Our initialisation, with its scales tuned for AdamW."""

    embedding_deviation: float
    trunk_scale: float
    output_gain: float

    def apply(self, model: Llama) -> None:
        model.embedding.mul_(self.embedding_deviation / model.embedding.std())
        for stack in (model.attention, model.feed_forward):
            stack.mul_(self.trunk_scale / INITIAL_TRUNK_SCALE)
        model.gains[-1] = self.output_gain


@dataclass(frozen=True)
class TrainerSetup:
    epochs: float = 3
    arguments: dict[str, Any] = field(default_factory=dict)
    """For `TrainingArguments`; whatever is not here keeps its default."""
    start: Start | None = None
    """None leaves `transformers`' own initialisation."""
    attention: str = "sdpa"


class _Clock(TrainerCallback):
    def __init__(self) -> None:
        self.step_ends: list[float] = []

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.step_ends.append(time.perf_counter())

    @property
    def seconds(self) -> float:
        """The whole run at the pace of its steps after the first few."""
        return float(np.diff(self.step_ends[UNTIMED_STEPS:]).mean()) * len(self.step_ends)


def train_with_trainer(stream: Stream, recipe: Recipe, setup: TrainerSetup, seed: int) -> tuple[Llama, int, float]:
    """The trained model, the tokens that it saw and the seconds that it took. `recipe` gives the shape."""
    torch.manual_seed(seed)
    model = Llama.initial(recipe, stream.vocab_size, stream.start_id, seed)
    peer = LlamaForCausalLM(LlamaConfig.from_dict(model.config | {"attn_implementation": setup.attention}))
    peer.config.use_cache = False
    if setup.start:
        setup.start.apply(model)
        peer.load_state_dict(model.named_weights(), strict=False)

    n_windows = int(setup.epochs * len(stream.ids) / recipe.context)
    everything = recipe.model_copy(update={"steps": 1, "windows_per_step": n_windows})
    windows = next(training_batches(stream, everything, seed))
    inputs, targets = (torch.from_numpy(ids).view(n_windows, -1) for ids in (windows.inputs, windows.targets))

    def collate(rows: list[int]) -> dict[str, torch.Tensor]:
        return {"input_ids": inputs[rows], "labels": targets[rows], "shift_labels": targets[rows]}

    with TemporaryDirectory() as folder:
        # The epochs are laid end to end above, each with its own shift, just as ours are.
        plumbing: dict[str, Any] = {
            "num_train_epochs": 1,
            "train_sampling_strategy": "sequential",
            "dataloader_drop_last": True,
        }
        quiet: dict[str, Any] = {"save_strategy": "no", "logging_strategy": "no", "disable_tqdm": True, "use_cpu": True}
        arguments = TrainingArguments(folder, seed=seed, **plumbing | quiet | setup.arguments)
        clock = _Clock()
        trainer = Trainer(peer, arguments, collate, list(range(n_windows)), callbacks=[clock])
        trainer.remove_callback(PrinterCallback)
        trainer.train()
    trained = peer.state_dict()
    for name, weight in model.named_weights().items():
        weight.copy_(trained[name])
    return model, len(clock.step_ends) * arguments.per_device_train_batch_size * recipe.context, clock.seconds
