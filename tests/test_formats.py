"""Every kind of file and object that `load_tokenizer` takes, against the library that it comes from."""

import base64
import io
import json
import pickle
import re

import pytest
import sentencepiece
import tiktoken
import tokenizers
import transformers
from awkward import awkward_corpus, awkward_text
from conftest import HUB_IDS
from huggingface_hub.errors import RemoteEntryNotFoundError
from hypothesis import given
from tokenizers import models, pre_tokenizers, trainers

from tokstudy import Tokenizer, load_tokenizer, measure
from tokstudy.metrics.code import read_code
from tokstudy.tokenizers.alphabet import ALPHABET, entry_bytes
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.pretokenizers import PUBLISHED_PATTERNS

TEXTS = ["The Résumé's 12345 glaciers,  unsold.\n", "雪山 ሰላม <|endoftext|> [CLS] </s>", " x² ﬁn"]


def ids(tokenizer):
    return encode_corpus(tokenizer, TEXTS).rows()


def model_files(tokenizer, folder):
    return tokenizers.Tokenizer.from_str(tokenizer.json).model.save(str(folder))


def write_ranks(file, surfaces):
    file.write_bytes(b"".join(b"%b %d\n" % (base64.b64encode(s), rank) for rank, s in enumerate(surfaces) if s))
    return file


def as_windows_saves_it(file):
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")


@pytest.mark.parametrize("name", ["gpt2", "roberta", "bert", "mbert"])
def test_bare_vocabularies(hub, name, tmp_path):
    files = model_files(hub(name), tmp_path)
    for source in (*files, files if len(files) == 2 else files[0]):
        assert ids(load_tokenizer(source)) == ids(hub(name))
    for file in tmp_path.iterdir():
        as_windows_saves_it(file)
    loaded = load_tokenizer(tmp_path)
    assert (loaded.entries(), loaded.merges, ids(loaded)) == (hub(name).entries(), hub(name).merges, ids(hub(name)))
    assert hub(name).special_ids <= loaded.special_ids


def test_a_configuration_beside_the_files_is_obeyed(hub, tmp_path):
    model_files(hub("mbert"), tmp_path)
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "BertTokenizer", "do_lower_case": true}')
    assert load_tokenizer(tmp_path).encode(["The"]).rows() == hub("mbert").encode(["the"]).rows()


def test_a_hub_model_without_tokenizer_json(hub, monkeypatch, tmp_path):
    def absent(*_, **__):
        raise RemoteEntryNotFoundError.__new__(RemoteEntryNotFoundError)

    expected = ids(hub("t5"))
    monkeypatch.setattr("huggingface_hub.hf_hub_download", absent)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert ids(load_tokenizer(HUB_IDS["t5"]))[0] == expected[0]
    assert not [file for file in tmp_path.rglob("*") if file.name == "tokenizer.json" or file.suffix == ".safetensors"]


def test_code_that_comes_with_a_tokenizer_is_never_run(tmp_path):
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "vocab.txt").write_text("a")
    config = {"tokenizer_class": "Custom", "auto_map": {"AutoTokenizer": ["custom.Custom", None]}}
    (tmp_path / "tokenizer_config.json").write_text(json.dumps(config))
    with pytest.raises(ValueError, match="custom code"):
        load_tokenizer(tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.fixture(scope="module")
def processors(english):
    def trained(**options):
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(english), model_writer=model, vocab_size=600, minloglevel=2, **options
        )
        return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())

    return {"unigram": trained(), "bpe": trained(model_type="bpe", byte_fallback=True)}


@pytest.mark.parametrize("kind", ["unigram", "bpe"])
def test_sentencepiece(processors, kind, tmp_path):
    (tmp_path / "mine.model").write_bytes(processors[kind].serialized_model_proto())
    for source in (tmp_path / "mine.model", tmp_path, processors[kind]):
        assert ids(pickle.loads(pickle.dumps(load_tokenizer(source)))) == processors[kind].encode(TEXTS)
    row = measure({kind: tmp_path}, ["the 雪"], extras="all").iloc[0]
    assert row["lost_share"] == {"unigram": 0.5, "bpe": 0}[kind]


def test_sentencepiece_offsets_inside_a_character(processors):
    assert load_tokenizer(processors["bpe"]).encode_with_offsets("the 雪")[1] == [
        (0, 3),
        (3, 4),
        (4, 5),
        (5, 6),
        (6, 7),
    ]


@pytest.mark.parametrize("kind", ["unigram", "bpe"])
@given(text=awkward_text)
def test_sentencepiece_offsets_are_ordered(processors, kind, text):
    edges = [0, *(edge for span in load_tokenizer(processors[kind]).encode_with_offsets(text)[1] for edge in span)]
    assert [*edges, len(text.encode())] == sorted([*edges, len(text.encode())])


def test_tiktoken(hub, tmp_path):
    file = write_ranks(tmp_path / "tokenizer.model", hub("gpt2").surfaces)
    as_windows_saves_it(file)
    assert ids(load_tokenizer(file)) == ids(hub("gpt2"))
    ranks = {surface: rank for rank, surface in enumerate(hub("gpt2").surfaces) if surface}
    encoding = tiktoken.Encoding("own", pat_str=r"\S+|\s", mergeable_ranks=ranks, special_tokens={"<|end|>": 50256})
    load_tokenizer(encoding).save(tmp_path / "saved")
    for loaded in (load_tokenizer(tmp_path / "saved"), load_tokenizer(file, pattern=r"\S+|\s")):
        assert ids(pickle.loads(pickle.dumps(loaded))) == encoding.encode_ordinary_batch(TEXTS)
    assert load_tokenizer(tmp_path / "saved").fingerprint == load_tokenizer(encoding).fingerprint


@pytest.fixture(scope="module", params=PUBLISHED_PATTERNS)
def twins(request, english, tmp_path_factory):
    """One vocabulary as a tokenizer.json with its pattern, and as ranks without."""
    backend = tokenizers.Tokenizer(models.BPE())
    cut = pre_tokenizers.Split(tokenizers.Regex(PUBLISHED_PATTERNS[request.param]), "isolated")
    backend.pre_tokenizer = pre_tokenizers.Sequence([cut, pre_tokenizers.ByteLevel(False, use_regex=False)])
    texts = [*english, *(file.text for file in read_code()[:3])]
    backend.train_from_iterator(
        texts, trainers.BpeTrainer(vocab_size=4000, initial_alphabet=ALPHABET, show_progress=False)
    )
    surfaces = [entry_bytes(backend.id_to_token(index)) for index in range(4000)]
    return (
        request.param,
        load_tokenizer(backend),
        load_tokenizer(write_ranks(tmp_path_factory.mktemp("ranks") / "it.tiktoken", surfaces)),
    )


def test_the_pattern_of_ranks_is_found(twins):
    name, _, from_ranks = twins
    assert json.loads(from_ranks.files()["tokenizer.tiktoken.json"])["pattern"] == PUBLISHED_PATTERNS[name]


@given(texts=awkward_corpus)
def test_published_patterns_allow_encoding_word_by_word(twins, texts):
    for tokenizer in twins[1:]:
        assert tokenizer.splits_at_spaces
        assert encode_corpus(tokenizer, texts).rows() == tokenizer.encode(texts).rows()


def test_an_object_is_copied_and_left_unchanged(hub):
    fast = transformers.AutoTokenizer.from_pretrained(HUB_IDS["bert"])
    fast("a b", truncation=True, padding="max_length", max_length=4)
    before = fast.backend_tokenizer.to_str()
    for held in (fast, fast.backend_tokenizer, hub("bert")):
        assert isinstance(load_tokenizer(held), Tokenizer)
        assert ids(load_tokenizer(held)) == ids(hub("bert"))
    assert (fast.backend_tokenizer.to_str(), fast.backend_tokenizer.encode_special_tokens) == (before, False)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cut.model", b"\n\x0e\n\x05<unk", "cannot be read"),
        ("empty.model", b"", "cannot be read"),
        ("pointer.model", b"version https://git-lfs.github.com/spec/v1\n", "cannot be read"),
        ("few.tiktoken", b"YQ== 0\n", "single bytes"),
        ("cut.tiktoken", b"YQ== 0\nYg", "cannot be read"),
        ("vocab.txt", b"some\nwords\n", r"\[UNK\]"),
        ("vocab.json", b"{}", r"needs it"),
        ("config.json", b'{"model_type": "bert"}', "cannot be read"),
    ],
)
def test_a_broken_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises((ValueError, FileNotFoundError), match=f"{re.escape(name)}.*{cause}"):
        load_tokenizer(tmp_path / name)


def test_merges_that_are_not_byte_level_are_refused(tmp_path):
    (tmp_path / "vocab.json").write_text('{"a": 0, "b</w>": 1, "ab</w>": 2}')
    (tmp_path / "merges.txt").write_text("a b</w>\n")
    with pytest.raises(ValueError, match="no byte-level BPE"):
        load_tokenizer(tmp_path)
