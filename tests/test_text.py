import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from awkward import awkward_text
from hypothesis import given
from hypothesis import strategies as st

from tokstudy import Corpus, read_corpus
from tokstudy.text import reading, units
from tokstudy.text.preparation import NgramIndex, clean, deduplicate, split_by_document, without_near_copies
from tokstudy.text.sources import SOURCES, filled_template, without_transcribers_notes


def test_only_real_line_ends_end_a_line(tmp_path, hub):
    file = tmp_path / "lines.txt"
    file.write_bytes("\ufeffone\u2028two\r\nthree\x85four\r\n".encode())
    corpus = read_corpus(file)
    assert list(corpus) == ["one\u2028two", "three\x85four"]
    assert len(hub("gpt2").encode(corpus).ids) == 8


def test_a_stray_null_is_text(tmp_path):
    (tmp_path / "web.txt").write_bytes(b"one\nt\0wo")
    assert list(read_corpus(tmp_path / "web.txt")) == ["one", "t\0wo"]


def test_reading_neither_normalises_nor_deduplicates(tmp_path):
    (tmp_path / "a.txt").write_bytes("  e\u0301  x \n\n \t\nsame\rsame".encode())
    assert list(read_corpus(str(tmp_path / "a.txt"))) == ["  e\u0301  x ", "same", "same"]


def test_a_folder_is_read_in_order_without_system_files(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, content in {"b.TXT": b"b1\nb2", "sub/a": b"a", ".DS_Store": b"\0", "Thumbs.db": b"\0"}.items():
        (tmp_path / name).write_bytes(content)
    expected = [("b.TXT", "b1"), ("b.TXT", "b2"), ("sub/a", "a")]
    assert list(read_corpus(tmp_path).pairs()) == expected
    assert list(read_corpus([tmp_path / "b.TXT", tmp_path / "sub/a"]).pairs()) == expected


def test_lists_and_datasets():
    corpus = read_corpus(["two\nlines", "", "NA"])
    assert list(corpus.pairs()) == [("0", "two\nlines"), ("2", "NA")]
    assert read_corpus(corpus.to_dataset()) == corpus
    assert list(read_corpus(pd.Series(["a", "b"]))) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("latin.txt", "café".encode("cp1252"), "not UTF-8"),
        ("wide.txt", "text".encode("utf-16"), "not UTF-8"),
        ("wide-unmarked.txt", "text".encode("utf-16-le"), "not UTF-8"),
        ("page.html", b"<p>hello", "not plain text"),
        ("blank.txt", b"\n \n", "empty"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read_corpus(tmp_path / name)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("missing.txt", "missing.txt: no such file"),
        ("a sentence " * 100, "put it in a list"),
        ("", "path is empty"),
        ([], "empty"),
        (["a", None], "text 1 is None"),
        (["\ud800"], "text 0 is not valid Unicode"),
        ([__file__], "names a file"),
        (pd.DataFrame({"a": ["x"], "b": ["y"]}), "Its columns are 'a', 'b'"),
        ({"text": ["a"]}, "dict"),
    ],
)
def test_bad_sources(source, message):
    with pytest.raises((ValueError, TypeError, FileNotFoundError), match=message):
        read_corpus(source)


def test_too_much_text_is_refused(monkeypatch):
    monkeypatch.setattr(reading, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="over the limit"):
        read_corpus(Path(__file__))


def test_samples_are_nested_and_just_reach_their_size(speeches):
    small, large = speeches.sample(20_000, seed=3), speeches.sample(50_000, seed=3)
    assert set(small) < set(large)
    assert 20_000 <= small.n_bytes < 20_000 + small.text_bytes.max()
    assert speeches.sample(10**9) == speeches


def test_markup_goes_and_the_authors_words_stay():
    assert without_transcribers_notes("So. [Laughter] And [the States] too [1815-03-03].") == (
        "So. And [the States] too."
    )
    template = "<<beginOptional;name=a>>By <<var;name=b;original=<WHO>;match=.+>>.<<endOptional>>"
    assert filled_template(template) == "By <WHO>."


def test_licences_are_english_and_free_of_markup():
    text = " ".join(SOURCES["spdx"].read())
    assert "Apache License" in text
    assert not re.search(r"<<(var|begin|end)|Lizenz|œuvre|logiciel", text)


def test_cleaning_and_deduplicating():
    corpus = read_corpus(["cafe\u0301\xa0 au\u2028lait\xad\x00", "café au lait", "\xad", "می\u200cروم x²"])
    assert list(deduplicate(clean(corpus)).pairs()) == [("0", "café au lait"), ("3", "می\u200cروم x²")]


def test_splits_share_no_document_and_lose_nothing(speeches):
    splits = split_by_document(speeches, 0.1, seed=0)
    assert sorted(pair for part in splits.values() for pair in part.pairs()) == sorted(speeches.pairs())
    assert sum(part.n_documents for part in splits.values()) == speeches.n_documents
    assert 0.1 <= splits["test"].n_bytes / speeches.n_bytes < 0.13
    assert splits != split_by_document(speeches, 0.1, seed=1)


def test_a_reissued_document_is_dropped_whole():
    old = [f"article {n} says that one two three four five six seven {n}" for n in range(9)]
    reissue = Corpus([*old, "a line that is new"], ["new law"] * 10)
    other = Corpus(
        ["something else entirely, and much longer than the line that it quotes", old[0].upper()], ["other"] * 2
    )
    held_out = Corpus.joined([reissue[9:], other])
    kept = without_near_copies(held_out, Corpus.joined([reissue, other]), NgramIndex(read_corpus(old)), 0.5)
    assert kept == other[:1]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("zh", "昨天夜里河水结冰了早上我们从冰面上走到了对岸的村子里去看望住在那边的老朋友"),
        ("th", "แม่น้ำกลายเป็นน้ำแข็งเมื่อคืนนี้และตอนเช้าเราเดินข้ามไปอีกฝั่งเพื่อเยี่ยมเพื่อนเก่า"),
    ],
)
def test_near_copies_are_found_without_spaces(language, text):
    index = NgramIndex(read_corpus([text]), language=language)
    edited, unrelated = index.shared_share(read_corpus([text[:-1] + text[0], text[::-1]]))
    assert (edited > 0.9, unrelated) == (True, 0)


def test_one_document_is_split_in_contiguous_blocks():
    corpus = Corpus(tuple(f"{line:04}" for line in range(1000)), ("book",) * 1000)
    lines = np.array(split_by_document(corpus, 0.1, seed=0)["test"].array.to_pylist(), int)
    assert len(lines) == 100
    assert (np.diff(lines.reshape(5, 20)) == 1).all()


short_texts = st.lists(st.lists(st.sampled_from(["a", "B,", "b"]), min_size=1, max_size=12).map(" ".join), min_size=1)


@given(short_texts, short_texts)
def test_shared_ngrams_against_sets(train, held_out):
    def ngrams(text):
        words = text.lower().replace(",", "").split()
        return [tuple(words[start : start + 8]) for start in range(max(1, len(words) - 7))]

    seen = {ngram for text in train for ngram in ngrams(text)}
    expected = [np.mean([ngram in seen for ngram in ngrams(text)]) for text in held_out]
    assert NgramIndex(read_corpus(train)).shared_share(read_corpus(held_out)) == pytest.approx(expected)


@given(st.lists(awkward_text, max_size=6))
def test_spaced_words_against_a_regular_expression(texts):
    words = units.spaced_words(texts)
    for text, start, stop in zip(texts, words.bounds[:-1], words.bounds[1:], strict=True):
        found = [word for word in words.distinct.take(words.sequence[start:stop]).to_pylist() if word]
        assert found == [word for word in re.split(r"(?<=\S)(?= )", text) if word]


def test_words_are_shared_between_batches():
    words = units.spaced_words(["a b", "x " * units.BATCH_BYTES, "c b"])
    assert dict(zip(words.distinct.to_pylist(), words.counts, strict=True))[" b"] == 2
