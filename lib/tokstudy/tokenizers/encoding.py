"""Encoding a corpus with any tokenizer, each distinct word once where that gives the same ids."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokstudy.core.arrays import bounds_of, ranges
from tokstudy.text.characters import WHITE_SPACE
from tokstudy.text.units import Units, spaced_words, whole_texts
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

SEPARATOR = " ^"
WORDS_A_LINE = 100


def units_for(tokenizer: Tokenizer, texts: Sequence[str]) -> Units:
    """The smallest units that this tokenizer encodes as it would within the texts."""
    return spaced_words(texts) if tokenizer.splits_at_spaces else whole_texts(texts)


def encode_corpus(tokenizer: Tokenizer, texts: Sequence[str]) -> Tokens:
    units = units_for(tokenizer, texts)
    return encode_distinct(tokenizer, units.distinct).joined(units.sequence, units.bounds)


def tokens_by_text(tokenizer: Tokenizer, words: Units) -> np.ndarray:
    """How many tokens each text takes, given its `spaced_words`, which many tokenizers can share."""
    if not tokenizer.splits_at_spaces:
        return np.diff(tokenizer.encode(words.texts().to_pylist()).bounds)
    return words.totals(np.diff(encode_distinct(tokenizer, words.distinct).bounds))


def encode_distinct(tokenizer: Tokenizer, units: pa.LargeStringArray) -> Tokens:
    """The same as `tokenizer.encode`, but faster on many short words.

    A call costs more than a word does, so words go in lines, with a separator after each to tell their
    tokens apart. Where a word's own tokens could be taken for the separator, its line is encoded word by word.
    """
    separator = tokenizer.encode([SEPARATOR])[0]
    if not tokenizer.splits_at_spaces or not len(separator):
        return tokenizer.encode(units.to_pylist())
    is_inner = pc.and_(pc.starts_with(units, " "), pc.equal(pc.utf8_rtrim(units, WHITE_SPACE), units))
    words = np.flatnonzero(is_inner.to_numpy(zero_copy_only=False))
    line_bounds = np.append(np.arange(0, len(words), WORDS_A_LINE), len(words))
    lines = pc.binary_join(
        pa.LargeListArray.from_arrays(line_bounds, units.take(words)), pa.scalar(SEPARATOR, pa.large_string())
    )
    lined = tokenizer.encode([line + SEPARATOR for line in lines.to_pylist()])

    ends = np.flatnonzero(lined.ids == separator[-1]) + 1
    n_ends, n_words = np.diff(np.searchsorted(ends, lined.bounds, side="right")), np.diff(line_bounds)
    clear_ends, clear_words = np.repeat(n_ends == n_words, n_ends), words[np.repeat(n_ends == n_words, n_words)]
    starts, lengths = np.full((2, len(units)), -1)
    starts[clear_words] = np.append(0, ends)[:-1][clear_ends]
    lengths[clear_words] = ends[clear_ends] - len(separator) - starts[clear_words]

    others = np.flatnonzero(starts < 0)
    singly = tokenizer.encode(units.take(others).to_pylist())
    starts[others], lengths[others] = len(lined.ids) + singly.bounds[:-1], np.diff(singly.bounds)
    return Tokens(np.concatenate([lined.ids, singly.ids])[ranges(starts, lengths)], bounds_of(lengths))


def pieces(tokenizer: Tokenizer, text: str) -> list[str]:
    """The text cut into its tokens, for reading. Parts of a character appear as `\\xNN`."""
    _, spans = tokenizer.encode_with_offsets(text)
    encoded = text.encode()
    return [encoded[start:end].decode(errors="backslashreplace") for start, end in spans]
