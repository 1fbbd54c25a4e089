"""MorphScore and chunkability on worked examples, and their files as people save them."""

import gzip
import math
from itertools import product

import pandas as pd
import pytest
from handmade import longest_match
from scipy import stats

from tokstudy import measure
from tokstudy.metrics.chunkability import read_lexical_decision
from tokstudy.metrics.morphology import read_gold

STEMS = ["".join(letters) for letters in product("bcf", repeat=4)][:30]


def conllu(*words):
    lines = [f"{n}\t{form}\t{lemma}" + "\t_" * 7 for n, (form, lemma) in enumerate(words, 1)]
    return "\n".join(["# text = ...", "1-2\tranges\trange" + "\t_" * 7, *lines, "", ""])


def test_gold_from_a_treebank(tmp_path):
    skipped = [("Cat", "cat"), ("went", "go"), ("1990s", "1990"), ("a bs", "a b"), ("_s", "_"), ("Cats", "cat")]
    (tmp_path / "x-ud-test.conllu").write_text(conllu(("cats", "ca"), ("undo", "do"), *skipped))
    (tmp_path / "x-ud-train.conllu").write_bytes(conllu(("cats", "cat")).replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_gold(tmp_path).to_numpy().tolist() == [["cats", "cat", "s", 2], ["undo", "un", "do", 1]]


def test_morphscore_by_hand(tmp_path):
    # For each stem: stem|ed, stem|i|n|g, one piece, a cut in the wrong place, and a letter that is unknown.
    entries = [*STEMS, *(s + "s" for s in STEMS), *(s + "l" for s in STEMS), "##ed", "##i", "##n", "##g", "##y"]
    words = [(stem + ending, stem) for stem in STEMS for ending in ("ed", "ing", "s", "ly", "é")]
    (tmp_path / "gold.conllu").write_text(conllu(*words), encoding="utf-8")
    row = measure({"it": longest_match(entries)}, ["text"], treebank=tmp_path).iloc[0]
    expected = {
        "morph_items": 120,
        "morph_skipped": 30,
        "macro_precision": (1 + 1 / 4) / 4,
        "macro_recall": (1 + 1 / 2) / 4,
        "micro_precision": 3 / 9,
        "morphscore_recall": 2 / 3,
        "morphscore_precision": (1 + 1 / 3) / 3,
        "morph_unsplit_share": 1 / 4,
    }
    assert row[list(expected)].to_dict() == pytest.approx(expected)
    (tmp_path / "gold.conllu").write_text(conllu(*words[:100]), encoding="utf-8")
    assert math.isnan(measure({"it": longest_match(entries)}, ["text"], treebank=tmp_path).iloc[0]["macro_recall"])


def test_chunkability_by_hand():
    rows = [("null", 500), ("null", 600), ("nulls", 700), ("nu", 400), ("nullss", None), ("é", 900), ("nus", 650)]
    table = pd.DataFrame(rows, columns=["Word", "rt_mean"])
    row = measure({"it": longest_match(["null", "nu", "##s"])}, ["text"], lexical_decision=table).iloc[0]
    expected = stats.pearsonr([1 - 1 / 4, 1 - 2 / 5, 1 - 1 / 2, 1 - 2 / 3], [550, 700, 400, 650]).statistic
    assert row[["corr_chunkability_rt_mean", "chunk_words", "chunk_skipped"]].tolist() == pytest.approx(
        [expected, 4, 1]
    )
    assert math.isnan(row["corr_chunkability_accuracy"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.csv", b"word,rt_mean\nnull,1200.5\nNA,600\n"),
        ("excel.csv", "\ufeffWord; RT_mean\r\nnull ;1200.5\r\nNA;600\r\n;\r\n".encode()),
        ("europe.csv", b"Word;;RT mean\nnull;;1200,5\nNA;;600\nx;;n/a\n"),
        ("norare.tsv", b"ARABIC\tARABIC_RT_L1_MEAN\tARABIC_RT_L2_MEAN\nnull\t1200.5\t\nNA\t600\t1\n"),
        ("Items.csv.gz", gzip.compress(b'"Word","I_Mean_RT"\n"null","1,200.500"\n"NA","600"\n"x","#"\n', mtime=0)),
    ],
)
def test_lists_as_they_are_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_lexical_decision(tmp_path / name).to_dict() == {"rt_mean": {"null": 1200.5, "NA": 600}}


@pytest.mark.parametrize(
    ("reader", "name", "content", "cause"),
    [
        (read_lexical_decision, "commas.csv", b"word;rt_mean\na;585,842\n", "no number"),
        (read_lexical_decision, "shifted.csv", b"word,rt_mean\na,585,842\n", "more cells"),
        (read_lexical_decision, "wordless.csv", b"rt_mean,accuracy\n1,1\n", "needs the column"),
        (read_lexical_decision, "other.csv", b"item,time\na,1\n", "needs the column"),
        (read_lexical_decision, "latin.csv", "word,rt_mean\né,1\n".encode("cp1252"), "not UTF-8"),
        (read_lexical_decision, "empty.csv", b"", "cannot be read"),
        (read_gold, "spaces.conllu", b"1 cats cat _ _ _ _ _ _ _\n", "line 1"),
        (read_gold, "empty.conllu", b"", "empty"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, reader, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        reader(tmp_path / name)
