"""Single words as a tokenizer cuts them in running text."""

from collections.abc import Sequence

from tokstudy.tokenizers.protocol import Tokenizer

MIN_WORDS = 100


def word_pieces(tokenizer: Tokenizer, words: Sequence[str]) -> list[list[bytes]]:
    """The pieces of each word after a space, without spaces; none for a word that they do not spell."""
    cut = []
    for word, ids in zip(words, tokenizer.encode([" " + word for word in words]).rows(), strict=True):
        pieces = [piece for token in ids if (piece := tokenizer.surfaces[token].replace(b" ", b""))]
        cut.append(pieces if tokenizer.unknown_id not in ids and b"".join(pieces) == word.encode() else [])
    return cut
