"""Others' tokenizers: counts, surfaces and offsets that are easy to get plausibly wrong."""

import pickle
import re

import pytest
import tokenizers
from awkward import awkward_corpus, awkward_text
from conftest import HUB_IDS
from hypothesis import given
from tokenizers import decoders, models, normalizers

from tokstudy import Tokenizer, load_tokenizer
from tokstudy.tokenizers.alphabet import ALPHABET
from tokstudy.tokenizers.encoding import encode_corpus, pieces
from tokstudy.tokenizers.huggingface import HuggingFaceTokenizer


def surfaces(tokenizer, text):
    return [tokenizer.surfaces[token] for token in tokenizer.encode([text])[0]]


@pytest.mark.parametrize("name", ["gpt2", "roberta"])
def test_no_special_tokens_are_added(hub, name):
    assert isinstance(hub(name), Tokenizer)
    assert surfaces(hub(name), "the river froze") == [b"the", b" river", b" froze"]


def test_stored_truncation_and_padding_are_ignored(hub, tmp_path):
    backend = tokenizers.Tokenizer.from_str(hub("bert").json)
    backend.enable_truncation(8)
    backend.enable_padding(length=8)
    backend.save(str(tmp_path / "tokenizer.json"))
    for tokenizer, n_cats in [(load_tokenizer(tmp_path), 50), (hub("minilm"), 200)]:
        assert [len(surfaces(tokenizer, "cat " * n)) for n in (1, n_cats)] == [1, n_cats]


def test_a_word_in_running_text_keeps_its_space(hub):
    assert len(encode_corpus(hub("gpt2"), ["the glacier"]).ids) == 2
    assert len(encode_corpus(hub("gpt2"), ["glacier"]).ids) == 3


def test_byte_level_entries_are_bytes(hub):
    assert sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet()) == ALPHABET
    assert b"".join(surfaces(hub("gpt2"), "นม")) == "นม".encode()


def test_markers_are_not_letters(hub):
    assert surfaces(hub("bert"), "snowless") == [b" snow", b"less"]
    assert hub("bert").encode_with_offsets("snowless")[1] == [(0, 4), (4, 8)]


def test_offsets_inside_a_character(hub):
    assert hub("gpt2").encode_with_offsets("a雪b")[1] == [(0, 1), (1, 3), (3, 4), (4, 5)]
    assert hub("xlmr").encode_with_offsets("雪山")[1] == [(0, 0), (0, 3), (3, 6)]
    assert pieces(hub("xlmr"), "the 雪山") == ["the", " ", "雪", "山"]
    assert pieces(hub("roberta"), "the river") == ["the", " river"]


@pytest.mark.parametrize("name", ["gpt2", "mbert", "xlmr", "t5"])
@given(text=awkward_text)
def test_offsets_are_ordered_and_disjoint(hub, name, text):
    ids, spans = hub(name).encode_with_offsets(text)
    edges = [0, *(edge for span in spans for edge in span), len(text.encode())]
    assert edges == sorted(edges)
    assert ids == hub(name).encode([text])[0].tolist()


@pytest.mark.parametrize("name", ["roberta", "xlmr"])
def test_text_that_spells_a_special_token_is_text(hub, name, tmp_path):
    hub(name).save(tmp_path)
    for tokenizer in (hub(name), pickle.loads(pickle.dumps(hub(name))), load_tokenizer(tmp_path)):
        assert b"".join(surfaces(tokenizer, "<s>old</s> price")).strip() == b"<s>old</s> price"
        assert tokenizer.fingerprint == hub(name).fingerprint
    assert len(surfaces(hub("roberta"), "<s>old</s> price")) == 8


def test_the_stored_pre_tokenizer_is_the_one_used(hub):
    assert surfaces(hub("smollm"), "  7") == [b"  ", b"7"]


@pytest.mark.parametrize("name", HUB_IDS)
@given(texts=awkward_corpus)
def test_encoding_word_by_word_changes_nothing(hub, name, texts):
    direct, by_word = hub(name).encode(texts), encode_corpus(hub(name), texts)
    assert (by_word.ids.tolist(), by_word.bounds.tolist()) == (direct.ids.tolist(), direct.bounds.tolist())


def test_what_splits_at_spaces(hub, ours):
    assert all(hub(name).splits_at_spaces for name in ("gpt2", "mbert", "xlmr"))
    assert not ours["bpe-cross_space"].splits_at_spaces
    backend = tokenizers.Tokenizer.from_str(hub("gpt2").json)
    backend.add_tokens(["New York"])
    extended = HuggingFaceTokenizer("extended", backend)
    assert [extended.surfaces[token] for token in encode_corpus(extended, ["New York"]).ids] == [b"New York"]


def test_byte_fallback_entries_are_bytes():
    vocab = {"▁": 0, "a": 1, "▁a": 2, "<0xC3>": 3, "<0xA9>": 4}
    backend = tokenizers.Tokenizer(models.BPE(vocab, [("▁", "a")], byte_fallback=True))
    backend.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    backend.decoder = decoders.ByteFallback()
    tokenizer = HuggingFaceTokenizer("llama-like", backend)
    assert surfaces(tokenizer, "a é") == [b" a", b" ", b"\xc3", b"\xa9"]
    assert tokenizer.encode_with_offsets("a é")[1] == [(0, 1), (1, 2), (2, 3), (3, 4)]
    assert tokenizer.merges == [(0, 1)]


def test_missing_and_broken_files_are_named(tmp_path):
    (tmp_path / "cut.json").write_text('{"version": "1.0", "mod')
    for source in (tmp_path, tmp_path / "absent", tmp_path / "cut.json", "absent.json"):
        with pytest.raises((FileNotFoundError, ValueError), match=re.escape(str(source))):
            load_tokenizer(source)


def test_an_unreachable_hub_id_is_named(monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(FileNotFoundError, match=r"nobody/nothing.*Hub"):
        load_tokenizer("nobody/nothing")
