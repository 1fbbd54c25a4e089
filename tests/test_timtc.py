import pickle
from collections import Counter

import numpy as np
from conftest import needs_pins
from hypothesis import given
from hypothesis import strategies as st

from tokstudy import load_tokenizer
from tokstudy.outside import timtc
from tokstudy.text.pins import fetch, pins
from tokstudy.text.treebanks import sentences
from tokstudy.tokenizers.encoding import pieces
from tokstudy.tokenizers.segmenters import SegmentingTokenizer

# By variant, at size 32,768, as the authors' segmenter counts them.
N_TOKENS = "9463 11086 9550 9522 9604 10812 11260 10236 10752 12153 10703 14594 9488 9327 9364 9009 11026 7900"


def made(entries, segmenter):
    listed = [*(bytes([byte]) for byte in range(256)), *map(str.encode, entries)]
    return SegmentingTokenizer("made", "\n".join(entry.hex() for entry in listed), segmenter)


def cuts_of(text, entries):
    if not text:
        yield []
    for width in range(1, len(text) + 1):
        if width == 1 or text[:width] in entries:
            yield from ([text[:width], *rest] for rest in cuts_of(text[width:], entries))


@given(st.sets(st.text("ab", min_size=2, max_size=4), max_size=8), st.text("ab", max_size=9))
def test_each_segmenter_picks_its_cut_among_all_cuts(entries, text):
    cuts = list(cuts_of(text, entries))
    assert pieces(made(entries, "greedy"), text) == max(cuts, key=lambda cut: list(map(len, cut)))
    assert pieces(made(entries, "pathpiecel"), text) == max(
        cuts, key=lambda cut: (-len(cut), list(map(len, cut[::-1])))
    )
    assert pieces(made(entries, "pathpiecer"), text) in [cut for cut in cuts if len(cut) == min(map(len, cuts))]


def test_ties_are_drawn_evenly_and_each_text_alone():
    tokenizer = made(["ab", "bc"], "pathpiecer")
    assert 450 < Counter(pieces(tokenizer, "abc " * 1000))["ab"] < 550
    [alone] = tokenizer.encode(["abc" * 9]).rows()
    assert tokenizer.encode(["abc" * 9, "", "abc" * 9]).rows() == [alone, [], alone]


def test_it_is_saved_and_sent_whole(tmp_path):
    tokenizer = made(["ab", "<|endoftext|>"], "pathpiecel")
    tokenizer.save(tmp_path)
    assert tokenizer.vocab_size == 258
    assert (
        load_tokenizer(tmp_path).fingerprint
        == pickle.loads(pickle.dumps(tokenizer)).fingerprint
        == tokenizer.fingerprint
    )


@needs_pins
def test_the_authors_segmentations():
    [file] = fetch(pins(path="en_ewt-ud-dev.conllu"))
    text = "\n".join([text for text, _ in sentences(file)][:500])
    names = timtc.described().query("size == 32768").sort_values("variant").index
    loaded = [timtc.tokenizer(name) for name in names]
    assert [len(tokenizer.encode([text]).ids) for tokenizer in loaded] == list(map(int, N_TOKENS.split()))
    sentence = "The valuation is estimated to be $213M"
    assert "|".join(pieces(loaded[6], sentence)) == "The| val|u|ation| is| estimated| to| be| |$|213|M"
    assert "|".join(pieces(loaded[16], sentence)) == "The| |valuation| is| estimated| to| be| |$|213|M"


@needs_pins
def test_the_papers_correlations():
    table = timtc.described().join(timtc.released_metrics())
    assert (table["minipile_tokens"] == table["token_count"]).all()
    found = table[["average", "minipile_renyi_efficiency"]].corrwith(table["minipile_tokens"])
    assert found.round(3).tolist() == [0.241, -0.891]


def test_nearly_every_score_is_a_whole_number_of_our_items():
    scores = timtc.scores().query("task != 'average'")
    misses = np.abs((scores["score"] * scores["items"]).round() / scores["items"] - scores["score"])
    assert (misses > 0.00055).sum() <= 3
