"""Digits, operators, reconstruction, code, fairness and the sanity check, on worked examples."""

import math

import pytest
import tokenizers
from handmade import fewest_pieces
from tokenizers import models, pre_tokenizers, trainers

from tokstudy import check_tokenizer, compare_languages, lorenz_curve, measure
from tokstudy.metrics import code, reconstruction


def measured(tokenizer, texts, **options):
    return measure({"it": tokenizer}, texts, **options).iloc[0]


def test_digits():
    # 1|234|567 twice, 12|345|68, 42 and 4|3.
    row = measured(
        fewest_pieces(["234", "567", "12", "345", "68", " 42"]), ["1234567 42", "1234567,1234568 43"], extras="digits"
    )
    assert row["three_digit_boundary_f1"] == pytest.approx(3 / 5)
    assert row["digit_split_entropy"] == pytest.approx((3 * (math.log2(3) - 2 / 3) + 2 * 1) / 5)
    assert row["magnitude_slope"] == pytest.approx((3 - 1.5) / (7 - 2))
    assert row["magnitude_variation"] == pytest.approx(abs(3 / 7 - 0.75) / 2**0.5 / ((3 / 7 + 0.75) / 2))


def test_digits_of_other_scripts_and_after_wide_characters(ours):
    row = measured(ours["bytes"], ["雪 1234", "۱۲"], extras="digits")
    assert row[["n_numbers", "three_digit_boundary_f1"]].tolist() == [2, (2 * 1 / (1 + 3) + 0) / 2]


def test_operators():
    tokenizer = fewest_pieces(["3+", " <=", "=-"])
    row = measured(tokenizer, ["3+5>=8 <= 9", "well-known and/or ==== -- x=-1"], extras="operators")
    assert row[["n_operators", "operator_isolation", "compound_operator_preservation"]].tolist() == [4, 2 / 4, 1 / 2]


def test_reconstruction_reports_lost_white_space(hub):
    table = measure({name: hub(name) for name in ("gpt2", "xlmr")}, ["a  b\tc", "a b"], extras="reconstruction")
    columns = ["lost_share", "exact_match_rate", "mean_cer", "whitespace_fidelity"]
    assert table[columns].to_numpy().tolist() == [[0, 1, 0, 1], [0, 1 / 2, 2 / 6 / 2, 2 / 4]]


def test_a_text_too_long_to_align_is_refused(hub, monkeypatch):
    monkeypatch.setattr(reconstruction, "MAX_ALIGNED_CHARACTERS", 5)
    assert measured(hub("gpt2"), ["Long text"], extras="reconstruction")["exact_match_rate"] == 1
    with pytest.raises(ValueError, match="9 characters"):
        measured(hub("bert"), ["Long text"], extras="reconstruction")


def test_code_by_hand(tmp_path):
    (tmp_path / "a.py").write_bytes(b"if up:\r\n  if go:\r\n    f(up)\r\n")
    (tmp_path / "notes.md").write_text("passed over")
    # if| up|:|\n|  |if| |g|o|:|\n|  |  |f(|up|)|\n
    row = measured(fewest_pieces(["if", " up", "up", "  ", "f("]), ["text"], code=tmp_path)
    assert row["ast_alignment"] == 8 / 10
    assert row[[f"ast_alignment_{kind}" for kind in ("keyword", "identifier", "delimiter")]].tolist() == [1, 0.75, 0.75]
    assert row[["identifier_fragmentation", "tokens_per_identifier"]].tolist() == [1 / 4, 5 / 4]
    assert row["indentation_spearman"] == pytest.approx(1)


PROGRAMS = {
    "bash": "total=12 # note",
    "c": "int total = 12; // note",
    "c_sharp": "int total = 12; // note",
    "cpp": "int total = 12; // note",
    "go": "var total = 12 // note",
    "haskell": "total = 12 -- note",
    "java": "int total = 12; // note",
    "javascript": "let total = 12; // note",
    "kotlin": "val total = 12 // note",
    "lua": "total = 12 -- note",
    "perl": "my $total = 12; # note",
    "php": "<?php $total = 12; // note",
    "python": "total = 12 # note",
    "ruby": "total = 12 # note",
    "rust": "const total: u8 = 12; // note",
    "scala": "val total = 12 // note",
    "swift": "let total = 12 // note",
    "typescript": "let total: number = 12; // note",
}


@pytest.mark.parametrize("language", code.SUFFIXES)
def test_leaves_have_the_same_kinds_in_every_language(language):
    text = PROGRAMS[language] + "\n"
    kinds = {text[start:end].strip("#/- \n"): kind for kind, start, end in code.parse_code(text, language).leaves}
    assert [kinds[leaf] for leaf in ("total", "=", "12", "note")] == ["identifier", "operator", "literal", "comment"]


def test_languages_and_their_lorenz_curve(ours, hub):
    parallel = {"en": ["cat"], "sr": ["мач"], "am": ["ድመት"]}
    table = compare_languages({"bytes": ours["bytes"], "mbert": hub("mbert")}, parallel).set_index("tokenizer")
    assert table.loc["bytes", ["script", "tokens_per_line"]].to_numpy().tolist() == [
        ["LATIN", 3],
        ["CYRILLIC", 6],
        ["ETHIOPIC", 9],
    ]
    assert table.loc["mbert", "lost_share"].tolist() == [0, 0, 1]
    assert lorenz_curve([9, 3, 6]).tolist() == [0, 3 / 18, 9 / 18, 1]
    row = measured(ours["bytes"], ["text"], parallel=list(parallel.values()))
    assert row[["tokenizer_fairness_gini", "gini_per_byte"]].tolist() == pytest.approx([24 / (2 * 3 * 18), 0])


def test_the_sanity_check(ours, hub):
    assert set(check_tokenizer(ours["bytes"])["status"]) == {"pass"}
    assert check_tokenizer(hub("bert"))["status"][["byte coverage", "white space", "normalisation"]].eq("warn").all()

    without_alphabet = tokenizers.Tokenizer(models.BPE())
    without_alphabet.pre_tokenizer = pre_tokenizers.ByteLevel()
    without_alphabet.train_from_iterator(["a cat sat"], trainers.BpeTrainer(show_progress=False))
    assert check_tokenizer(without_alphabet)["status"][["byte coverage", "digits"]].eq("fail").all()

    leaky = tokenizers.Tokenizer(models.BPE({"a": 0, "b": 1, "ab": 2, "ba": 3}, [("a", "b")]))
    leaky.add_special_tokens(["ab"])
    checked = check_tokenizer(leaky)
    assert checked.loc["special tokens", "status"] == "fail"
    assert checked.loc["unreachable entries", "detail"].endswith("'ba'")
