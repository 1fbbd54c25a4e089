"""Where a model is trained, and in which arithmetic."""

from typing import Literal

import torch

from tokstudy.core.settings import Settings


class Hardware(Settings):
    device: Literal["cpu", "cuda"]
    precision: Literal["float32", "bfloat16"]
    """Of the matrix products. Weights, optimiser and residual stream are always float32."""
    processes: int = 1
    """How many share each step of one model, with a GPU each."""

    @property
    def dtype(self) -> torch.dtype:
        return getattr(torch, self.precision)


def choose_hardware(
    device: str = "auto", precision: str = "auto", processes: int | str = 1, elsewhere: bool = False
) -> Hardware:
    """CUDA if present; bfloat16 only where it is native, since emulating it is many times slower.

    A cluster's hardware, which is `elsewhere`, cannot be seen from here: there "auto" means what runs anywhere.
    """
    if elsewhere:
        anywhere = {"device": "cpu", "precision": "float32", "processes": 1}
        named = dict(zip(anywhere, (device, precision, processes), strict=True))
        return Hardware.model_validate(anywhere | {name: value for name, value in named.items() if value != "auto"})
    if device == "auto":
        device = "cuda" if torch.cuda.is_available() else "cpu"
    elif device == "cuda" and not torch.cuda.is_available():
        raise ValueError("device is 'cuda', but PyTorch finds no GPU; use 'auto' or 'cpu'")
    native = has_native_bfloat16(device)
    if precision == "auto":
        precision = "bfloat16" if native else "float32"
    elif precision == "bfloat16" and not native:
        raise ValueError(f"precision is 'bfloat16', which this {device} lacks; use 'auto' or 'float32'")
    if processes == "auto":
        processes = torch.cuda.device_count() if device == "cuda" else 1
    elif device == "cuda" and int(processes) > max(1, torch.cuda.device_count()):
        raise ValueError(f"processes is {processes}, but PyTorch finds {torch.cuda.device_count()} GPUs")
    return Hardware.model_validate({"device": device, "precision": precision, "processes": processes})


def has_native_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
