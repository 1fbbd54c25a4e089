"""Many strings as one array of code points, and the scripts that they are written in."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tokstudy.core.arrays import bounds_of

CODE_BITS = 21
N_CODES = 0x110000
WHITE_SPACE = "".join(filter(str.isspace, map(chr, range(0x3001))))
# A lone surrogate: in no text, without case, and not among those that stand for undecodable bytes.
END = 0xD800
MAIN_SCRIPT_SHARE = 0.1


@dataclass(frozen=True)
class Characters:
    """String i is `codes[bounds[i]:bounds[i + 1]]`, of which the last is `END`."""

    codes: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, strings: Sequence[str], lowercase: bool = False) -> "Characters":
        joined = chr(END).join([*strings, ""])
        # NumPy's strings are code points as they stand; `encode` would call an error handler for each surrogate.
        joined = joined.lower() if lowercase else joined
        codes = np.array([joined]).view(np.int32)[: len(joined)]
        return cls(codes, np.concatenate([[0], np.flatnonzero(codes == END) + 1]))

    @classmethod
    def joined(cls, parts: Sequence["Characters"]) -> "Characters":
        lengths = np.concatenate([np.diff(part.bounds) for part in parts])
        return cls(np.concatenate([part.codes for part in parts]), bounds_of(lengths))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds) - 1

    def each(self, values: np.ndarray) -> np.ndarray:
        """A value of each string, repeated for its code points."""
        return np.repeat(values, np.diff(self.bounds))

    def is_blank(self) -> np.ndarray:
        """Where the code point is white space or a string's end."""
        table = np.zeros(N_CODES, bool)
        table[[END, *map(ord, WHITE_SPACE)]] = True
        return table[self.codes]


def utf8_lengths(codes: np.ndarray) -> np.ndarray:
    return np.searchsorted([0, 0x80, 0x800, 0x10000], codes, side="right")


def script_of(character: str) -> str | None:
    """The first word of a letter's Unicode name, such as LATIN or CJK; None for what is no letter."""
    return unicodedata.name(character, "UNNAMED").split()[0] if character.isalpha() else None


def main_scripts(counts_by_code: np.ndarray) -> list[str]:
    """The scripts with at least a tenth of the letters, commonest first."""
    letters: Counter[str] = Counter()
    for code in np.flatnonzero(counts_by_code):
        if script := script_of(chr(code)):
            letters[script] += int(counts_by_code[code])
    return [script for script, count in letters.most_common() if count / letters.total() >= MAIN_SCRIPT_SHARE]
