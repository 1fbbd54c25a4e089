"""Encoding a corpus with any tokenizer, each distinct word once where that gives the same ids."""

from collections.abc import Sequence

from tokstudy.text.units import spaced_words
from tokstudy.tokenizers.protocol import Tokenizer, Tokens


def encode_corpus(tokenizer: Tokenizer, texts: Sequence[str]) -> Tokens:
    if not tokenizer.splits_at_spaces:
        return tokenizer.encode(texts)
    words = spaced_words(texts)
    return tokenizer.encode(words.strings).joined(words.sequence, words.bounds)


def pieces(tokenizer: Tokenizer, text: str) -> list[str]:
    """The text cut into its tokens, for reading. Parts of a character appear as `\\xNN`."""
    _, spans = tokenizer.encode_with_offsets(text)
    encoded = text.encode()
    return [encoded[start:end].decode(errors="backslashreplace") for start, end in spans]
