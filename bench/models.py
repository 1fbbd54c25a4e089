"""The time to reach the validation bits per byte of a `transformers.Trainer` run."""

import sys
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

import torch

from bench.report import Line, timed
from bench.text import SEED, speeches
from bench.trainer_peer import Start, TrainerSetup, train_with_trainer
from tokstudy import train_tokenizers
from tokstudy.models.causal import CausalModel
from tokstudy.models.hardware import choose_hardware
from tokstudy.models.llama import Llama
from tokstudy.models.recipe import Recipe
from tokstudy.models.scoring import text_bits
from tokstudy.models.tokenizing import to_stream
from tokstudy.models.training import Training

# Windows of equal length, so that the Trainer spends nothing on padding.
RECIPE = Recipe(context=40, context_unit="tokens")
OUR_STEPS = [round(20 * 1.05**rung) for rung in range(100)]


def peers(bfloat16: bool) -> dict[str, TrainerSetup]:
    """The winners of the search that docs/speed.md describes."""
    arguments = {
        "learning_rate": 0.0096,
        "warmup_steps": 0.1,
        "weight_decay": 0.25,
        "adam_beta2": 0.99,
        "per_device_train_batch_size": 32,
        "bf16": bfloat16,
        "torch_compile": True,
    }

    def tuned(epochs: float, momentum: float, start: Start) -> TrainerSetup:
        return TrainerSetup(epochs, arguments | {"adam_beta1": momentum}, start, attention="eager")

    return {
        "Trainer, best tuning, 3 epochs": tuned(3, 0.7, Start(0.05, 0.58, 1.0)),
        "Trainer, runner-up, 3 epochs": tuned(3, 0.9, Start(0.05, 0.58, 1.0)),
        "Trainer, best tuning, 1.5 epochs": tuned(1.5, 0.5, Start(0.05, 0.58, 1.6)),
        "Trainer, defaults, 3 epochs": TrainerSetup(),
    }


def matrix_product_peak(dtype: torch.dtype) -> float:
    """Operations a second on large square matrices."""
    size = 2048
    left, right = torch.randn(2, size, size).to(dtype)
    return 2 * size**3 / timed(lambda: left @ right, repeats=10)[1]


def lines() -> Iterator[Line]:
    train, validation = speeches()["train"].sample(1_500_000), speeches()["validation"].sample(200_000)
    [tokenizer] = train_tokenizers(train, "bpe", [2048]).values()
    stream = to_stream(tokenizer, train)
    hardware = choose_hardware("cpu")

    def bits_per_byte(model: Llama) -> float:
        return (
            text_bits(CausalModel.of_llama(model, tokenizer, RECIPE.context_unit), validation).sum()
            / validation.n_bytes
        )

    @cache
    def ours(steps: int) -> tuple[float, Training]:
        training = Training(stream, RECIPE.model_copy(update={"steps": steps}), hardware, SEED).advance()
        return bits_per_byte(training.model), training

    ours(OUR_STEPS[0])  # compiles the kernels; the Trainer's compilation is left out too
    for name, setup in peers(hardware.precision == "bfloat16").items():
        print(f"Running {name}", file=sys.stderr)
        model, n_tokens, seconds = train_with_trainer(stream, RECIPE, setup, SEED)
        target = bits_per_byte(model)
        # Our schedule depends on its length, so each try is a whole run. The last is timed anew.
        rung = bisect_left(OUR_STEPS, True, key=lambda steps: ours(steps)[0] <= target)
        if rung == len(OUR_STEPS):
            raise SystemExit(f"{OUR_STEPS[-1]} steps do not reach the {target:.4f} bits per byte of {name}")
        reached, training = ours.__wrapped__(OUR_STEPS[rung])
        peak, our_seconds = matrix_product_peak(hardware.dtype), training.seconds
        totals = training.history.sum() / our_seconds
        method = (
            f"{target:.3f} bits per byte against our {reached:.3f}; "
            f"{n_tokens / seconds / 1e3:.0f}k tokens/s against our {totals['n_tokens'] / 1e3:.0f}k, "
            f"{totals['flops'] / peak:.0%} of the {hardware.precision} peak of {peak / 1e9:.0f} GFLOP/s"
        )
        yield Line("Model training", name, seconds, our_seconds, method)
