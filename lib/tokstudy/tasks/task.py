"""A task: items with their choices and the right answer, and what guessing would score."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Literal, NamedTuple

import numpy as np

Family = Literal["acceptability", "nlu", "reasoning", "knowledge", "orthographic"]
Kind = Literal["choice", "completion", "probe"]


class Item(NamedTuple):
    number: int
    """Its row in the whole task, before any sampling."""
    requests: tuple[tuple[str, str], ...]
    """A context and a continuation for each choice."""
    answer: int
    cluster: int
    """Items of one cluster, such as the questions on one paragraph, are not independent."""
    is_for_fitting: bool = False


@dataclass(frozen=True)
class Task:
    family: Family
    kind: Kind
    is_generated: bool
    items: tuple[Item, ...]

    @cached_property
    def fingerprint(self) -> str:
        return sha256(ascii((self.kind, self.items)).encode()).hexdigest()

    @property
    def scored(self) -> list[Item]:
        return [item for item in self.items if not item.is_for_fitting]

    @property
    def chance(self) -> float:
        """Of a guess among the choices; for a probe, of always naming the commonest class."""
        if self.kind == "probe":
            return max(Counter(item.answer for item in self.scored).values()) / len(self.scored)
        return float(np.mean([1 / len(item.requests) for item in self.items])) if self.kind == "choice" else 0.0

    def shortest_is_right(self) -> np.ndarray:
        """For each item, the credit of picking the choice with the fewest bytes. Undefined without choices."""
        if self.kind != "choice":
            return np.full(len(self.scored), np.nan)
        lengths = ([-len("".join(request).encode()) for request in item.requests] for item in self.items)
        return np.array([credit(values, item.answer) for values, item in zip(lengths, self.items, strict=True)])


def credit(values: Sequence[float], answer: int) -> float:
    """1 if the answer has the highest value. A tie earns what a guess among the tied would."""
    return (values[answer] == max(values)) / list(values).count(max(values))
