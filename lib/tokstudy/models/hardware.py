"""Where a model is trained, and in which arithmetic."""

from typing import Literal

import torch

from tokstudy.core.settings import Settings


class Hardware(Settings):
    device: Literal["cpu", "cuda"]
    precision: Literal["float32", "bfloat16"]
    """Of the matrix products. Weights, optimiser and residual stream are always float32."""

    @property
    def dtype(self) -> torch.dtype:
        return getattr(torch, self.precision)


def choose_hardware(device: str = "auto", precision: str = "auto") -> Hardware:
    """CUDA if present; bfloat16 only where it is native, since emulating it is many times slower."""
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    elif device == "cuda" and not torch.cuda.is_available():
        raise ValueError("device is 'cuda', but PyTorch finds no GPU; use 'auto' or 'cpu'")
    native = has_native_bfloat16(device)
    if precision == "auto":
        precision = "bfloat16" if native else "float32"
    elif precision == "bfloat16" and not native:
        raise ValueError(f"precision is 'bfloat16', which this {device} lacks; use 'auto' or 'float32'")
    return Hardware.model_validate({"device": device, "precision": precision})


def has_native_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
