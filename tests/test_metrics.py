"""The corpus and vocabulary metrics, against slow versions and worked examples."""

import math

import numpy as np
import pytest
import slow
from awkward import awkward_corpus
from conftest import needs_pins
from hypothesis import given
from hypothesis import strategies as st

from tokstudy import measure, measure_groups, train_tokenizers, u_terms
from tokstudy.core.arrays import Tally
from tokstudy.metrics import counting, loss, ustatistic
from tokstudy.metrics.pinned import pinned_parallel
from tokstudy.metrics.vocabulary import count_affixes
from tokstudy.text import pins, units


def assert_matches(tokenizer, texts):
    expected = slow.metrics(tokenizer, texts)
    found = measure({"it": tokenizer}, texts, extras=["evenness", "utf8"]).loc["it", list(expected)].to_dict()
    assert found == pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("design", ["bpe-words", "unigram-space_digit", "wordpiece-cross_space"])
@given(texts=awkward_corpus)
def test_against_the_definitions(ours, design, texts):
    assert_matches(ours[design], texts)


@needs_pins
@pytest.mark.parametrize("language", ["th", "zh", "fa", "am"])
def test_against_the_definitions_in_other_scripts(hub, language):
    lines = list(pinned_parallel([language])[language])
    [trained] = train_tokenizers(lines[300:], "bpe", [3000]).values()
    assert measure({"it": trained}, lines[:300]).loc["it", "u_scored"] > ustatistic.MIN_SCORED
    for tokenizer in (trained, hub("gpt2"), hub("mbert"), hub("xlmr")):
        assert_matches(tokenizer, lines[:300])


@pytest.mark.parametrize("name", ["gpt2", "bert", "xlmr"])
def test_the_size_of_a_batch_changes_nothing(hub, unseen, name, monkeypatch):
    texts = [*unseen, "แมวกินปลา 雪山  ሰላም ﬁn 2^3", "\x01", "x" * 200]
    at_once = measure({"it": hub(name)}, texts)
    for module, constant, value in [
        (counting, "PART_BYTES", 4000),
        (counting, "DISTINCT_BYTES", 3000),
        (counting, "PARTS_KEPT_BYTES", 0),
        (counting, "TOKENS_AT_ONCE", 50),
        (loss, "TOKENS_AT_ONCE", 50),
        (units, "BATCH_BYTES", 700),
    ]:
        monkeypatch.setattr(module, constant, value)
    assert_matches(hub(name), texts)
    assert measure({"it": hub(name)}, texts).equals(at_once)


def test_a_tokenizer_scores_the_same_in_any_company(hub, ours, unseen):
    together = measure({"gpt2": hub("gpt2"), **ours}, unseen)
    for name, tokenizer in [("gpt2", hub("gpt2")), ("unigram-words", ours["unigram-words"])]:
        assert together.loc[name].equals(measure({name: tokenizer}, unseen).loc[name])


FEW_LETTERS = st.text("abAİΣσ雪. \t", min_size=1, max_size=12)


@given(st.lists(FEW_LETTERS.filter(str.strip), min_size=1, max_size=8), st.lists(FEW_LETTERS.map(lambda s: s[:3])))
def test_u_against_the_definition(texts, strings):
    strings = [*strings, "ab", "aa"]
    expected = slow.u_terms(texts, {string.lower() for string in strings})
    for string, found in zip(strings, u_terms(strings, texts)[["pmi_min", "entropy_min"]].to_numpy(), strict=True):
        assert tuple(found) == pytest.approx(expected.get(string.lower(), (math.nan,) * 2), nan_ok=True)


def test_u_by_hand():
    # 6 pairs; f(a) = f(b) = f(ab) = 2; x or y stands before "ab", and z or w after it.
    row = u_terms(["ab"], ["xabz Yabw"]).iloc[0]
    assert row["u"] == pytest.approx(math.log(2 * 6 / (2 * 2)) + 4 * math.log(2))


@given(st.lists(st.lists(st.sampled_from([b"\0", b"a", b"\xff", b"aaaa"]), max_size=6).map(b"".join), max_size=30))
def test_affixes_against_the_definition(strings):
    assert count_affixes(strings) == slow.count_affixes(strings)


@given(st.lists(st.lists(st.integers(0, 9))))
def test_a_tally_counts(batches):
    tally = Tally()
    for number, keys in enumerate(batches):
        tally.add(np.array(keys, int), np.ones(len(keys), int) if number % 2 else None)
    assert tally[np.arange(11)].tolist() == [sum(keys.count(key) for keys in batches) for key in range(11)]


def test_one_word_and_one_long_line(hub):
    row = measure({"gpt2": hub("gpt2")}, ["word"], extras="all").iloc[0]
    assert row[["n_tokens", "fertility", "unigram_entropy", "u_coverage", "n_numbers"]].tolist() == [1, 1, 0, 0, 0]
    assert row[["u_mean", "bigram_entropy", "three_digit_boundary_f1", "whitespace_fidelity"]].isna().all()
    row = measure({"gpt2": hub("gpt2")}, [" the cat" * 1_250_000]).iloc[0]
    assert row[["n_tokens", "bigrams_entropy"]].tolist() == pytest.approx([2_500_000, 1])


def test_nothing_is_downloaded_without_a_language(ours, tmp_path, monkeypatch):
    monkeypatch.setenv(pins.FOLDER_VARIABLE, str(tmp_path))
    row = measure(ours, ["some text"]).iloc[0]
    assert row[["macro_recall", "morph_items", "corr_chunkability_rt_z", "tokenizer_fairness_gini"]].isna().all()
    assert not list(tmp_path.iterdir())


def test_groups_are_measured_on_their_joined_text(ours):
    corpora = {"en": ["the cat"], "sr": ["мачка и OK"], "it": ["il gatto"]}
    table = measure_groups({"bytes": ours["bytes"]}, corpora)["n_tokens"].droplevel("tokenizer")
    assert table.to_dict() == {"LATIN": 15, "CYRILLIC": 16}
    named = measure_groups({"bytes": ours["bytes"]}, corpora, {"en": "high", "sr": "low", "it": "low"})
    assert named["n_tokens"].tolist() == [7, 24]


def test_efficiency_is_over_the_whole_vocabulary(ours):
    row = measure(ours, ["abab"]).loc["bytes"]
    assert row["renyi_efficiency_a_2_5"] == pytest.approx(1 / math.log2(257))


def test_vocabulary_metrics_of_published_tokenizers(hub):
    table = measure({name: hub(name) for name in ("gpt2", "mbert", "xlmr")}, ["word"])
    assert table["leading_space_tokens_count"].tolist() == [33135, 75936, 154629]
    assert table["leading_space_tokens_share"].tolist() == pytest.approx([0.6593242598, 0.6352244399, 0.6185234223])
    assert table.loc["gpt2", ["used_in_merges", "final_tokens_count"]].tolist() == [14620, 35636]
    assert table.loc[["mbert", "xlmr"], ["used_in_merges", "final_tokens_count"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("name", "text", "lost_share"),
    [
        ("mbert", "ሰላም ለዓለም", 1),
        ("xlmr", "ሰላም ለዓለም", 0),
        ("bert", "ma má mà mã", 6 / 11),
        ("bert", "Résumé", 5 / 8),
        ("xlmr", "x² ﬁn", 5 / 7),
        ("xlmr", "a \t b", 0),
        ("mbert", "a " + "x" * 101, 101 / 102),
        ("gpt2", "x² ﬁn ሰላም <|endoftext|>", 0),
    ],
)
def test_lost_text_is_counted(hub, name, text, lost_share):
    assert measure({name: hub(name)}, [text]).loc[name, "lost_share"] == pytest.approx(lost_share)


def test_unknown_tokens_look_efficient_but_are_flagged(hub):
    table = measure({name: hub(name) for name in ("mbert", "xlmr")}, ["ሰላም ለዓለም"])
    assert table[["n_tokens", "unk_rate"]].to_numpy().tolist() == [[2, 1], [3, 0]]


def test_languages_are_compared_by_parallel_line_and_not_by_word(hub):
    xlmr, thai, english = {"xlmr": hub("xlmr")}, ["แมวกินปลา"], ["the cat eats fish"]
    row = measure(xlmr, thai, parallel={"th": thai, "en": english}).iloc[0]
    assert row["tokenizer_fairness_gini"] == pytest.approx(2 * (5 - 4) / (2 * 2 * (5 + 4)))
    assert math.isnan(measure(xlmr, thai, parallel={"th": thai}).iloc[0]["tokenizer_fairness_gini"])
    with pytest.raises(ValueError, match="same number"):
        measure(xlmr, thai, parallel={"th": thai, "en": english * 2})


def test_undefined_is_missing_and_never_zero(hub):
    assert measure({"gpt2": hub("gpt2")}, ["the"]).iloc[0][["bigrams_entropy", "SLOPE_zipf"]].isna().all()
    nothing_left = measure({"mbert": hub("mbert")}, ["\x01"]).iloc[0]
    assert nothing_left[["n_tokens", "lost_share"]].tolist() == [0, 1]
    assert nothing_left[["compression_ratio_global_mean", "unigram_entropy"]].isna().all()


def test_bad_arguments(ours):
    with pytest.raises(TypeError, match="dict from names"):
        measure([ours["bytes"]], ["text"])
    with pytest.raises(TypeError, match="no tokenizer"):
        measure({"gpt2": 3}, ["text"])
    for name, typed, nearest in [
        ("definitions", "publish", "published"),
        ("extras", "utf-8", "utf8"),
        ("language", "eng", "en"),
    ]:
        with pytest.raises(ValueError, match=f"nearest is '{nearest}'"):
            measure(ours, ["text"], **{name: typed})
    with pytest.raises(ValueError, match="empty"):
        measure(ours, [])
