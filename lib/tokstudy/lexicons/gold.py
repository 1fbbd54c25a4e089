"""Morphemes and boundaries that people have listed, for judging lexicons and tokenizers. Never an input to them."""

import re
from collections.abc import Iterable, Iterator
from hashlib import sha256

import pandas as pd

from tokstudy.lexicons.candidates import URALIC
from tokstudy.text.opening import read_lines
from tokstudy.text.pins import fetch, pins
from tokstudy.text.treebanks import word_lines

_CONTENT_WORDS = ("NOUN", "ADJ", "ADV", "VERB")


def in_test_half(string: str) -> bool:
    return bool(sha256(string.encode()).digest()[0] % 2)


def half_of(strings: Iterable[str], half: str) -> set[str]:
    """Those in the "design" or the "test" half, or "all"."""
    return {string for string in strings if half == "all" or in_test_half(string) == (half == "test")}


def gold_morphemes(language: str) -> set[str]:
    """SIGMORPHON 2022's segments (hu), MorphyNet's affixes and roots (fi), or the parts of UD's lemmas (et)."""
    if language == "hu":
        strings = {morpheme for _, morphemes, _ in _gold_rows("hu") for morpheme in morphemes.split(" @@")}
    elif language == "fi":
        sources, targets, _, _, affixes, _ = map(set, zip(*_gold_rows("fi"), strict=True))
        strings = affixes | (sources - targets)
    else:
        lemmas = [lemma.removesuffix("ma") if tag == "VERB" else lemma for _, lemma, tag in _content_words(language)]
        strings = {part for lemma in lemmas for part in re.split("[_=]", lemma)}
    return set(filter(re.compile(f"[a-z{URALIC[language][0]}]+").fullmatch, strings))


def _content_words(language: str) -> list[tuple[str, str, str]]:
    files = fetch(pins(group="ud", language=language))
    return [word for file in files for word in word_lines(file) if word[2] in _CONTENT_WORDS]


def _gold_rows(language: str) -> Iterator[list[str]]:
    return (
        line.split("\t") for file in fetch(pins(group="gold", language=language)) for line in read_lines(file) if line
    )


def gold_segmentations(language: str) -> pd.DataFrame:
    """Words with their `morphs` and `stem`: SIGMORPHON's, where they spell the word (hu), or else from UD.

    UD marks the joints of compounds and derivations in its lemmas, and the ending is what follows the lemma.
    """
    if language == "hu":
        cut = [(word, morphemes.split(" @@")) for word, morphemes, _ in _gold_rows("hu")]
    else:
        cut = [_cut_at_lemma(form.lower(), lemma) for form, lemma, _ in _content_words(language)]
    rows = {
        word: morphs
        for word, morphs in cut
        if "".join(morphs) == word and len(morphs) > 1 and word.isalpha() and word.islower()
    }
    return pd.DataFrame(
        {"word": list(rows), "morphs": list(rows.values()), "stem": [max(m, key=len) for m in rows.values()]}
    )


def _cut_at_lemma(form: str, lemma: str) -> tuple[str, list[str]]:
    parts = re.split("[#_=]", lemma)
    return form, list(filter(None, [*parts, form.removeprefix("".join(parts))]))
