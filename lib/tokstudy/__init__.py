"""Train, load and measure subword tokenizers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tokstudy.metrics.measuring import measure
    from tokstudy.text.corpus import Corpus
    from tokstudy.text.reading import read_corpus
    from tokstudy.tokenizers.loading import load_tokenizer
    from tokstudy.tokenizers.protocol import Tokenizer
    from tokstudy.tokenizers.training import train_tokenizers

__all__ = ["Corpus", "Tokenizer", "load_tokenizer", "measure", "read_corpus", "train_tokenizers"]

_MODULES = {
    "Corpus": "text.corpus",
    "Tokenizer": "tokenizers.protocol",
    "load_tokenizer": "tokenizers.loading",
    "measure": "metrics.measuring",
    "read_corpus": "text.reading",
    "train_tokenizers": "tokenizers.training",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `make` and each worker pay only for what they call.
    if name not in _MODULES:
        raise AttributeError(f"module 'tokstudy' has no attribute {name!r}")
    return getattr(import_module(f"tokstudy.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
