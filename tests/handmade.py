"""Tokenizers small enough to follow by hand."""

import tokenizers
from tokenizers import decoders, models, pre_tokenizers

from tokstudy import load_tokenizer


def longest_match(entries):
    """A WordPiece of exactly these entries."""
    ids = {entry: index for index, entry in enumerate(["[UNK]", *entries])}
    backend = tokenizers.Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
    backend.pre_tokenizer, backend.decoder = pre_tokenizers.WhitespaceSplit(), decoders.WordPiece()
    return load_tokenizer(backend)


def fewest_pieces(entries):
    """Cuts a text into as few of these entries, or single ASCII characters, as it can."""
    pieces = [(piece, -1.0) for piece in dict.fromkeys([*entries, *map(chr, range(128))])]
    backend = tokenizers.Tokenizer(models.Unigram(pieces, unk_id=None))
    backend.decoder = decoders.Fuse()
    return load_tokenizer(backend)
