"""Extending a vocabulary, choosing text, and the masked model."""

import math

import numpy as np
import pytest
import tokenizers
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForMaskedLM, AutoTokenizer

from tokstudy import extend_tokenizer, load_tokenizer, measure, read_corpus
from tokstudy.core.files import write_folder
from tokstudy.models import masked
from tokstudy.models.hardware import Hardware
from tokstudy.models.recipe import Recipe
from tokstudy.text.selection import covering_order
from tokstudy.text.units import spaced_words
from tokstudy.tokenizers.encoding import pieces
from tokstudy.tokenizers.pretokens import Pretokens
from tokstudy.tokenizers.training import train_on_pretokens

JARGON = ["the sublicensee indemnifies the sublicensor", "each sublicensee, hereinafter, indemnifies"] * 3


@pytest.mark.parametrize("name", ["gpt2", "mbert", "t5", "unigram-words", "wordpiece-words"])
def test_extension_keeps_ids_and_saves_tokens(hub, ours, name, tmp_path):
    backend = tokenizers.Tokenizer.from_str((ours[name] if name in ours else hub(name)).json)
    backend.add_special_tokens(["<|added after the model|>"])
    base = load_tokenizer(backend)
    extended = extend_tokenizer(backend, JARGON, 4)
    assert (extended.vocab_size, extended.special_ids) == (base.vocab_size + 4, base.special_ids)
    assert extended.surfaces[: base.vocab_size] == base.surfaces
    table = measure({"base": base, "extended": extended}, JARGON)
    assert table["lost_share"].tolist() == [0, 0]
    assert table.loc["extended", "n_tokens"] <= table.loc["base", "n_tokens"] - 4 * 3
    extended.save(tmp_path)
    assert (
        AutoTokenizer.from_pretrained(tmp_path)(JARGON, add_special_tokens=False).input_ids
        == extended.encode(JARGON).rows()
    )


def test_extending_on_the_same_text_is_training_on(english):
    small, large = train_on_pretokens(Pretokens.of(english, "words"), "bpe", [500, 600])
    assert extend_tokenizer(small, english, 100).json == large.json


def test_an_extension_that_cannot_be_filled_says_so(hub):
    with pytest.warns(UserWarning, match="too small"):
        extended = extend_tokenizer(hub("gpt2"), JARGON, 1000)
    assert pieces(extended, " sublicensee") == [" sublicensee"]
    assert extended.name.endswith(f"+{extended.vocab_size - 50257}")


@given(
    st.lists(
        st.lists(st.sampled_from([" a", " bb", " c", " dddd", " e"]), min_size=1, max_size=4), min_size=1, max_size=8
    )
)
def test_the_covering_order_is_the_plain_greedy_one(lines):
    corpus = read_corpus(list(map("".join, lines)))
    words = spaced_words(corpus)
    worth, expected = dict(zip(words.distinct.to_pylist(), words.counts, strict=True)), []
    while len(expected) < len(lines):
        waiting = [line for line in range(len(lines)) if line not in expected]
        expected.append(max(waiting, key=lambda line: sum(map(worth.get, set(lines[line]))) / len(corpus[line])))
        worth |= dict.fromkeys(lines[expected[-1]], 0)
    assert covering_order(words, words.counts, corpus.text_bytes, corpus.n_bytes).tolist() == expected


RECIPE = Recipe(width=32, heads=2, layers=1, feed_forward_width=32, context=64, steps=150, windows_per_step=16)
FLOAT32 = Hardware(device="cpu", precision="float32")


@pytest.fixture(scope="module")
def pair(english):
    return train_on_pretokens(Pretokens.of(english, "gpt2"), "bpe", [300, 700], like_roberta=True)


def test_word_bits_against_transformers_one_mask_at_a_time(pair, english, tmp_path):
    model = masked.train_masked(masked.Words.of(pair[1], english), 700, RECIPE, FLOAT32, 0)
    write_folder(tmp_path, {**pair[1].files(), **masked.model_files(model)})
    saved, tokenizer = AutoModelForMaskedLM.from_pretrained(tmp_path), AutoTokenizer.from_pretrained(tmp_path)
    words, expected = [" the", " glaciers", " of", " Congress"], []
    ids, start = tokenizer("".join(words)).input_ids, 1
    for word in words:
        stop, bits = start + len(tokenizer.tokenize(word)), 0
        for place in range(start, stop):
            hidden = [*ids[:place], *[tokenizer.mask_token_id] * (stop - place), *ids[stop:]]
            bits -= saved(torch.tensor([hidden])).logits[0, place].log_softmax(0)[ids[place]].item() / math.log(2)
        start, expected = stop, [*expected, bits]
    held_out = masked.Words.of(pair[1], read_corpus(["".join(words).strip()]))
    assert masked.word_bits(model, held_out, np.arange(4), 64) == pytest.approx(expected, rel=1e-4)
    assert expected[0] < math.log2(700) - 3


def test_every_tokenizer_gets_the_same_words_to_learn_and_to_guess(pair, english, unseen, monkeypatch):
    seen, scores, nats = [], [], masked._nats

    def recording(model, words, window, bounds, n_shown, dtype):
        seen.append((window.tolist(), (n_shown < words.lengths(window)).tolist()))
        return nats(model, words, window, bounds, n_shown, dtype)

    monkeypatch.setattr(masked, "_nats", recording)
    words = [masked.Words.of(tokenizer, english) for tokenizer in pair]
    models = [
        masked.train_masked(w, t.vocab_size, RECIPE.model_copy(update={"steps": 3}), FLOAT32, 5)
        for w, t in zip(words, pair, strict=True)
    ]
    assert seen[:3] == seen[3:]
    for model, train, tokenizer in zip(models, words, pair, strict=True):
        scores.append(masked.scored_words(model, train, masked.Words.of(tokenizer, unseen), 50, 64))
    assert scores[0][["document", "n_bytes"]].equals(scores[1][["document", "n_bytes"]])
    assert scores[0]["length_bits"].sum() > scores[1]["length_bits"].sum() > 0
