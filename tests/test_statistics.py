import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from tokstudy import statistics

FAMILIES, SIZES = np.repeat(np.arange(6), 3), np.tile(np.arange(3), 6)


def family_noise(random):
    """As in the quick study: the sizes of one family are much alike."""
    return random.normal(size=6)[FAMILIES] + 0.3 * random.normal(size=18)


def grid(values):
    return pd.DataFrame(values.reshape(6, 3))


def test_a_constant_is_undefined_and_counts_as_no_test():
    assert math.isnan(statistics.correlation(np.full(3, 0.1), np.arange(3.0)))
    assert all(map(math.isnan, statistics.family_correlation(SIZES * 0.1, FAMILIES * 1.0, FAMILIES, SIZES)))
    assert math.isnan(statistics.family_permutation_p(grid(SIZES * 0.1), grid(FAMILIES * 1.0)))
    for method in ("holm", "fdr_bh"):
        adjusted = statistics.corrected(pd.Series([0.01, 0.02, math.nan]), method)
        assert adjusted.tolist() == pytest.approx([0.02, 0.02, math.nan], nan_ok=True)


def test_repeating_rows_adds_no_evidence():
    x, y, families = np.arange(1.0, 7), np.array([2.0, 1, 5, 6, 3, 4]), np.arange(6)
    once = statistics.family_correlation(x, y, families)
    assert statistics.family_correlation(x.repeat(5), y.repeat(5), families.repeat(5)) == pytest.approx(once)
    assert once.value == pytest.approx(0.49, abs=0.005)
    assert once.low < 0 < once.high
    seeds = [pd.DataFrame(np.outer(side, np.ones(5))) for side in (x, y)]
    assert statistics.family_permutation_p(*seeds) == pytest.approx(0.33, abs=0.03)


def test_correlations_equal_scipys_and_statsmodels():
    x, y = np.random.default_rng(0).normal(size=(2, 18))
    assert statistics.correlation(x, y, ranks=True) == pytest.approx(stats.spearmanr(x, y).statistic)
    rows = pd.DataFrame({"x": x, "y": y, "size": SIZES})
    residuals = [smf.ols(f"{side} ~ C(size)", rows).fit().resid for side in "xy"]
    assert statistics.correlation(x, y, SIZES) == pytest.approx(stats.pearsonr(*residuals).statistic)


def test_the_permutation_test_equals_scipys():
    random = np.random.default_rng(1)
    x, y = family_noise(random), family_noise(random)

    def magnitude(order):
        return abs(statistics.correlation(x, y.reshape(6, 3)[order].ravel(), SIZES))

    expected = stats.permutation_test([np.arange(6)], magnitude, permutation_type="pairings", alternative="greater")
    assert statistics.family_permutation_p(grid(x), grid(y)) == pytest.approx(expected.pvalue)


def test_the_jackknife_of_a_mean_is_the_t_test():
    values = np.array([1.0, 4, 2, 8, 5])
    estimate = statistics.jackknife(values.mean(), [np.delete(values, index).mean() for index in range(5)])
    expected = stats.ttest_1samp(values, 0)
    assert estimate[1:] == pytest.approx((*expected.confidence_interval(), expected.pvalue))


@pytest.mark.parametrize("true_r", [0, 0.8])
def test_intervals_cover_and_tests_keep_their_level(true_r):
    random, covered, fired = np.random.default_rng(0), [], []
    for _ in range(600):
        x = family_noise(random)
        y = true_r * x + math.sqrt(1 - true_r**2) * family_noise(random)
        estimate = statistics.family_correlation(x, y, FAMILIES)
        covered.append(estimate.low < true_r < estimate.high)
        fired.append(statistics.family_permutation_p(grid(x + SIZES), grid(y + SIZES)) < 0.05)
    assert np.mean(covered) >= 0.93
    assert np.mean(fired) > 0.4 if true_r else np.mean(fired) <= 0.07


def test_pooled_deviation():
    estimate, freedom = statistics.pooled_deviation(pd.Series([1.0, 3, 10, 14, 99]), pd.Series(list("aabbc")))
    assert (estimate.value, freedom) == (pytest.approx(math.sqrt(5)), 2)
    # With two degrees of freedom, the chi-squared quantile is -2 ln(1 - q).
    assert estimate[1:3] == pytest.approx([math.sqrt(10 / (-2 * math.log(q))) for q in (0.025, 0.975)])


def test_bits_per_byte_is_a_ratio_of_totals_with_documents_as_units():
    texts = pd.DataFrame({"document": list("aabc"), "bits": [10.0, 10, 30, 10], "n_bytes": [2, 8, 10, 10]})
    assert statistics.clustered_ratio(texts.assign(model="m"), ["model"], "document", "bits", "n_bytes").loc[
        "m"
    ].tolist() == pytest.approx([2, stats.sem([2, 3, 1]), 3])


def test_a_paired_saving_against_scipy():
    random = np.random.default_rng(0)
    theirs = random.integers(100, 5000, 40)
    ours = theirs * random.normal(0.8, 0.05, 40)
    peer = stats.bootstrap((ours, theirs), lambda a, b: 1 - a.sum() / b.sum(), paired=True, method="percentile", rng=1)
    found = statistics.paired_saving(ours, theirs)
    assert found[:3] == pytest.approx((1 - ours.sum() / theirs.sum(), *peer.confidence_interval), abs=0.002)
    assert (found.p, statistics.paired_saving(theirs, theirs).p) == (2 / 10_000, 1)
