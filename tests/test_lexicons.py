"""Lexicons against SampoNLP's own package and figures, and the scores built on them by hand."""

import math
import random
import unicodedata
from hashlib import sha256
from itertools import product

import numpy as np
import pytest
from conftest import needs_pins
from handmade import longest_match
from hypothesis import given
from hypothesis import strategies as st

from tokstudy import build_lexicon, read_corpus, score_lexicon
from tokstudy.lexicons import imdp, lists
from tokstudy.lexicons.candidates import filtered, read_candidates
from tokstudy.lexicons.cuts import Cuts
from tokstudy.lexicons.gold import gold_morphemes, gold_segmentations, half_of
from tokstudy.lexicons.segmenting import segment
from tokstudy.metrics.coverage import boundary_counts, elbow, integrated_score, nine_tenths
from tokstudy.statistics import overlap


@pytest.mark.parametrize("seed", range(12))
def test_published_is_samponlp_bit_for_bit(seed, tmp_path):
    samponlp, draw = pytest.importorskip("samponlp"), random.Random(seed)
    language = ["finnish", "hungarian", "estonian", "other"][seed % 4]
    shapes = ["{}"] * 12 + ["-{}", "{}-", "-{}", "A{}", "-A{}", "{}\t7", "{} x", "{}.", "{}-{}", "{}/3"]
    words = ("".join(draw.choices("aatkneäő"[: 4 + seed % 5], k=draw.randint(1, 8))) for _ in range(150 * (seed + 1)))
    (tmp_path / "list.txt").write_text("\n".join(draw.choice(shapes).replace("{}", word) for word in words), "utf-8")
    cleaner = samponlp.MorphemeCleaner(language, max_iterations=100, convergence_threshold=1e-7)
    peer = cleaner.process(str(tmp_path / "list.txt"), str(tmp_path / "out"))
    ours = build_lexicon(tmp_path / "list.txt", language, definitions="published")
    assert dict(zip(ours["candidate"], ours["score"], strict=True)) == peer.final_scores
    assert ours.query("kept")["candidate"].tolist() == sorted(peer.morphemes)


few_words = st.lists(st.text("abä", min_size=1, max_size=7), min_size=1, max_size=25)


@given(few_words)
def test_support_against_counting(lines):
    candidates = filtered(lines)
    words = candidates.words
    assert imdp.support(candidates, True).tolist() == [sum(other.count(word) for other in words) for word in words]
    assert imdp.support(candidates, False).tolist() == [sum(word in other for other in words) - 1 for word in words]


@given(few_words)
def test_the_reliability_of_a_suffix_against_counting(lines):
    candidates = filtered(lines)
    words, expected = candidates.words, []
    for word, at in [(whole, at) for whole in words for at in range(1, len(whole))]:
        rests = [other.removesuffix(word[at:]) for other in words if other.endswith(word[at:])]
        rests = [rest for rest in rests if len(rest) >= 3]
        expected.append(sum(rest in words and rest != word[:at] for rest in rests) / (len(rests) + 2))
    assert Cuts(candidates).as_suffix.tolist() == pytest.approx(expected)


@needs_pins
@pytest.mark.parametrize(
    ("source", "language", "pool", "threshold", "kept"),
    [
        (lists.authors_list, "hu", 14088, 0.16526, 3189),
        (lists.authors_list, "et", 68984, 0.14141, 5705),
        (lists.authors_list, "fi", 48812, 0.14051, 3850),
        (lists.dictionary, "hu", 16021, 0.19632, 2323),
        (lists.dictionary, "et", 64401, 0.12213, 16913),
        (lists.dictionary, "fi", 15874, 0.13127, 5466),
    ],
)
def test_the_published_sizes(source, language, pool, threshold, kept):
    table = build_lexicon(source(language), language, definitions="published")
    assert (len(table), round(table.attrs["threshold"], 5), table["kept"].sum()) == (pool, threshold, kept)


@needs_pins
def test_hungarian_in_detail():
    lines, gold = lists.authors_list("hu"), gold_morphemes("hu")
    table = build_lexicon(lines, "hu", definitions="published")
    rows = "".join(f"{word}\t{score!r}\t{kept:d}\n" for word, score, kept in table.itertuples(index=False))
    of_samponlp = "f1f7f1b3950b1ee0121d575794db544fc8d91b5b54d259189b4054a47ee316f8"
    assert sha256(rows.encode()).hexdigest() == of_samponlp
    assert (table["score"] >= imdp.otsu_threshold(table["score"].to_numpy(), published=False)).sum() == 2376
    assert len(build_lexicon(lines, "hu", method="imdp")) == 11014
    assert (len(gold), overlap(set(table.query("kept")["candidate"]), gold)["in_gold"]) == (9111, 1635)
    assert overlap(half_of(table.query("kept")["candidate"], "test"), half_of(gold, "test"))["f1"] == pytest.approx(
        0.264, abs=5e-4
    )

    ours = build_lexicon(lines, "hu")
    assert overlap(half_of(ours.query("kept")["candidate"], "test"), half_of(gold, "test"))["f1"] > 0.42
    assert (
        overlap(half_of(ours.nlargest(3189, "score")["candidate"], "test"), half_of(gold, "test"))["precision"] > 0.52
    )
    why = build_lexicon(lines, "hu", definitions="published", explain=True).set_index("candidate")
    assert why.loc[["ház", "ak", "nak"], "split"].tolist() == ["", "a+k", "na+k"]


def test_three_words():
    table = build_lexicon(["talo", "ssa", "talossa", "Turku", ""], "fi", explain=True).set_index("candidate")
    assert table["kept"].to_dict() == {"ssa": True, "talo": True, "talossa": False, "Turku": False}
    assert table.loc["talossa", "split"] == "talo+ssa"
    assert table.loc["Turku", "reason"] == "a name or an abbreviation"
    for method, explain in product(["evidence", "imdp"], [False, True]):
        assert len(build_lexicon(["a"], method=method, explain=explain)) == (method == "evidence" or explain)


@pytest.mark.parametrize("letters", ["bdgkaeiol", "бдгкаеиол", "ბდგკაეიოლ", "बदगकािीोल"])
def test_any_alphabet(letters):
    stems = ["".join(parts) for parts in product(letters[:4], letters[4:8], letters[:4], letters[4:6])]
    endings = [letters[8] + vowel for vowel in letters[4:7]]
    lines = stems + [stem + ending for stem in stems for ending in endings]
    assert set(build_lexicon(lines).query("kept")["candidate"]) == set(stems)
    assert segment([" " + lines[-1], "1.5"], lines) == [[" " + stems[-1], endings[-1]], ["1.5"]]


def test_a_list_as_people_save_it(tmp_path):
    words = ["pää", "päät", "-t", "null", "nan"]
    typed = "\r\n\r\n".join(f" {unicodedata.normalize('NFD', word)}\t12" for word in words)
    (tmp_path / "list.txt").write_bytes(typed.encode("utf-8-sig"))
    assert build_lexicon(tmp_path / "list.txt", "Finnish").equals(build_lexicon(words, "fi"))


def test_hunspell(tmp_path):
    (tmp_path / "x.aff").write_bytes(
        b"SET UTF-8\r\nSFX \xff Y 2\r\nSFX \xff 0 n\xc3\xa1l/\xfe .\r\nSFX \xff a 0 a\r\nPFX B N 1\r\nPFX B 0 el .\r\n"
    )
    (tmp_path / "x.dic").write_bytes("4\r\nház/12\t3\r\nkm\\/h/1\r\nNew York\r\nvíz po:noun\r\n".encode())
    assert read_candidates(tmp_path / "x.dic") == ["ház", "km/h", "víz", "-nál", "el-"]
    (tmp_path / "x.aff").write_bytes(b"SET ISO8859-15\n")
    (tmp_path / "x.dic").write_bytes("1\nšõu".encode("iso8859-15"))
    assert read_candidates(tmp_path / "x.aff") == ["šõu"]
    (tmp_path / "x.aff").write_bytes(b"SET UTF-8\n")
    with pytest.raises(ValueError, match=r"x\.dic cannot be read as UTF-8"):
        read_candidates(tmp_path / "x.dic")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("talo", "no such file"),
        ("absent.dic", "absent.dic"),
        ([], "no usable"),
        (["A1"], "'A1' is not"),
        ([1], "strings"),
    ],
)
def test_bad_candidates(source, message):
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
        build_lexicon(source)


@needs_pins
def test_the_lists_of_counts_and_the_gold_boundaries():
    text = read_corpus(["Jõgi, jõgi!"])
    assert [lists.listed_counts(language, text).most_common(1)[0][0] for language in ("fi", "hu", "et")] == [
        "ja",
        "a",
        "jõgi",
    ]
    assert "šokk" in lists.listed_counts("et", text)
    gold = gold_segmentations("hu").set_index("word")["morphs"]
    assert (gold["makrókban"], "felezned" in gold) == (["makró", "k", "ban"], False)


def test_coverage_by_hand(hub):
    tokenizer = longest_match(["walk", "##ed", "##ing", "t", "##alk", "walks"])
    row = score_lexicon({"it": tokenizer}, ["walk", "talk", "ed", "ing", "s"], ["walked", "talked", "walks"]).iloc[0]
    assert row.tolist() == pytest.approx([3 / 5, 2 / 4, 1 - math.hypot(0.4, 0.5) / 2**0.5, 5, 4])
    assert score_lexicon({"gpt2": hub("gpt2")}, ["é", "Ġthe"], ["é"]).iloc[0]["lmc"] == 1 / 2
    assert [integrated_score(*point) for point in [(1, 0), (0, 1), (0.7, 0.4)]] == pytest.approx(
        [1, 0, 0.646447], abs=1e-6
    )
    assert boundary_counts(tokenizer, [["talk", "ed"], ["walk", "s"]]).to_numpy().tolist() == [[2, 1, 1], [0, 1, 0]]


def test_the_elbow_of_a_logarithm_depends_on_the_grid_alone():
    sizes = np.arange(8000, 256_001, 100)
    assert elbow(sizes, 3 + 2 * np.log(sizes)) == 71_600
    assert nine_tenths(np.array([1, 2, 3]), np.array([[0.5, 0.9, 1], [0.5, 0.8, 1]])).tolist() == [2, 3]
