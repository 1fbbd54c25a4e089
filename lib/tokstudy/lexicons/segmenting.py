"""Cutting words into morphs, by what a word list says of their parts."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from tokstudy.lexicons.candidates import filtered
from tokstudy.lexicons.cuts import Cuts

# Chosen on the Hungarian gold words whose stem is in the design half.
MIN_CONFIDENCE = 0.15
PROVEN_SUFFIX_STEMS = 200
COMPOUND_CONFIDENCE = 0.3
MIN_COMPOUND_PART = 4
PREFIX_WEIGHT = 0.7


def segment(texts: Sequence[str], lexicon: Iterable[str] = ()) -> list[list[str]]:
    """The morphs of each word, which may follow a space; any other text stays whole.

    The evidence is the words themselves and the lines of `lexicon`. A word is cut at its most convincing
    place, and each part that is a word again likewise.
    """
    lowered = [text.removeprefix(" ").lower() for text in texts]
    candidates = filtered([*lexicon, *lowered])
    cuts = Cuts(candidates)
    left, right = cuts.left, cuts.right
    proven = (np.log1p(right.stems_taken(left)) / np.log(PROVEN_SUFFIX_STEMS)).clip(max=1)
    is_compound = left.is_stem & right.is_stem & (np.minimum(left.lengths, right.lengths) >= MIN_COMPOUND_PART)
    confidence = np.maximum.reduce(
        [
            cuts.as_suffix * proven * left.is_stem,
            PREFIX_WEIGHT * cuts.as_prefix * right.is_stem,
            COMPOUND_CONFIDENCE * is_compound,
        ]
    )
    best = cuts.best(confidence * (confidence >= MIN_CONFIDENCE))
    at, before, after = (np.append(values, -1)[best].tolist() for values in (left.lengths, left.words, right.words))

    def places(word: int, offset: int) -> list[int]:
        if word < 0 or at[word] < 0:
            return []
        return [*places(before[word], offset), offset + at[word], *places(after[word], offset + at[word])]

    numbers, morphs = {word: number for number, word in enumerate(candidates.words)}, []
    for text, word in zip(texts, lowered, strict=True):
        offset = int(text.startswith(" "))
        inner = places(numbers.get(word, -1), offset) if offset + len(word) == len(text) else []
        morphs.append([text[start:stop] for start, stop in pairwise([0, *inner, len(text)])])
    return morphs
