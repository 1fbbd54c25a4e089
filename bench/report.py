"""A line of the benchmark's table, and the clock behind it."""

import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Line:
    stage: str
    peer: str
    peer_seconds: float
    our_seconds: float
    method: str

    def __str__(self) -> str:
        times = f"{self.peer_seconds:.2f} | {self.our_seconds:.2f} | {self.peer_seconds / self.our_seconds:,.2f}x"
        return f"| {self.stage} | {self.peer} | {times} | {self.method} |"


HEADER = "| Stage | Peer | Peer, s | Ours, s | Ratio | Method |\n|---|---|---|---|---|---|"


def timed(work: Callable[[], Result], repeats: int = 3) -> tuple[Result, float]:
    """The result, and the fewest CPU seconds of a few runs."""
    seconds = []
    for _ in range(repeats):
        started = time.process_time()
        result = work()
        seconds.append(time.process_time() - started)
    return result, min(seconds)


def in_new_process(work: Callable[[], Result]) -> Result:
    """So that no cache, ours or a library's, is warm."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work).result()
