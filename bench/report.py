"""A line of the benchmark's table, and the clock behind it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Line:
    stage: str
    peer: str
    peer_seconds: float
    our_seconds: float
    note: str = ""

    def __str__(self) -> str:
        times = f"{self.peer_seconds:.2f} | {self.our_seconds:.2f} | {self.peer_seconds / self.our_seconds:.1f}x"
        return f"| {self.stage} | {self.peer} | {times} | {self.note} |"


HEADER = "| Stage | Peer | Peer, s | Ours, s | Ratio | Note |\n|---|---|---|---|---|---|"


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[Result, float]:
    """The result, and the fastest of a few runs in seconds."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return result, min(seconds)
