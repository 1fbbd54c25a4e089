import itertools
import json
import os
import random
import re
import subprocess
import sys
from collections import Counter
from itertools import pairwise

import pytest
import tokenizers
from awkward import FRAGMENTS, awkward_corpus, awkward_text
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from tokstudy import load_tokenizer, train_tokenizers
from tokstudy.tokenizers.alphabet import ALPHABET
from tokstudy.tokenizers.designs import ALGORITHMS, DESIGNS, NESTED
from tokstudy.tokenizers.encoding import encode_corpus, pieces
from tokstudy.tokenizers.huggingface import START_TOKEN
from tokstudy.tokenizers.pretokenizers import PATTERNS, byte_level
from tokstudy.tokenizers.pretokens import Pretokens
from tokstudy.tokenizers.training import CONTINUATION, train_on_pretokens

EVERY_KIND = [*DESIGNS, "bytes"]
too_small = pytest.mark.filterwarnings("ignore:the corpus is too small")


@pytest.fixture(scope="module")
def reloaded(ours, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    for design, tokenizer in ours.items():
        tokenizer.save(folder / design)
        assert load_tokenizer(folder / design).fingerprint == tokenizer.fingerprint
    return {design: AutoTokenizer.from_pretrained(folder / design) for design in ours}


@pytest.mark.parametrize("design", EVERY_KIND)
@given(text=awkward_text)
def test_lossless_and_the_same_through_transformers(ours, reloaded, design, text):
    ids, spans = ours[design].encode_with_offsets(text)
    assert [ours[design].surfaces[token] for token in ids] == [text.encode()[a:b] for a, b in spans]
    assert b"".join(ours[design].surfaces[token] for token in ids) == text.encode()
    assert reloaded[design].encode(text) == ids == ours[design].encode([text]).ids.tolist()
    assert reloaded[design].decode(ids) == text
    assert len(reloaded[design]) == ours[design].vocab_size


@pytest.mark.parametrize("design", EVERY_KIND)
@given(texts=awkward_corpus)
def test_encoding_word_by_word_changes_nothing(ours, design, texts):
    assert encode_corpus(ours[design], texts).ids.tolist() == ours[design].encode(texts).ids.tolist()


@too_small
@pytest.mark.parametrize("design", DESIGNS)
def test_lossless_when_trained_on_its_own_markers(design):
    algorithm, pretokenizer = DESIGNS[design]
    texts = [first + second for first in FRAGMENTS for second in FRAGMENTS[::7]] + ["😀" * 3000]
    [tokenizer] = train_tokenizers(texts, algorithm, [900], pretokenizer).values()
    assert [b"".join(tokenizer.surfaces[t] for t in ids).decode() for ids in tokenizer.encode(texts)] == texts


@too_small
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_unseen_characters_survive(algorithm):
    [tokenizer] = train_tokenizers(["a cat sat"], algorithm, [1000]).values()
    assert "".join(pieces(tokenizer, "a dog sat")) == "a dog sat"
    assert pieces(tokenizer, "é") == ["\\xc3", "\\xa9"]
    if algorithm == "bpe":
        assert len(pieces(tokenizer, "a dog sat")) == 6


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_size_that_the_text_cannot_fill_is_not_claimed(algorithm):
    with pytest.warns(UserWarning, match="too small"):
        [(name, tokenizer)] = train_tokenizers(["the river froze"] * 100, algorithm, [1000, 2000]).items()
    assert tokenizer.vocab_size < 600
    assert name == tokenizer.name == f"{algorithm}-words-{tokenizer.vocab_size}"


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_large_alphabet_does_not_overshoot(algorithm):
    characters = [chr(0x4E00 + index) for index in range(900)]
    words = random.Random(0).choices(characters, k=20_000)
    [tokenizer] = train_tokenizers(["".join(words)], algorithm, [520]).values()
    assert tokenizer.vocab_size == 520


def test_rare_bytes_in_huge_counts_do_not_make_unigram_overshoot(english):
    counts = Pretokens.of(english, "words") * 10**5 + Pretokens.of(["雪 ሰላም"], "words")
    assert train_on_pretokens(counts, "unigram", [600])[0].vocab_size == 600


def test_sizes_are_met_exactly(ours):
    assert {design: ours[design].vocab_size for design in ours} == dict.fromkeys(DESIGNS, 700) | {"bytes": 257}


@too_small
@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("word", ["किताब", "กินน้ำ", "می\u200cروم"])
def test_combining_marks_stay_in_their_word(algorithm, word):
    [tokenizer] = train_tokenizers([word] * 1000, algorithm, [1000]).values()
    assert pieces(tokenizer, word) == [word]


@too_small
def test_unigram_learns_from_very_long_lines():
    line = "".join(random.Random(0).choices(["แมว", "กิน", "ปลา"], k=1000))
    [tokenizer] = train_tokenizers([line], "unigram", [300], "cross_space").values()
    assert len(tokenizer.encode([line]).ids) < len(line)


def test_each_pre_tokenizer_keeps_its_promise(ours):
    for design, (_, pretokenizer) in DESIGNS.items():
        learned = [surface for surface in ours[design].surfaces if len(surface) > 1]
        assert any(b" " in surface[1:] for surface in learned) == (pretokenizer == "cross_space")
        if pretokenizer == "space_digit":
            assert not set(b"".join(learned)) & set(b" 0123456789")


@pytest.mark.parametrize("algorithm", NESTED)
@pytest.mark.parametrize("pretokenizer", ["words", "cross_space"])
def test_a_smaller_size_equals_its_own_training(english, algorithm, pretokenizer):
    together = train_tokenizers(english, algorithm, [513, 777, 1500], pretokenizer)
    for name, tokenizer in together.items():
        assert train_tokenizers(english, algorithm, [tokenizer.vocab_size], pretokenizer)[name].json == tokenizer.json


def library_training(texts, pretokenizer, size, **options):
    backend = tokenizers.Tokenizer(tokenizers.models.BPE())
    backend.pre_tokenizer = pretokenizer
    trainer = tokenizers.trainers.BpeTrainer(vocab_size=size, initial_alphabet=ALPHABET, show_progress=False, **options)
    backend.train_from_iterator(texts, trainer)
    return json.loads(backend.to_str())["model"]


repetitive_corpus = st.lists(st.text("aab é", min_size=1, max_size=40).filter(str.strip), min_size=1, max_size=8)


@too_small
@pytest.mark.parametrize("pretokenizer", PATTERNS)
@given(texts=awkward_corpus | repetitive_corpus)
def test_merges_are_those_of_the_library(pretokenizer, texts):
    bpe, wordpiece = (
        json.loads(t.json)["model"] for a in NESTED for t in train_tokenizers(texts, a, [560], pretokenizer).values()
    )
    assert bpe == library_training(texts, byte_level(pretokenizer), 560, special_tokens=[START_TOKEN])
    # Listed first, the marked bytes get fixed ids; left to the library, their order breaks ties at random.
    options = {
        "special_tokens": [START_TOKEN, *(CONTINUATION + byte for byte in ALPHABET)],
        "continuing_subword_prefix": CONTINUATION,
    }
    assert wordpiece["vocab"] == library_training(texts, byte_level(pretokenizer), 560, **options)["vocab"]


def test_a_mixture_like_roberta_is_that_of_the_library(english, unseen, tmp_path):
    mixture = Pretokens.of(english, "gpt2") + Pretokens.of(unseen, "gpt2") * 3
    options = {"special_tokens": ["<s>", "<pad>", "</s>", "<unk>", "<mask>"], "min_frequency": 2}
    for size, tokenizer in zip(
        [900, 50_000], train_on_pretokens(mixture, "bpe", [900, 50_000], like_roberta=True), strict=True
    ):
        cut = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
        assert json.loads(tokenizer.json)["model"] == library_training(
            [*english, *list(unseen) * 3], cut, size, **options
        )
    tokenizer.save(tmp_path)
    saved = AutoTokenizer.from_pretrained(tmp_path)
    assert (saved.encode(unseen[0]), saved.mask_token_id) == ([0, *tokenizer.encode(unseen[:1]).ids, 2], 4)


def test_each_merge_is_of_a_most_frequent_pair(english):
    texts = [text.replace(".", " ").replace(",", " ") for text in english[:40]]
    words = Counter(word for text in texts for word in text.split() if word.isalpha())
    [tokenizer] = train_tokenizers(list(words.elements()), "bpe", [300]).values()
    cut = {word: " ".join(word) for word in words}
    for merge in tokenizer.merges:
        left, right = (tokenizer.surfaces[token].decode() for token in merge)
        pairs = Counter(pair for word in words.elements() for pair in pairwise(cut[word].split()))
        assert pairs[left, right] == max(pairs.values())
        pattern = re.compile(rf"(?<!\S){left} {right}(?!\S)")
        cut = {word: pattern.sub(left + right, parts) for word, parts in cut.items()}


def test_training_repeats_to_the_byte_in_another_process(english, ours, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(english), encoding="utf-8")
    script = (
        "import tokstudy; from tokstudy.tokenizers.designs import DESIGNS\n"
        "for algorithm, cut in DESIGNS.values():\n"
        "    print(*[t.fingerprint for t in tokstudy.train_tokenizers('text.txt', algorithm, [700], cut).values()])"
    )
    environment = os.environ | {"RAYON_NUM_THREADS": "3", "PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert printed.split() == [ours[design].fingerprint for design in DESIGNS]


def test_morphs_follow_the_lexicon():
    stems = ["".join(letters) for letters in itertools.product("bdgk", "aeiou", "lmrt")]
    texts = [f" {stem}{ending}" for stem in stems[:-8] for ending in ("ing", "ed", "ly")]
    [tokenizer] = train_tokenizers(texts, "morph", [300], lexicon=stems).values()
    assert {pieces(tokenizer, f" {stem}ing")[-1] for stem in stems[-8:]} == {"ing"}
    assert tokenizer.fingerprint != train_tokenizers(texts, "morph", [300])[tokenizer.name].fingerprint
    with pytest.raises(ValueError, match="lexicon is for"):
        train_tokenizers(texts, "bpe", [330], lexicon=stems)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("unigarm", [500]), "nearest is 'unigram'"),
        (("bpe", [500], "word"), "nearest is 'words'"),
        (("wordpiece", [600], "gpt2"), "pretokenizer for wordpiece"),
        (("bpe", 500), "list of whole numbers"),
        (("bpe", "500"), "list of whole numbers"),
        (("bpe", [100]), "takes 257 to"),
        (("wordpiece", [500]), "takes 513 to"),
        (("bpe", [10**9]), "to 2,000,000"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(ValueError, match=message):
        train_tokenizers(["text"], *arguments)
