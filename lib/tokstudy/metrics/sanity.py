"""A health check of a tokenizer on fixed probes, to read before any metric."""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tokstudy.metrics.loss import lost_bytes
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.loading import load_tokenizer
from tokstudy.tokenizers.protocol import Tokenizer

Verdict = tuple[str, str]

# Between them, these characters hold every byte that UTF-8 can.
EVERY_BYTE = [
    chr(code)
    for code in (
        *range(0x100),
        *range(0x100, 0x801, 0x40),
        *range(0x1000, 0x10001, 0x1000),
        *range(0x40000, 0x110000, 0x40000),
    )
    if not chr(code).isspace()
]
SPACES = ["a b", "a  b", "a\tb", "a\nb", "a\r\nb", " a", "a ", "a\n    b", "a\xa0b", "a, b.c"]
NUMBERS = ["0123456789", "3.14159", "1,000,000", "2024", "-17", "x1 = 007"]
FORMS = ["Résumé", unicodedata.normalize("NFD", "Résumé"), "x² ﬁn", "Ａ，", "İstanbul ΟΔΟΣ", "می\u200cروم"]


def check_tokenizer(tokenizer: Any) -> pd.DataFrame:
    """A row for each check, with its `status` (pass, warn or fail) and a `detail` that shows the cause."""
    loaded = load_tokenizer(tokenizer)
    checks = {
        "byte coverage": _byte_coverage(loaded),
        "white space": _verdict("warn", "change", [text for text in SPACES if not _returns(loaded, text)], SPACES),
        "digits": _digits(loaded),
        "special tokens": _special_tokens(loaded),
        "determinism": _determinism(loaded),
        "normalisation": _verdict("warn", "are rewritten", _lost(loaded, FORMS), FORMS),
        "unreachable entries": _unreachable(loaded),
    }
    return pd.DataFrame(checks.values(), index=pd.Index(checks, name="check"), columns=["status", "detail"])


def _verdict(status: str, what: str, faulty: list[str], tried: list[str]) -> Verdict:
    if not faulty:
        return "pass", f"none of {len(tried):,} {what}"
    return status, f"{len(faulty):,} of {len(tried):,} {what}: {', '.join(f'{text!r:.30}' for text in faulty[:3])}"


def _returns(tokenizer: Tokenizer, text: str) -> bool:
    return tokenizer.decode(tokenizer.encode([text])[0].tolist()) == text


def _lost(tokenizer: Tokenizer, texts: list[str]) -> list[str]:
    lost = lost_bytes(tokenizer, pa.array(texts, pa.large_string()), tokenizer.encode(texts))
    return [texts[index] for index in np.flatnonzero(lost)]


def _byte_coverage(tokenizer: Tokenizer) -> Verdict:
    """An unknown token at least shows that something was there; a letter that leaves no token does not."""
    lost = _lost(tokenizer, EVERY_BYTE)
    rows = tokenizer.encode(lost).rows()
    vanished = [
        character
        for character, ids in zip(lost, rows, strict=True)
        if character.isalnum()
        and tokenizer.unknown_id not in ids
        and not any(tokenizer.surfaces[t].strip() for t in ids)
    ]
    if vanished:
        return _verdict("fail", "characters vanish without a trace", vanished, EVERY_BYTE)
    return _verdict("warn", "characters are lost", lost, EVERY_BYTE)


def _digits(tokenizer: Tokenizer) -> Verdict:
    if lost := _lost(tokenizer, NUMBERS):
        return _verdict("fail", "numbers are lost", lost, NUMBERS)
    numbers = [str(number) for number in range(100, 1000)]
    rows = tokenizer.encode([f" {number}" for number in numbers]).rows()
    cuts = [tuple(n for token in ids if (n := len(tokenizer.surfaces[token].strip()))) for ids in rows]
    usual = max(sorted(set(cuts)), key=cuts.count)
    unusual = [number for number, cut in zip(numbers, cuts, strict=True) if cut != usual]
    return _verdict("warn", "three-digit numbers are cut unlike most", unusual, numbers)


def _special_tokens(tokenizer: Tokenizer) -> Verdict:
    controls, entries = tokenizer.special_ids - {tokenizer.unknown_id}, tokenizer.entries()
    texts = ["", "plain text", *filter(None, (entries[token] for token in sorted(controls)))]
    leaking = [text for text, ids in zip(texts, tokenizer.encode(texts).rows(), strict=True) if controls & set(ids)]
    return _verdict("fail", "texts yield a special token", leaking, texts)


def _determinism(tokenizer: Tokenizer) -> Verdict:
    texts = [*SPACES, *NUMBERS, *FORMS, "internationalisation notwithstanding " * 20]
    runs = zip(
        [tokenizer.encode([text])[0].tolist() for text in texts],
        tokenizer.encode(texts).rows(),
        encode_corpus(tokenizer, texts).rows(),
        strict=True,
    )
    varying = [text for text, (alone, *others) in zip(texts, runs, strict=True) if others != [alone, alone]]
    return _verdict("fail", "texts get other ids in another call", varying, texts)


def _unreachable(tokenizer: Tokenizer) -> Verdict:
    """Whole-character entries that their own text does not yield, alone or beside a letter or a sign."""
    texts = {token: surface.decode(errors="replace") for token, surface in enumerate(tokenizer.surfaces)}
    waiting = tried = {token: text for token, text in texts.items() if text and "\ufffd" not in text}
    for template in ("{}", "q{}", "ъ{}", "{}q", "^{}^", "7{}"):
        reached = set(tokenizer.encode(list(map(template.format, waiting.values()))).ids.tolist())
        waiting = {token: text for token, text in waiting.items() if token not in reached}
    return _verdict("warn", "entries were not reached", list(waiting.values()), list(tried.values()))
