"""Values on real data, from implementations that share no code with ours."""

import json
import math

import pytest
from conftest import ROOT, needs_pins

from tokstudy import measure, u_terms
from tokstudy.metrics.pinned import pinned_parallel
from tokstudy.text.pins import fetch, pins

pytestmark = needs_pins
EXPECTED = json.loads((ROOT / "tests/ntrex_metrics.json").read_text())


@pytest.fixture(scope="module")
def three(hub):
    return {name: hub(name) for name in ("gpt2", "mbert", "xlmr")}


@pytest.fixture(scope="module")
def ntrex():
    return pinned_parallel(["en", "tr", "it", "fa", "zh"])


def assert_equal(table, key):
    for name, values in EXPECTED[key].items():
        values = {metric: math.nan if value is None else value for metric, value in values.items()}
        assert table.loc[name, list(values)].to_dict() == pytest.approx(values, rel=1e-6, nan_ok=True), name


def test_corrected(three, ntrex):
    table = measure(three, ntrex["en"], language="en", parallel=ntrex, extras="evenness")
    assert_equal(table, "corrected")
    assert_equal(table, "tokeval")
    assert_equal(u_terms(list(EXPECTED["u_examples"]), ntrex["en"]), "u_examples")


def test_published(three, ntrex):
    table = measure(three, ntrex["en"], language="en", parallel=ntrex, definitions="published")
    assert_equal(table, "published")
    assert table.loc["gpt2", "u_pmi_mean"] == pytest.approx(-0.91, abs=0.005)


def test_long_documents_are_cut_off_only_as_published(three, ntrex):
    documents = [" ".join(ntrex["en"][start : start + 100]) for start in range(0, 1997, 100)]
    assert measure(three, documents)["n_tokens"].tolist() == [51850, 56711, 59156]
    assert measure(three, documents, definitions="published")["n_tokens"].tolist() == [20480] * 3


def test_stray_letters_and_undecoded_entries_in_persian(three, ntrex):
    corrected, published = (measure(three, ntrex["fa"], definitions=kind) for kind in ("corrected", "published"))
    assert corrected.loc["xlmr", ["u_mean_all_scripts", "u_mean"]].tolist() == pytest.approx([3.72, 2.03], abs=0.005)
    assert published.loc["xlmr", "u_mean"] == pytest.approx(3.72, abs=0.005)
    assert math.isnan(corrected.loc["gpt2", "u_mean"])


def test_other_word_lists(three):
    [items], gold = fetch(pins(repo="EnglishLexicon.jl")), fetch(pins(repo="morphscore"))
    table = measure(three, ["word"], lexical_decision=items, treebank=gold)
    assert_equal(table, "english_lexicon_project")
    assert_equal(table, "morphscore_v1")
    assert table.loc["gpt2", "corr_never_split_rt_mean"] == pytest.approx(0.46, abs=0.005)


@pytest.mark.parametrize(
    ("language", "n_measures", "has_gold"),
    [
        ("fr", 2, False),
        ("es", 1, False),
        ("zh", 2, False),
        ("it", 3, False),
        ("fi", 0, True),
        ("ar", 3, False),
        ("th", 0, False),
    ],
)
def test_each_language_gets_what_its_data_allow(hub, language, n_measures, has_gold):
    row = measure({"gpt2": hub("gpt2")}, ["word"], language=language, parallel={}).iloc[0]
    assert row.filter(like="corr_chunkability").count() == n_measures
    assert math.isnan(row["macro_recall"]) != has_gold
