"""Training several designs at several sizes, through the cache."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, TypeVar

from tokstudy.core.cache import Cache
from tokstudy.steps import train_tokenizer
from tokstudy.tokenizers.designs import DESIGNS, NESTED
from tokstudy.tokenizers.huggingface import HuggingFaceTokenizer
from tokstudy.tokenizers.loading import load_tokenizer
from tokstudy.tokenizers.training import shrink

Name = TypeVar("Name", bound=Hashable)


def train_designs(
    cache: Cache, wanted: Mapping[Name, tuple[str, Mapping[str, Any]]], sizes: Sequence[int]
) -> dict[tuple[Name, int], HuggingFaceTokenizer]:
    """`wanted` gives a design and the step's other inputs. A nested design is trained once, and cut to each size."""
    jobs = {}
    for name, (design, inputs) in wanted.items():
        algorithm, pretokenizer = DESIGNS[design]
        for size in sizes:
            trained_size = max(sizes) if algorithm in NESTED else size
            jobs[name, size] = {"algorithm": algorithm, "pretokenizer": pretokenizer, "size": trained_size, **inputs}
    return {job: shrink(load_tokenizer(folder), job[1]) for job, folder in cache.run(train_tokenizer, jobs).items()}
