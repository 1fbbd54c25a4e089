"""The work that a model spends on a text, which a vocabulary moves in two ways."""

from typing import Any

MODEL_SHAPES = {"20M": (19e6, 512), "130M": (85e6, 768), "350M": (302e6, 1024), "1B": (805e6, 2048)}
"""The weights of the trunk, 12 x layers x width squared, and the width."""


def work(n_tokens: Any, vocab_size: Any, model: str) -> Any:
    """In proportion to the operations: each token passes the trunk and the output layer."""
    trunk, width = MODEL_SHAPES[model]
    return n_tokens * (trunk + width * vocab_size)
