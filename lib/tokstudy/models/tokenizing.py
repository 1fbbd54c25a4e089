"""Turning texts into a model's stream of tokens."""

from collections.abc import Sequence

import numpy as np

from tokstudy.models.stream import Stream
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokenizer, Tokens


def to_stream(tokenizer: Tokenizer, texts: Sequence[str], start_id: int | None = None) -> Stream:
    """Refuses a tokenizer that loses any of this text: it would be given an easier task."""
    tokens = encode_corpus(tokenizer, texts)
    if not (kept := is_kept(tokenizer, texts, tokens)).all():
        raise ValueError(
            f"{tokenizer.name} does not keep text {kept.argmin()} of {len(texts):,} exactly, "
            "so its bits per byte would not be comparable; use a lossless tokenizer"
        )
    return stream_of(tokenizer, tokens, start_id)


def stream_of(tokenizer: Tokenizer, tokens: Tokens, start_id: int | None = None) -> Stream:
    """Unless it is named, the token that starts a text is the first special one."""
    if start_id is None:
        if not (candidates := tokenizer.special_ids - {tokenizer.unknown_id}):
            raise ValueError(f"{tokenizer.name} has no special token with which to start a text")
        start_id = min(candidates)
    entry_bytes = np.array(list(map(len, tokenizer.surfaces)))
    entry_bytes[start_id] = 1
    ids = np.insert(tokens.ids, tokens.bounds[:-1], start_id)
    return Stream(ids, entry_bytes, tokens.bounds + np.arange(len(tokens.bounds)))


def is_kept(tokenizer: Tokenizer, texts: Sequence[str], tokens: Tokens) -> np.ndarray:
    """Whether each text's tokens spell it. They may add a space before it, as SentencePiece's do."""
    surfaces, bounds = np.array(tokenizer.surfaces, object)[tokens.ids].tolist(), tokens.bounds.tolist()
    spelled = (b"".join(surfaces[bounds[index] : bounds[index + 1]]) for index in range(len(tokens)))
    return np.array([got in (text, b" " + text) for got, text in zip(spelled, map(str.encode, texts), strict=True)])
