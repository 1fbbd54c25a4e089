"""The tokenizer protocol over the `tokenizers` library, for the Hub's tokenizers and for ours."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from hashlib import sha256
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import tokenizers

from tokstudy.core.files import Files, write_file
from tokstudy.text.units import bounds_of, in_batches
from tokstudy.tokenizers import spec
from tokstudy.tokenizers.protocol import Tokens

# The space cannot occur in a byte-level entry, so no text and no learned entry can collide with this one.
START_TOKEN = "<|start of text|>"
_UNREACHABLE_SCORE = -10_000.0
_BATCH_CHARACTERS = 200_000  # the library's encodings take a hundred bytes a token


class HuggingFaceTokenizer:
    """A `tokenizers.Tokenizer`, which this takes over and sets to encode text as it stands."""

    def __init__(self, name: str, backend: tokenizers.Tokenizer) -> None:
        backend.no_truncation()
        backend.no_padding()
        if isinstance(backend.model, tokenizers.models.BPE):
            backend.model.dropout = None
        self.name = name
        self.json = backend.to_str()
        content = json.loads(self.json)
        self.surfaces = spec.surfaces(content)
        self.special_ids = spec.special_ids(content)
        self.unknown_id = spec.unknown_id(content)
        self.merges = spec.merge_ids(content)
        self.splits_at_spaces = spec.splits_at_spaces(content)
        self.vocab_size = len(self.surfaces)
        if _put_special_pieces_out_of_reach(content):
            self.json = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
            backend = tokenizers.Tokenizer.from_str(self.json)
        backend.encode_special_tokens = True
        backend.post_processor = None  # it would trim the offsets
        self._backend = backend

    @classmethod
    def from_json(cls, name: str, content: str) -> "HuggingFaceTokenizer":
        return cls(name, tokenizers.Tokenizer.from_str(content))

    def __reduce__(self) -> tuple[object, tuple[str, str]]:
        # Pickling the backend would lose `encode_special_tokens`.
        return self.from_json, (self.name, self.json)

    def __repr__(self) -> str:
        return f"Tokenizer({self.name!r}, {self.vocab_size:,} entries)"

    @cached_property
    def fingerprint(self) -> str:
        return sha256(self.json.encode()).hexdigest()

    def encode(self, texts: Sequence[str]) -> Tokens:
        if isinstance(texts, str):
            raise TypeError("encode takes a list of texts; put a single string in a list")
        ids, lengths = [np.zeros(0, np.int32)], []
        for batch in in_batches(texts, _BATCH_CHARACTERS):
            rows = [row.ids for row in self._backend.encode_batch_fast(batch, add_special_tokens=False)]
            ids.append(np.fromiter(chain.from_iterable(rows), np.int32))
            lengths += [len(row) for row in rows]
        return Tokens(np.concatenate(ids), bounds_of(lengths))

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        encoding = self._backend.encode(text, add_special_tokens=False)
        byte_at = [0, *accumulate(len(character.encode()) for character in text)]
        claimed = [(byte_at[start], byte_at[end]) for start, end in encoding.offsets]
        return encoding.ids, _disjoint(claimed, [self.surfaces[token] for token in encoding.ids], text.encode())

    def files(self) -> Files:
        config: dict[str, object] = {
            "tokenizer_class": "PreTrainedTokenizerFast",  # any other class rebuilds the pre-tokenizer
            "split_special_tokens": True,
            "clean_up_tokenization_spaces": False,
        }
        if self._backend.token_to_id(START_TOKEN) is not None:
            config |= dict.fromkeys(("bos_token", "eos_token", "pad_token"), START_TOKEN)
        return {
            "tokenizer.json": self.json.encode(),
            "tokenizer_config.json": json.dumps(config, indent=2).encode(),
        }

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the two files that `AutoTokenizer.from_pretrained` reads, leaving any others in place."""
        for name, content in self.files().items():
            write_file(Path(folder).expanduser() / name, content)


def _put_special_pieces_out_of_reach(content: spec.Spec) -> bool:
    """XLM-R and T5 hold `</s>` as an ordinary Unigram piece, which text could spell. True if any changed."""
    pieces = content["model"]["vocab"]
    if not isinstance(pieces, list):
        return False
    reachable = [
        pieces[index]
        for index in spec.special_ids(content)
        if index < len(pieces) and pieces[index][0] != START_TOKEN and pieces[index][1] != _UNREACHABLE_SCORE
    ]
    for piece in reachable:
        piece[1] = _UNREACHABLE_SCORE
    return bool(reachable)


def _disjoint(claimed: list[tuple[int, int]], surfaces: list[bytes], text: bytes) -> list[tuple[int, int]]:
    """The library rounds spans out to whole characters and gives a bare marker its neighbour's span."""
    spans, covered = [], 0
    for index, ((start, end), surface) in enumerate(zip(claimed, surfaces, strict=True)):
        start = max(start, covered)
        if surface.startswith(b" "):
            if start > covered and text[start - 1 : start] == b" ":
                start -= 1
            elif not text.startswith(b" ", start):
                surface = surface[1:]
        if index + 1 < len(claimed) and claimed[index + 1][0] < end:
            end = min(end, start + len(surface))
        covered = max(start, end)
        spans.append((start, covered))
    return spans
