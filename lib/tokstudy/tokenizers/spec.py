"""What a `tokenizer.json` says: each entry's bytes, the special entries, and where text is always cut."""

import json
import re
from collections.abc import Callable
from typing import Any

from tokstudy.tokenizers.alphabet import ALPHABET, entry_bytes
from tokstudy.tokenizers.pretokenizers import MAX_PRETOKEN_BYTES, PATTERNS, SPACE_SPLITTING_PATTERNS, byte_level

Spec = dict[str, Any]

BYTE_ENTRY = re.compile(r"<0x([0-9A-Fa-f]{2})>")
_NORMALISERS_THAT_KEEP_WORD_ENDS = {"NFC", "NFD", "NFKC", "NFKD", "Lowercase"}
_LOCAL_NORMALISERS = _NORMALISERS_THAT_KEEP_WORD_ENDS | {
    "StripAccents",
    "BertNormalizer",
    "Precompiled",
    "Nmt",
}


def stages(spec: Spec, part: str) -> list[Spec]:
    """The normalisers, pre-tokenizers or decoders, in order, with sequences flattened."""

    def flattened(stage: Spec) -> list[Spec]:
        if stage["type"] != "Sequence":
            return [stage]
        members = next(value for value in stage.values() if isinstance(value, list))
        return [inner for member in members for inner in flattened(member)]

    return flattened(spec[part]) if spec.get(part) else []


def model_ids(spec: Spec) -> dict[str, int]:
    vocab = spec["model"]["vocab"]
    return vocab if isinstance(vocab, dict) else {piece: index for index, (piece, _) in enumerate(vocab)}


def unknown_id(spec: Spec) -> int | None:
    model = spec["model"]
    return model.get("unk_id") if isinstance(model["vocab"], list) else model["vocab"].get(model["unk_token"])


def special_ids(spec: Spec) -> frozenset[int]:
    flagged = [token["id"] for token in spec["added_tokens"] if token["special"]]
    return frozenset(index for index in [*flagged, unknown_id(spec)] if index is not None)


def merge_ids(spec: Spec) -> list[tuple[int, int]] | None:
    ids = model_ids(spec)
    return [(ids[left], ids[right]) for left, right in spec["model"].get("merges", [])] or None


def surfaces(spec: Spec) -> list[bytes]:
    """By id, the bytes of each entry. Special entries, and ids that no entry has, are empty."""
    vocab, surface = spec["model"]["vocab"], _surface_rule(spec)
    if isinstance(vocab, dict):
        by_id = {index: surface(entry) for entry, index in vocab.items()}
    else:
        by_id = {index: surface(piece) for index, (piece, _) in enumerate(vocab)}
    # An added token is matched in the raw text, so it stands for itself; byte-fallback entries stay bytes.
    for token in spec["added_tokens"]:
        is_byte = BYTE_ENTRY.fullmatch(token["content"])
        by_id[token["id"]] = surface(token["content"]) if is_byte else token["content"].encode()
    by_id |= dict.fromkeys(special_ids(spec), b"")
    return [by_id.get(index, b"") for index in range(max(by_id) + 1)]


def _surface_rule(spec: Spec) -> Callable[[str], bytes]:
    model = spec["model"]
    parts = [stage for part in ("normalizer", "pre_tokenizer", "decoder") for stage in stages(spec, part)]
    is_byte_level = any(stage["type"] == "ByteLevel" for stage in parts)
    space_marker = next((stage["replacement"] for stage in parts if stage["type"] == "Metaspace"), None)
    if any(stage["type"] == "Replace" and stage["content"] == "▁" for stage in parts):
        space_marker = "▁"
    continuation, word_end = model.get("continuing_subword_prefix"), model.get("end_of_word_suffix")
    marks_word_start_by_omission = (continuation or model["type"] == "WordLevel") and not (
        is_byte_level or space_marker
    )
    has_byte_entries = model.get("byte_fallback")

    def surface(entry: str) -> bytes:
        if has_byte_entries and (byte := BYTE_ENTRY.fullmatch(entry)):
            return bytes.fromhex(byte[1])
        before = after = b""
        if continuation and entry.startswith(continuation) and entry != continuation:
            entry = entry.removeprefix(continuation)
        elif marks_word_start_by_omission:
            before = b" "
        if word_end and entry.endswith(word_end):
            entry, after = entry.removesuffix(word_end), b" "
        if space_marker:
            entry = entry.replace(space_marker, " ")
        return before + (entry_bytes(entry) if is_byte_level else entry.encode()) + after

    return surface


def plain_wordpiece(spec: Spec) -> str | None:
    """The name of the pre-tokenizer, for a WordPiece over all bytes that does nothing else."""
    model, mark = spec["model"], spec["model"].get("continuing_subword_prefix")
    is_plain = (
        model["type"] == "WordPiece"
        and model["max_input_chars_per_word"] >= MAX_PRETOKEN_BYTES
        and not spec["normalizer"]
        and mark
        and mark[0] not in ALPHABET
        and all(token["special"] and " " in token["content"] for token in spec["added_tokens"])
        and all(start + byte in model["vocab"] for start in ("", mark) for byte in ALPHABET)
    )
    for name in PATTERNS if is_plain else ():
        if spec["pre_tokenizer"] == json.loads(byte_level(name).__getstate__()):
            return name
    return None


def splits_at_spaces(spec: Spec) -> bool:
    """Whether words can be encoded one by one. Anything not known to allow it gives False."""
    normalisers = {stage["type"] for stage in stages(spec, "normalizer")}
    first, *_ = stages(spec, "pre_tokenizer") or [{"type": None}]
    added = [token for token in spec["added_tokens"] if not token["special"]]
    if any(token["rstrip"] or len(token["content"].split()) != 1 or " " in token["content"] for token in added):
        return False
    match first:
        case {"type": "BertPreTokenizer" | "Whitespace" | "WhitespaceSplit"}:
            return normalisers <= _LOCAL_NORMALISERS
        case {"type": "ByteLevel", "use_regex": True} | {"type": "Metaspace", "split": True}:
            return normalisers <= _NORMALISERS_THAT_KEEP_WORD_ENDS
        case {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}:
            return pattern in SPACE_SPLITTING_PATTERNS and normalisers <= {"NFC"}
    return False
