import json
import math
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import tokenizers
from awkward import awkward_corpus
from conftest import ROOT
from hypothesis import given
from scipy import integrate, stats

from tokstudy import measure, read_corpus
from tokstudy.metrics import counting, loss

NTREX = ROOT / "data/raw/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128"


def slowly(tokenizer, texts):
    """The definitions as they are written, on the library's own encoding."""
    backend = tokenizers.Tokenizer.from_str(tokenizer.json)
    backend.encode_special_tokens = True
    rows = [backend.encode(text, add_special_tokens=False).ids for text in texts]
    counts = sorted(Counter(token for row in rows for token in row).values(), reverse=True)
    pairs = list(Counter(pair for row in rows for pair in pairwise(row)).values())
    n, size = sum(counts), backend.get_vocab_size()
    expected = {
        "vocab_size": size,
        "n_tokens": n,
        "encoding_length": n / len(texts),
        "fertility": n / sum(len(text.split()) for text in texts),
        "compression_ratio_global_mean": len("".join(texts).encode()) / n,
        "avg_chars_per_token": len("".join(texts)) / n,
        "unigram_entropy": stats.entropy(counts, base=2),
        "bigrams_entropy": stats.entropy(pairs, base=2) if pairs else math.nan,
        "renyi_efficiency_a_1": stats.entropy(counts, base=size),
        "renyi_efficiency_a_2": -math.log(sum((count / n) ** 2 for count in counts), size),
        "renyi_efficiency_a_2_5": math.log(sum((count / n) ** 2.5 for count in counts), size) / -1.5,
        "average_token_rank": sum(rank * count for rank, count in enumerate(counts, 1)) / n,
        "vocabulary_utilization": len(counts) / size,
        "type_token_ratio": len(counts) / n,
    }
    if len(counts) > 1:
        x, y = np.log(np.arange(len(counts)) + 1), np.log(counts)
        line = stats.linregress(x, y)
        expected["AUC_zipf"], expected["SLOPE_zipf"] = integrate.simpson(y, x=x), line.slope
        expected["POWER_LAW_MAE_zipf"] = np.abs(y - line.slope * x - line.intercept).mean()
    return expected


def assert_matches(tokenizer, texts):
    expected = slowly(tokenizer, texts)
    found = measure({"it": tokenizer}, texts).loc["it", list(expected)].to_dict()
    assert found == pytest.approx(expected, abs=1e-9, nan_ok=True)


@pytest.mark.parametrize("design", ["bpe-words", "unigram-space_digit", "wordpiece-cross_space"])
@given(texts=awkward_corpus)
def test_against_the_definitions(ours, design, texts):
    assert_matches(ours[design], texts)
    assert measure({"it": ours[design]}, texts).loc["it", "lost_share"] == 0


@pytest.mark.parametrize("name", ["gpt2", "mbert", "xlmr"])
def test_against_the_definitions_in_many_batches(hub, unseen, name, monkeypatch):
    texts = [*unseen, "แมวกินปลา 雪山  ሰላም ﬁn", "\x01", "x" * 200]
    at_once = measure({"it": hub(name)}, texts)
    monkeypatch.setattr(counting, "UNITS_AT_ONCE", 50)
    monkeypatch.setattr(loss, "TOKENS_AT_ONCE", 50)
    assert_matches(hub(name), texts)
    assert measure({"it": hub(name)}, texts).equals(at_once)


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
    with pytest.raises(TypeError, match="load_tokenizer"):
        measure({"gpt2": "openai-community/gpt2"}, ["text"])


@pytest.mark.skipif(not NTREX.exists(), reason="NTREX is not in data/raw")
def test_against_a_separate_implementation_on_ntrex(hub):
    expected = json.loads((ROOT / "tests/ntrex_metrics.json").read_text())["values"]
    english = NTREX / "newstest2019-src.eng.txt"
    parallel = {code: NTREX / f"newstest2019-ref.{code}.txt" for code in ("tur", "ita", "fas", "zho-CN")}
    stripped = {
        code: [text.strip() for text in read_corpus(file)] for code, file in {"eng": english, **parallel}.items()
    }
    table = measure({name: hub(name) for name in expected}, english, parallel=stripped)
    for name, values in expected.items():
        values = {metric: math.nan if value is None else value for metric, value in values.items()}
        assert table.loc[name].drop("lost_share").to_dict() == pytest.approx(values, rel=1e-6, nan_ok=True)
