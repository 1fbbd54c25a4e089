"""Training a Llama, at one go or from checkpoint to checkpoint. Both give the same weights."""

import io
import json
import time
from itertools import islice

import pandas as pd
import torch

from tokstudy.core.cache import CHECKPOINT
from tokstudy.core.files import Files
from tokstudy.models.descent import Descent, Weights
from tokstudy.models.engine import engine_for
from tokstudy.models.hardware import Hardware
from tokstudy.models.llama import Llama
from tokstudy.models.recipe import Recipe
from tokstudy.models.stream import Stream, training_batches


class Training:
    """A model on its way through a recipe. `seed` draws its first weights and orders the text."""

    def __init__(self, stream: Stream, recipe: Recipe, hardware: Hardware, seed: int) -> None:
        self.stream, self.recipe, self.hardware, self.seed = stream, recipe, hardware, seed
        self.model = model = Llama.initial(recipe, stream.vocab_size, stream.start_id, seed).to(hardware.device)
        weights = Weights([model.attention, model.feed_forward], [model.embedding], [model.gains])
        self._descent = Descent(weights, engine_for(model, hardware.dtype).backward, recipe, hardware.dtype)
        self._steps: list[tuple[float, int, int, int]] = []
        self.seconds = 0.0

    def advance(self, n_steps: int | None = None) -> "Training":
        """Take that many more steps, or all that are left."""
        started = time.perf_counter()
        left = islice(training_batches(self.stream, self.recipe, self.seed), len(self._steps), None)
        for batch in islice(left, n_steps):
            flops = self.model.training_flops(len(batch.targets), int((batch.positions + 1).sum()))
            self._steps.append((self._descent.step(batch), int(batch.window_bytes.sum()), len(batch.targets), flops))
        self.seconds += time.perf_counter() - started
        return self

    @property
    def history(self) -> pd.DataFrame:
        """The loss of each step, and what it saw."""
        return pd.DataFrame(self._steps, columns=["bits", "n_bytes", "n_tokens", "flops"])

    def resume(self, checkpoint: bytes) -> None:
        descent, self._steps, self.seconds = torch.load(io.BytesIO(checkpoint), "cpu", weights_only=True)
        self._descent.restore(descent)

    def files(self) -> Files:
        """A checkpoint or, at the end, what `transformers` loads with a record of the training."""
        if len(self._steps) < self.recipe.steps:
            torch.save((self._descent.state(), self._steps, self.seconds), saved := io.BytesIO())
            return {CHECKPOINT: saved.getvalue()}
        history = self.history
        record = {
            "seed": self.seed,
            **self.hardware.model_dump(),
            "parameters": self.model.n_parameters,
            "trunk_parameters": self.model.n_trunk_parameters,
            "train_flops": float(history["flops"].astype(float).sum()),  # past 2**63 at the papers' sizes
            "train_bytes": int(history["n_bytes"].sum()),
            "train_tokens": int(history["n_tokens"].sum()),
            "seconds": self.seconds,
            "recipe": self.recipe.model_dump(),
        }
        return {
            **self.model.files(),
            "history.csv": history.to_csv(index=False).encode(),
            "training.json": json.dumps(record, indent=2).encode(),
        }


def train_stretch(
    stream: Files, recipe: Recipe, hardware: Hardware, seed: int, unfinished: Files | None, n_steps: int | None
) -> Training:
    training = Training(Stream.from_files(stream), recipe, hardware, seed)
    if unfinished:
        training.resume(unfinished[CHECKPOINT])
    return training.advance(n_steps)
