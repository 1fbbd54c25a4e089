"""Intervals and tests that respect what is independent: documents for text, families for tokenizers."""

import math
from collections.abc import Sequence, Set
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse, stats
from statsmodels.stats.multitest import multipletests

CONFIDENCE = 0.95
MIN_FAMILIES = 4
N_RESAMPLES = 9999
Labels: TypeAlias = pd.Series | np.ndarray


class Estimate(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    """Two-sided, against zero."""


def clustered_ratio(table: pd.DataFrame, keys: list[str], cluster: str, total: str, size: str) -> pd.DataFrame:
    """By group of `keys`: the ratio of two sums, its standard error when clusters are sampled, and their number."""
    clusters = table.groupby([*keys, cluster], sort=False)[[total, size]].sum()
    groups = clusters.groupby(keys, sort=False)
    sums, n = groups.sum(), groups.size()
    residuals = clusters[total] - groups[total].transform("sum") / groups[size].transform("sum") * clusters[size]
    squares = (residuals**2).groupby(keys, sort=False).sum()
    stderr = np.sqrt(n / (n - 1).where(n > 1) * squares) / sums[size]
    return pd.DataFrame({"score": sums[total] / sums[size], "stderr": stderr, "items": n})


def paired_saving(ours: np.ndarray, theirs: np.ndarray, seed: int = 0) -> Estimate:
    """1 - ours / theirs over totals by document, with a percentile bootstrap that draws each pair together."""
    weights = resamples(len(ours), seed)
    savings = 1 - (weights @ ours) / (weights @ theirs)
    n_beyond = min((savings[1:] <= 0).sum(), (savings[1:] >= 0).sum())
    return from_resamples(savings)._replace(p=min(1.0, 2 * (n_beyond + 1) / len(savings)))


def overlap(found: Set[str], gold: Set[str], seed: int = 0) -> dict[str, float]:
    """Precision, recall and F1, each with a percentile interval over strings."""
    counts = np.array([len(found & gold), len(found - gold), len(gold - found)])
    drawn = np.random.default_rng(seed).multinomial(counts.sum(), counts / counts.sum(), N_RESAMPLES)
    right, wrong, missed = np.vstack([counts, drawn]).T
    scores = {
        "precision": right / (right + wrong),
        "recall": right / (right + missed),
        "f1": 2 * right / (2 * right + wrong + missed),
    }
    row: dict[str, float] = {"size": len(found), "in_gold": int(counts[0])}
    for name, values in scores.items():
        row[name], row[f"{name}_low"], row[f"{name}_high"], _ = from_resamples(values)
    return row


@lru_cache(maxsize=4)
def resamples(n_units: int, seed: int, n_resamples: int = N_RESAMPLES) -> np.ndarray:
    """A row for each resample, of how often it draws each unit. The first row is the sample itself."""
    drawn = np.random.default_rng(seed).multinomial(n_units, np.full(n_units, 1 / n_units), n_resamples)
    return np.vstack([np.ones(n_units), drawn])


def from_resamples(values: np.ndarray, method: Literal["linear", "nearest"] = "linear") -> Estimate:
    """The first value, with the percentile interval of the others."""
    low, high = np.quantile(values[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], method=method)
    return Estimate(values[0], low, high)


def t_estimate(value: Any, stderr: Any, degrees_of_freedom: Any) -> Estimate:
    """Of one value, or of each in an array."""
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, degrees_of_freedom) * stderr
    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * stats.t.sf(np.abs(np.divide(value, stderr)), degrees_of_freedom)
    return Estimate(value, value - margin, value + margin, p)


def pooled_deviation(values: pd.Series, groups: pd.Series) -> tuple[Estimate, int]:
    """The standard deviation within groups, its chi-squared interval and its degrees of freedom."""
    freedom = len(values) - groups.nunique()
    if not freedom:
        return Estimate(math.nan), 0
    squares = ((values - values.groupby(groups).transform("mean")) ** 2).sum()
    high, low = np.sqrt(squares / np.array(stats.chi2.interval(CONFIDENCE, freedom)))
    return Estimate(math.sqrt(squares / freedom), low, high), freedom


def jackknife(value: float, left_out: Sequence[float] | np.ndarray) -> Estimate:
    """A t interval for `value`, from the values that it takes when each family in turn is left out."""
    values = np.array(left_out, float).reshape(-1, 1)
    return Estimate(*_jackknives(np.array([value]), values, np.ones(values.shape, bool)).iloc[0])


def _jackknives(values: np.ndarray, left_out: np.ndarray, takes_part: np.ndarray) -> pd.DataFrame:
    n = np.where(takes_part.sum(axis=0) < MIN_FAMILIES, np.nan, takes_part.sum(axis=0))
    # Centred on the full estimate, the more cautious of the two usual forms.
    stderr = np.sqrt((n - 1) / n * np.where(takes_part, (left_out - values) ** 2, 0).sum(axis=0))
    return pd.DataFrame(t_estimate(values, stderr, n - 1)._asdict())


def correlations(x: np.ndarray, y: np.ndarray, strata: Labels | None = None, ranks: bool = False) -> np.ndarray:
    """Pearson's r, or Spearman's with `ranks`, of each column of `x` with `y` (or its own column of `y`).

    Both sides are centred within strata, over the rows where both are defined. A constant side gives NaN.
    """
    sides = np.broadcast_arrays(*(np.asarray(side, float).reshape(len(x), -1) for side in (x, y)))
    defined = ~np.isnan(sides[0] + sides[1])
    codes = np.zeros(len(x), int) if strata is None else pd.factorize(np.asarray(strata))[0]
    members = sparse.csr_array((np.ones(len(x)), (codes, np.arange(len(x)))))

    def centred(side: np.ndarray) -> np.ndarray:
        if ranks:
            side = pd.DataFrame(side).where(defined).groupby(codes).rank().to_numpy()
        side = np.where(defined, side, 0)
        residuals = (side - (members @ side / (members @ defined).clip(1))[codes]) * defined
        return residuals * (np.abs(residuals) > 1e-12 * np.abs(side))  # what is left of a constant is rounding

    first, second = map(centred, sides)
    with np.errstate(invalid="ignore", divide="ignore"):
        return ((first * second).sum(axis=0) / np.sqrt((first**2).sum(axis=0) * (second**2).sum(axis=0))).clip(-1, 1)


def family_correlations(
    x: pd.DataFrame, y: pd.Series | pd.DataFrame, families: Labels, strata: Labels | None = None, ranks: bool = False
) -> pd.DataFrame:
    """A row for each column of `x`: its correlation over tokenizers, with a jackknife over families on Fisher's z."""
    first, second, names = x.to_numpy(float), np.asarray(y, float).reshape(len(x), -1), np.asarray(families)
    groups, defined = np.zeros(len(x)) if strata is None else np.asarray(strata), ~np.isnan(first + second)

    def fisher_z(rows: np.ndarray) -> np.ndarray:
        return np.arctanh(correlations(first[rows], second[rows], groups[rows], ranks) * (1 - 1e-12))

    members = [names == name for name in np.unique(names)]
    left_out = np.array([fisher_z(~rows) if not rows.all() else np.full(x.shape[1], np.nan) for rows in members])
    takes_part = np.array([defined[rows].any(axis=0) for rows in members])
    table = _jackknives(fisher_z(np.ones(len(x), bool)), left_out, takes_part).set_axis(x.columns)
    table[["value", "low", "high"]] = np.tanh(table[["value", "low", "high"]])
    return table.assign(n=defined.sum(axis=0), n_families=takes_part.sum(axis=0))


def corrected(p_values: pd.Series, method: str = "holm") -> pd.Series:
    """Correct for multiple tests. An undefined test stays undefined, and does not count as one."""
    defined = p_values.dropna()
    adjusted = multipletests(defined, method=method)[1] if len(defined) else []
    return pd.Series(adjusted, defined.index, dtype=float).reindex(p_values.index)
