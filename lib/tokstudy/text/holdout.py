"""Splitting a user's text, of which nothing is known, into a part to train on and a part that is new."""

from tokstudy.text.corpus import Corpus
from tokstudy.text.preparation import NgramIndex, deduplicate

LEAST_BYTES, HELD_OUT_BYTES = 200_000, 1_000_000
N_BLOCKS, MIN_HELD_OUT_BLOCKS = 200, 10


def script_width(corpus: Corpus) -> float:
    """Bytes a character, from 1 to 3. It stands in for the byte premium where there is no parallel text."""
    return min(3.0, corpus.n_bytes / sum(map(len, corpus))) if corpus else 1.0


def hold_out(corpus: Corpus, name: str, language: str, near_copy_share: float) -> tuple[Corpus, Corpus]:
    """Without repeats, in blocks of which every fifth is held out. `name` is for the errors."""
    distinct = deduplicate(corpus) if corpus else corpus
    if distinct.n_bytes < (least := LEAST_BYTES * script_width(distinct)):
        raise ValueError(
            f"{name} has {distinct.n_bytes / 1e3:,.0f} kB of text without its repeated lines, which is too little "
            f"for a finding; at least {least / 1e3:,.0f} kB is needed, and ten times that is better"
        )
    blocks = distinct.text_bytes.cumsum() * N_BLOCKS // (distinct.n_bytes + 1)
    distinct = Corpus(distinct.array, map(str, blocks))
    train, held_out = distinct.select(blocks % 5 != 2), distinct.select(blocks % 5 == 2).sample(HELD_OUT_BYTES)
    new = held_out.select(NgramIndex(train, language=language).shared_share(held_out) <= near_copy_share)
    if new.n_documents < MIN_HELD_OUT_BLOCKS:
        raise ValueError(
            f"{name} repeats itself: almost all its lines are near copies of others, so none can be held out"
        )
    return train, new
