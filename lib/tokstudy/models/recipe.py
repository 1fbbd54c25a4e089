"""Everything about a model's training but its text, its tokenizer and its seed."""

from typing import Literal, Self

from pydantic import Field, model_validator

from tokstudy.core.settings import Settings


class Recipe(Settings):
    width: int = Field(default=96, ge=8, le=8192)
    layers: int = Field(default=2, ge=1, le=128)
    heads: int = Field(default=3, ge=1)
    feed_forward_width: int = Field(default=192, ge=8, le=65536)
    rotary_base: float = Field(default=50, gt=1)

    context: int = Field(default=128, ge=8, le=65536)
    context_unit: Literal["bytes", "tokens"] = "bytes"
    windows_per_step: int = Field(default=24, ge=1, le=65536)
    windows_at_once: int | None = Field(default=None, ge=1)
    steps: int = Field(default=800, ge=1)

    trunk_rate: float = Field(default=0.013, gt=0)
    trunk_momentum: float = Field(default=0.92, ge=0, lt=1)
    newton_schulz_steps: int = Field(default=3, ge=1)
    embedding_rate: float = Field(default=0.022, gt=0)
    embedding_deviation: float = Field(default=0.15, gt=0)
    weight_decay: float = Field(default=0.08, ge=0)
    warmup_steps: int = Field(default=20, ge=0)
    decay_share: float = Field(default=0.8, gt=0, le=1)

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"width ({self.width}) must be a multiple of twice the heads ({self.heads})")
        return self

    def for_premium(self, premium: float) -> "Recipe":
        """For a language that takes `premium` times the bytes of English, so that a window says as much."""
        return self.model_copy(
            update={"context": round(self.context * (premium if self.context_unit == "bytes" else 1))}
        )

    def rate_factor(self, step: int) -> float:
        """A linear warm-up, a plateau, then a linear decay to zero over the last `decay_share` of the steps."""
        warming = (step + 1) / max(self.warmup_steps, 1)
        decaying = (self.steps - step) / (self.decay_share * self.steps)
        return min(1.0, warming, decaying)
