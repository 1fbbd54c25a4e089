"""The tokenizer protocol over tiktoken's ranks, which tiktoken encodes."""

import json
from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import accumulate, pairwise

import regex
import tiktoken

from tokstudy.core.files import Files
from tokstudy.tokenizers.alphabet import byte_level_entry
from tokstudy.tokenizers.pretokenizers import PUBLISHED_PATTERNS, SPACE_SPLITTING_PATTERNS
from tokstudy.tokenizers.protocol import Saveable, Tokens

SETTINGS_SUFFIX = ".tiktoken.json"
_MAX_CUT_SHARE = 0.01


class TiktokenTokenizer(Saveable):
    merges = None
    unknown_id = None

    def __init__(self, name: str, ranks: Mapping[bytes, int], pattern: str, special: Mapping[str, int]) -> None:
        if missing := [byte for byte in range(256) if bytes([byte]) not in ranks]:
            raise ValueError(f"it lacks {len(missing)} of the 256 single bytes")  # tiktoken would panic on them
        by_id = {index: surface for surface, index in ranks.items()}
        if len(by_id) < len(ranks):
            raise ValueError("two entries have the same rank")
        self.name, self._ranks, self._pattern, self._special = name, dict(ranks), pattern, dict(special)
        self._encoding = tiktoken.Encoding(
            name, pat_str=pattern, mergeable_ranks=self._ranks, special_tokens=self._special
        )
        self.vocab_size = self._encoding.n_vocab
        self.surfaces = [by_id.get(index, b"") for index in range(self.vocab_size)]
        self.special_ids = frozenset(range(self.vocab_size)).difference(by_id)
        self.splits_at_spaces = pattern in SPACE_SPLITTING_PATTERNS
        self.fingerprint = sha256(b"".join(self.files().values())).hexdigest()

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return type(self), (self.name, self._ranks, self._pattern, self._special)

    def entries(self) -> list[str]:
        names = {index: name for name, index in self._special.items()}
        return [names.get(index) or byte_level_entry(surface) for index, surface in enumerate(self.surfaces)]

    def frame(self) -> tuple[list[int], list[int]]:
        return [], []

    def encode(self, texts: Sequence[str]) -> Tokens:
        return Tokens.collect(texts, lambda batch: map(self._encoding.encode_ordinary, batch))

    def encode_with_offsets(self, text: str) -> tuple[list[int], list[tuple[int, int]]]:
        ids = self._encoding.encode_ordinary(text)
        return ids, list(pairwise(accumulate((len(self.surfaces[index]) for index in ids), initial=0)))

    def decode(self, ids: list[int]) -> str:
        return b"".join(self.surfaces[index] for index in ids).decode(errors="replace")

    def files(self) -> Files:
        lines = [b"%b %d\n" % (b64encode(surface), index) for index, surface in enumerate(self.surfaces) if surface]
        settings = {"pattern": self._pattern, "special": self._special}
        return {"tokenizer.tiktoken": b"".join(lines), f"tokenizer{SETTINGS_SUFFIX}": json.dumps(settings).encode()}


def parse_ranks(text: str) -> dict[bytes, int]:
    """tiktoken's own reader keeps a copy by the file's path, and would not see an edit."""
    return {b64decode(entry, validate=True): int(rank) for entry, rank in map(str.split, text.strip().splitlines())}


def pattern_of(ranks: Mapping[bytes, int]) -> str:
    """The file holds no pattern. Entries were learned within pre-tokens, so the true one cuts the fewest."""
    entries = [text for surface in ranks if "\ufffd" not in (text := surface.decode(errors="replace"))]
    n_cut = {}
    for pattern in PUBLISHED_PATTERNS.values():
        match = regex.compile(pattern).match
        n_cut[pattern] = sum(not (found := match(entry)) or found.end() < len(entry) for entry in entries)
    best = min(n_cut, key=n_cut.__getitem__)
    if n_cut[best] > _MAX_CUT_SHARE * len(entries):
        raise ValueError(f"its entries fit none of the patterns {', '.join(PUBLISHED_PATTERNS)}; pass `pattern=`")
    return best
