"""Intervals and tests that respect what is independent: documents for text, families for tokenizers."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

CONFIDENCE = 0.95
MIN_FAMILIES = 4
MAX_PERMUTATIONS = 5040
N_RESAMPLES = 9999
SAME_SIZE = 1.1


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


@lru_cache(maxsize=4)
def resamples(n_units: int, seed: int, n_resamples: int = N_RESAMPLES) -> np.ndarray:
    """A row for each resample, of how often it draws each unit. The first row is the sample itself."""
    drawn = np.random.default_rng(seed).multinomial(n_units, np.full(n_units, 1 / n_units), n_resamples)
    return np.vstack([np.ones(n_units), drawn])


def from_resamples(values: np.ndarray, method: Literal["linear", "nearest"] = "linear") -> Estimate:
    """The first value, with the percentile interval of the others."""
    low, high = np.quantile(values[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2], method=method)
    return Estimate(values[0], low, high)


def t_estimate(value: float, stderr: float, degrees_of_freedom: float) -> Estimate:
    margin = stats.t.ppf((1 + CONFIDENCE) / 2, degrees_of_freedom) * stderr
    with np.errstate(divide="ignore", invalid="ignore"):
        p = 2 * stats.t.sf(np.abs(np.float64(value) / stderr), degrees_of_freedom)
    return Estimate(value, value - margin, value + margin, float(p))


def pooled_deviation(values: pd.Series, groups: pd.Series) -> tuple[Estimate, int]:
    """The standard deviation within groups, its chi-squared interval and its degrees of freedom."""
    freedom = len(values) - groups.nunique()
    if not freedom:
        return Estimate(math.nan), 0
    squares = ((values - values.groupby(groups).transform("mean")) ** 2).sum()
    high, low = np.sqrt(squares / np.array(stats.chi2.interval(CONFIDENCE, freedom)))
    return Estimate(math.sqrt(squares / freedom), low, high), freedom


def size_classes(sizes: pd.Series) -> pd.Series:
    """For each vocabulary size, the largest of those like it: a size is only a request, and some fall short."""
    distinct = np.unique(sizes)
    tops = distinct[np.append(distinct[1:] > SAME_SIZE * distinct[:-1], True)]
    return pd.Series(tops[np.searchsorted(tops, sizes)], sizes.index)


def jackknife(value: float, left_out: Sequence[float] | np.ndarray) -> Estimate:
    """A t interval for `value`, from the values that it takes when each family in turn is left out."""
    if len(left_out) < MIN_FAMILIES:
        return Estimate(value)
    # Centred on the full estimate, the more cautious of the two usual forms.
    stderr = math.sqrt((len(left_out) - 1) * np.mean((np.array(left_out) - value) ** 2))
    return t_estimate(value, stderr, len(left_out) - 1)


def correlation(x: np.ndarray, y: np.ndarray, strata: np.ndarray | None = None, ranks: bool = False) -> float:
    """Pearson's r, or Spearman's with `ranks`, centred within strata. NaN if a side is constant or has a gap."""
    strata = np.zeros(len(x)) if strata is None else strata
    if np.isnan(x).any() or np.isnan(y).any():
        return math.nan
    x, y = _centred(x, strata, ranks), _centred(y, strata, ranks)
    return float(stats.pearsonr(x, y).statistic) if x.any() and y.any() else math.nan


def family_correlation(
    x: np.ndarray, y: np.ndarray, families: np.ndarray, strata: np.ndarray | None = None
) -> Estimate:
    """A correlation over tokenizers, with a jackknife over their families on Fisher's z scale."""
    strata = np.zeros(len(x)) if strata is None else strata

    def fisher_z(rows: np.ndarray) -> float:
        return math.atanh(correlation(x[rows], y[rows], strata[rows]) * (1 - 1e-12))

    z = jackknife(fisher_z(np.ones(len(x), bool)), [fisher_z(families != name) for name in np.unique(families)])
    return Estimate(math.tanh(z.value), math.tanh(z.low), math.tanh(z.high), z.p)


def family_permutation_p(x: pd.DataFrame, y: pd.DataFrame, seed: int = 0) -> float:
    """The p-value of the correlation within columns (sizes), from dealing whole rows (families) anew.

    Exact for up to seven families, and sampled beyond. NaN if a value is missing or a side is constant.
    """
    first, second, n_families = x.to_numpy(float), y.to_numpy(float), len(x)
    if n_families < MIN_FAMILIES or not all(np.ptp(side, axis=0).sum() > 0 for side in (first, second)):
        return math.nan
    products = (first - first.mean(axis=0)) @ (second - second.mean(axis=0)).T
    same = np.arange(n_families)
    if math.factorial(n_families) <= MAX_PERMUTATIONS:
        orders = np.array(list(itertools.permutations(same)))
    else:
        shuffled = np.random.default_rng(seed).permuted(np.tile(same, (MAX_PERMUTATIONS - 1, 1)), axis=1)
        orders = np.vstack([same, shuffled])
    covariances = np.abs(products[same, orders].sum(axis=1))
    return float(np.mean(covariances >= covariances[0] * (1 - 1e-9)))


def corrected(p_values: pd.Series, method: str = "holm") -> pd.Series:
    """Correct for multiple tests. An undefined test stays undefined, and does not count as one."""
    defined = p_values.dropna()
    adjusted = multipletests(defined, method=method)[1] if len(defined) else []
    return pd.Series(adjusted, defined.index, dtype=float).reindex(p_values.index)


def _centred(values: np.ndarray, strata: np.ndarray, ranks: bool) -> np.ndarray:
    centred = np.zeros(len(values))
    for stratum in np.unique(strata):
        members = stats.rankdata(values[strata == stratum]) if ranks else values[strata == stratum]
        if np.ptp(members):  # rounding would leave a constant's deviations just off zero
            centred[strata == stratum] = members - members.mean()
    return centred
