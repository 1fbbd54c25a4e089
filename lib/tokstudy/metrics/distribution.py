"""Metrics of how often each token, or each pair of tokens, occurs."""

import math

import numpy as np

RENYI_ORDERS = {"1": 1.0, "2": 2.0, "2_5": 2.5}
ZIPF_HEAD_RANKS = 403  # ln(rank) up to 6


def entropy(counts: np.ndarray, order: float = 1.0) -> float:
    """The Rényi entropy, in bits; order 1 is Shannon's."""
    if not counts.any():
        return math.nan
    shares = counts[counts > 0] / counts.sum()
    if order == 1:
        return float(shares @ np.log2(1 / shares))
    return math.log2(1 / (shares**order).sum()) / (order - 1)


def zipf_fit(ranked_counts: np.ndarray) -> dict[str, float]:
    """The area under ln(count) against ln(rank), and the slope and mean error of a line through it."""
    from scipy.integrate import simpson  # half a second to import

    if len(ranked_counts) < 2:
        return dict.fromkeys(("AUC_zipf", "SLOPE_zipf", "POWER_LAW_MAE_zipf"), math.nan)
    x, y = np.log(np.arange(1, len(ranked_counts) + 1)), np.log(ranked_counts)
    slope, intercept = np.polyfit(x, y, 1)
    return {
        "AUC_zipf": float(simpson(y, x=x)),
        "SLOPE_zipf": float(slope),
        "POWER_LAW_MAE_zipf": float(np.abs(y - intercept - slope * x).mean()),
    }


def gini(costs: np.ndarray) -> float:
    """0 when all costs are equal. Undefined, not 0, for fewer than two."""
    if len(costs) < 2:
        return math.nan
    return ratio(np.abs(np.subtract.outer(costs, costs)).sum(), 2 * len(costs) * costs.sum())


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else math.nan
