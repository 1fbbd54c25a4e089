"""Metrics of how often each token, or each run of tokens, occurs."""

import math

import numpy as np
import pandas as pd

from tokstudy.core.arrays import Tally, run_starts

RENYI_ORDERS = {"1": 1.0, "2": 2.0, "2_5": 2.5}
ZIPF_HEAD_RANKS = 403  # ln(rank) up to 6
MIN_CONTEXT_COUNT = 3


def entropy(counts: np.ndarray, order: float = 1.0) -> float:
    """The Rényi entropy, in bits; order 1 is Shannon's."""
    if not counts.any():
        return math.nan
    shares = counts[counts > 0] / counts.sum()
    if order == 1:
        return 0.0 - dot(shares, np.log2(shares))
    return math.log2(1 / (shares**order).sum()) / (order - 1)


def successors(tally: Tally, bits: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For each context (a key without its last `bits`): it, its count, its distinct successors and their nats."""
    contexts = tally.keys >> bits
    starts = run_starts(contexts)
    n_distinct, totals = np.diff(starts, append=len(contexts)), np.add.reduceat(tally.counts, starts)
    shares = tally.counts / np.repeat(totals, n_distinct)
    return contexts[starts], totals, n_distinct, 0.0 - np.add.reduceat(shares * np.log(shares), starts)


def successor_evenness(ngrams: Tally, bits: int) -> float:
    """The next token's entropy over its greatest possible value, as a mean weighted by the context's count."""
    _, totals, n_distinct, nats = successors(ngrams, bits)
    weights = totals * (totals >= MIN_CONTEXT_COUNT)
    return mean(nats / np.log(n_distinct.clip(min=2)), weights)


def zipf_fit(ranked_counts: np.ndarray) -> dict[str, float]:
    """The area under ln(count) against ln(rank), and the slope and mean error of a line through it."""
    if len(ranked_counts) < 2:
        return dict.fromkeys(("AUC_zipf", "SLOPE_zipf", "POWER_LAW_MAE_zipf"), math.nan)
    x, y = np.log(np.arange(1, len(ranked_counts) + 1)), np.log(ranked_counts)
    fitted = slope(x, y)
    return {
        "AUC_zipf": _simpson(x, y),
        "SLOPE_zipf": fitted,
        "POWER_LAW_MAE_zipf": mean(np.abs(y - y.mean() - fitted * (x - x.mean()))),
    }


def _simpson(x: np.ndarray, y: np.ndarray) -> float:
    """As `scipy.integrate.simpson`, whose import takes longer than measuring a megabyte.

    Each step gets its trapezoid, less the bend of the parabola through its pair of steps.
    """
    steps = np.diff(x)
    area = dot(steps, y[1:] + y[:-1]) / 2
    if len(steps) > 1:
        bends = np.diff(np.diff(y) / steps) / (x[2:] - x[:-2])
        area -= dot(bends[(np.arange(len(steps)) // 2 * 2).clip(max=len(bends) - 1)], steps**3) / 6
    return area


def slope(x: np.ndarray, y: np.ndarray) -> float:
    """Of the least-squares line."""
    centred = x - mean(x)
    return ratio(dot(centred, y - mean(y)), dot(centred, centred))


def pearson(x: np.ndarray, y: np.ndarray) -> float:
    """Undefined for fewer than three points, or where a side is constant or has a gap."""
    return slope(x, y) * float(x.std() / y.std()) if len(x) > 2 and np.ptp(x) > 0 and np.ptp(y) > 0 else math.nan


def spearman(x: np.ndarray, y: np.ndarray) -> float:
    return pearson(*(pd.Series(side).rank().to_numpy() for side in (x, y)))


def mean(values: np.ndarray, weights: np.ndarray | None = None) -> float:
    return ratio(values.sum(), len(values)) if weights is None else ratio(dot(values, weights), weights.sum())


def dot(x: np.ndarray, y: np.ndarray) -> float:
    """Not `@`: BLAS would wake threads that then spin, and its sum would depend on their number."""
    return float((x * y).sum())


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan
