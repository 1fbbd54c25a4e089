import math

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from tokstudy import statistics
from tokstudy.tokenizers.families import size_classes

FAMILIES, SIZES = np.repeat(np.arange(6), 3), np.tile(np.arange(3), 6)


def correlation(x, y, *arguments, **options):
    return statistics.family_correlations(pd.DataFrame({"x": x}), y, *arguments, **options).iloc[0]


def test_a_constant_is_undefined_and_counts_as_no_test():
    assert np.isnan(statistics.correlations(np.full(3, 0.1), np.arange(3.0))).all()
    assert correlation(SIZES * 0.1, FAMILIES * 1.0, FAMILIES, SIZES)[:4].isna().all()
    for method in ("holm", "fdr_bh"):
        adjusted = statistics.corrected(pd.Series([0.01, 0.02, math.nan]), method)
        assert adjusted.tolist() == pytest.approx([0.02, 0.02, math.nan], nan_ok=True)


def test_repeating_rows_adds_no_evidence():
    x, y, families = np.arange(1.0, 7), np.array([2.0, 1, 5, 6, 3, 4]), np.arange(6)
    once = correlation(x, y, families)
    assert correlation(x.repeat(5), y.repeat(5), families.repeat(5))[:4].tolist() == pytest.approx(once[:4].tolist())
    assert once["value"] == pytest.approx(0.49, abs=0.005)
    assert once["low"] < 0 < once["high"]


def test_correlations_equal_scipys_and_statsmodels():
    x, y = np.random.default_rng(0).normal(size=(2, 18))
    assert statistics.correlations(x, y, ranks=True) == pytest.approx([stats.spearmanr(x, y).statistic])
    rows = pd.DataFrame({"x": x, "y": y, "size": SIZES})
    residuals = [smf.ols(f"{side} ~ C(size)", rows).fit().resid for side in "xy"]
    assert statistics.correlations(x, y, SIZES) == pytest.approx([stats.pearsonr(*residuals).statistic])


@pytest.mark.parametrize("ranks", [False, True])
def test_a_gap_is_the_same_as_a_missing_row(ranks):
    x, y = np.random.default_rng(0).normal(size=(2, 18))
    kept = np.arange(18) > 3
    found = correlation(np.where(kept, x, np.nan), y, FAMILIES, SIZES, ranks=ranks)
    assert found.tolist() == pytest.approx(
        correlation(x[kept], y[kept], FAMILIES[kept], SIZES[kept], ranks=ranks).tolist()
    )
    assert (found["n"], found["n_families"]) == (14, 5)


def test_sizes_that_fell_a_little_short_are_one_size():
    sizes = pd.Series([32_768, 32_500, 40_960, 49_152, 257])
    assert size_classes(sizes).tolist() == [32_768, 32_768, 40_960, 49_152, 257]


def test_the_jackknife_of_a_mean_is_the_t_test():
    values = np.array([1.0, 4, 2, 8, 5])
    estimate = statistics.jackknife(values.mean(), [np.delete(values, index).mean() for index in range(5)])
    expected = stats.ttest_1samp(values, 0)
    assert estimate[1:] == pytest.approx((*expected.confidence_interval(), expected.pvalue))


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
