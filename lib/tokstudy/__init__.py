"""Train, load and measure subword tokenizers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tokstudy.interface import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `make` and each worker pay only for what they call.
    if name not in __dir__() and name != "__all__":
        raise AttributeError(f"module 'tokstudy' has no attribute {name!r}")
    return getattr(import_module("tokstudy.interface"), name)


def __dir__() -> list[str]:
    return import_module("tokstudy.interface").__all__
