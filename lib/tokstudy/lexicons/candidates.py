"""From the lines of a word list to the distinct candidates for a lexicon."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import regex

from tokstudy.lexicons.hunspell import read_hunspell
from tokstudy.lexicons.trie import Trie, build_trie
from tokstudy.text.characters import Characters
from tokstudy.text.opening import UNREAD_FORMATS, format_of, read_lines

CandidateSource = str | os.PathLike[str] | Iterable[str]

MAX_LINES = 20_000_000
MAX_LETTERS = 30
# The letters beyond a to z, and the one-letter morphemes, that SampoNLP gives each language.
URALIC = {"fi": ("äöšž", "nt"), "et": ("äöüõšž", "dst"), "hu": ("áéíóöőúüű", "adikmst")}
_ANY_URALIC = ("äöüõšžáéíóöőúű", "adikmnst")
_NAMES = {"finnish": "fi", "estonian": "et", "hungarian": "hu"}
_ANY_ALPHABET = regex.compile(r"\p{L}[\p{L}\p{M}\u200c\u200d]*")


@dataclass(frozen=True)
class Candidates:
    words: list[str]
    """Distinct, in lower case and in order of code point."""
    is_affix: np.ndarray
    rejected: dict[str, str]
    """The lines that were filtered out, with the reason."""

    @cached_property
    def characters(self) -> Characters:
        return Characters.of(self.words)

    @cached_property
    def trie(self) -> Trie:
        return build_trie(self.characters)

    def select(self, keep: np.ndarray) -> "Candidates":
        return Candidates([self.words[index] for index in np.flatnonzero(keep).tolist()], self.is_affix[keep], {})


def language_code(language: str | None) -> str:
    """`fi` for `fi`, `fi_FI` or `Finnish`."""
    name = re.split("[-_]", (language or "").strip().lower())[0]
    return _NAMES.get(name, name)


def one_letter_morphemes(language: str) -> str:
    return URALIC.get(language, _ANY_URALIC)[1]


def read_candidates(source: CandidateSource) -> list[str]:
    """The lines of a word list, or the stems and affixes of a Hunspell dictionary."""
    if not isinstance(source, str | os.PathLike):
        lines = list(source)
        if odd := [line for line in lines if not isinstance(line, str)][:1]:
            raise TypeError(f"candidates must be strings, unlike {odd[0]!r:.60}")
    elif (path := Path(source).expanduser()).suffix.lower() in (".dic", ".aff"):
        lines = read_hunspell(path)
    elif not path.is_file():
        raise FileNotFoundError(f"{path}: no such file; to give the words themselves, put them in a list")
    elif format_of(path) in {*UNREAD_FORMATS, ".csv", ".json", ".jsonl", ".ndjson"}:
        raise ValueError(f"{path}: a {path.suffix} file is no word list; pass its words as a list")
    else:
        lines = list(read_lines(path))
    if len(lines) > MAX_LINES:
        raise ValueError(f"{len(lines):,} candidates are over the limit of {MAX_LINES:,}")
    return lines


def filtered(lines: Iterable[str], language: str = "", published: bool = False) -> Candidates:
    """A line's first field, without outer hyphens, which mark an affix.

    As published, nothing is normalised, no length is too long, and every alphabet is a Uralic one.
    """
    in_alphabet: Callable[[str], object] = _ANY_ALPHABET.fullmatch
    if published or language in URALIC:
        in_alphabet = re.compile(f"[a-z{URALIC.get(language, _ANY_URALIC)[0]}]+").fullmatch
    words, affixes, rejected = [], set(), {}
    for fields in (line.split(None, 1) for line in lines):
        if not fields:
            continue
        field = fields[0] if published else unicodedata.normalize("NFC", fields[0])
        word = field.strip("-").lower()
        if not in_alphabet(word):
            rejected[field] = "not made of the alphabet's letters"
        elif field[0].isupper() or (len(field) > 1 and field.isupper()):
            rejected[field] = "a name or an abbreviation"
        elif len(word) > MAX_LETTERS and not published:
            rejected[field] = f"over {MAX_LETTERS} letters"
        else:
            words.append(word)
            if len(word) < len(field):
                affixes.add(word)
    words = list(dict.fromkeys(sorted(words)))
    return Candidates(words, np.fromiter(map(affixes.__contains__, words), bool, len(words)), rejected)
