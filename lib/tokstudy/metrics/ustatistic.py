"""The U-statistic: how tightly a string's characters hold together, and how freely it combines with others."""

import math
from collections.abc import Iterable, Mapping
from itertools import pairwise, repeat

import numpy as np
import pandas as pd

from tokstudy.core.arrays import Tally, bounds_of, ranges
from tokstudy.metrics.distribution import mean, ratio, successors
from tokstudy.metrics.vocabulary import once_per_tokenizer
from tokstudy.text.characters import CODE_BITS, END, N_CODES, Characters, main_scripts, script_of
from tokstudy.tokenizers.protocol import Tokenizer

ENTROPY_WEIGHT = 4
MIN_SCORED = 100

Words = Iterable[tuple[list[str], np.ndarray]]


@once_per_tokenizer
def entry_strings(tokenizer: Tokenizer) -> Characters:
    """An entry that is no valid UTF-8 keeps its stray bytes as surrogates, which match no text."""
    decoded = map(str, tokenizer.surfaces, repeat("utf-8"), repeat("surrogateescape"))
    return Characters.of(list(map(str.strip, decoded)), lowercase=True)


class Contexts:
    """The characters, their pairs, and what stands on either side of some strings, within a corpus's words."""

    def __init__(self, strings: Characters, words: Words) -> None:
        self.strings = strings
        self.by_code, self.pairs = np.zeros(N_CODES), Tally()
        self.left, self.right = Tally(), Tally()
        # Equal strings are counted once, under the first of them.
        self.first_equal = np.full(len(strings), len(strings))
        for batch, counts in words:
            self._count(Characters.of(batch, lowercase=True), counts)

    def _count(self, words: Characters, counts: np.ndarray) -> None:
        codes, weights = np.where(words.is_blank(), END, words.codes).astype(np.int64), words.each(counts)
        starts = np.flatnonzero(codes != END)
        self.by_code += np.bincount(codes[starts], weights[starts], N_CODES)
        starts = starts[codes[starts + 1] != END]
        self.pairs.add(codes[starts] << CODE_BITS | codes[starts + 1], weights[starts])
        found, starts, stops = self._occurrences(codes, starts)
        for tally, neighbours in ((self.left, codes[starts - 1]), (self.right, codes[stops])):
            seen = neighbours != END
            tally.add((found << CODE_BITS | neighbours)[seen], weights[starts[seen]])

    def _occurrences(self, codes: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each string's matches, as (string, start, stop).

        Places in the text and strings grow by a character a round. Equal ones share a number, and whatever
        has no equal on the other side drops out.
        """
        strings, lengths = self.strings, self.strings.lengths
        rows = np.flatnonzero((lengths >= 2) & (self.by_code > 0)[strings.codes[strings.bounds[:-1]]])
        of_places, of_rows = codes[starts], strings.codes[strings.bounds[rows]].astype(np.int64)
        matches, length = [(starts[:0], starts[:0], starts[:0])], 1
        while len(rows) and len(starts):
            place_keys = of_places << CODE_BITS | codes[starts + length]
            row_keys = of_rows << CODE_BITS | strings.codes[strings.bounds[rows] + length]
            numbers, keys = pd.factorize(np.concatenate([place_keys, row_keys]), size_hint=2**14)
            of_places, of_rows, length = numbers[: len(starts)], numbers[len(starts) :], length + 1
            occurs = of_rows <= of_places.max()
            whole, growing = occurs & (lengths[rows] == length), occurs & (lengths[rows] > length)

            spelled = np.full(len(keys), len(strings))
            np.minimum.at(spelled, of_rows[whole], rows[whole])
            self.first_equal[rows[whole]] = spelled[of_rows[whole]]
            hits = np.flatnonzero((spelled < len(strings))[of_places])
            matches.append((spelled[of_places[hits]], starts[hits], starts[hits] + length))

            rows, of_rows = rows[growing], of_rows[growing]
            wanted = np.zeros(len(keys), bool)
            wanted[of_rows] = True
            alive = np.flatnonzero(wanted[of_places])
            starts, of_places = starts[alive], of_places[alive]
        found, starts, stops = map(np.concatenate, zip(*matches, strict=True))
        return found, starts, stops

    def least_pmi(self, rows: np.ndarray) -> np.ndarray:
        """Of each string's adjacent characters; minus infinity, or NaN, if a pair never occurs."""
        n_pairs = self.strings.lengths[rows] - 1
        places = ranges(self.strings.bounds[rows], n_pairs)
        first, second = self.strings.codes[places].astype(np.int64), self.strings.codes[places + 1]
        together = self.pairs[first << CODE_BITS | second] * float(self.pairs.counts.sum())
        with np.errstate(divide="ignore", invalid="ignore"):
            pmi = np.log(together / (self.by_code[first] * self.by_code[second]))
        return np.minimum.reduceat(pmi, bounds_of(n_pairs)[:-1])

    def terms(self) -> pd.DataFrame:
        """A row for each string that has a U, by its number."""
        sides = np.full((2, len(self.strings) + 1), math.nan)
        for side, tally in zip(sides, (self.left, self.right), strict=True):
            found, _, _, side_nats = successors(tally, CODE_BITS)
            side[found] = side_nats
        entropies = sides.min(axis=0)[self.first_equal]
        rows = np.flatnonzero(~np.isnan(entropies))
        pmi = self.least_pmi(rows)
        columns = {"pmi_min": pmi, "entropy_min": entropies[rows], "u": pmi + ENTROPY_WEIGHT * entropies[rows]}
        return pd.DataFrame(columns | {"in_script": self._in_script(rows)}, index=rows)

    def _in_script(self, rows: np.ndarray) -> np.ndarray:
        """Whether a string has a letter, and no letter outside the corpus's scripts."""
        scripts, kinds = main_scripts(self.by_code), np.zeros(N_CODES, np.int8)
        for code in np.flatnonzero(self.by_code):
            if script := script_of(chr(code)):
                kinds[code] = 1 if script in scripts else 2
        lengths = self.strings.lengths[rows]
        codes = self.strings.codes[ranges(self.strings.bounds[rows], lengths)]
        return np.maximum.reduceat(kinds[codes], bounds_of(lengths)[:-1]) == 1


def entry_terms(tokenizers: Mapping[str, Tokenizer], words: Words) -> dict[str, pd.DataFrame]:
    """For each tokenizer, the terms of its entries that have a U, by id. One pass serves all."""
    strings = [entry_strings(tokenizer) for tokenizer in tokenizers.values()]
    terms, firsts = Contexts(Characters.joined(strings), words).terms(), bounds_of(list(map(len, strings)))
    parts = [terms.loc[first : stop - 1] for first, stop in pairwise(firsts)]
    return {
        name: part.set_axis(part.index - first) for name, part, first in zip(tokenizers, parts, firsts, strict=False)
    }


def u_metrics(terms: pd.DataFrame, by_id: np.ndarray) -> dict[str, float]:
    in_all = {f"{name}_all_scripts": value for name, value in aggregations(terms, by_id).items()}
    return aggregations(terms[terms["in_script"]], by_id) | in_all


def aggregations(terms: pd.DataFrame, by_id: np.ndarray, min_scored: int = MIN_SCORED) -> dict[str, float]:
    counts = by_id[terms.index]
    coverage = {"u_scored": len(terms), "u_coverage": ratio(counts.sum(), by_id.sum())}
    if len(terms) < min_scored:
        terms, counts = terms.iloc[:0], counts[:0]
    u = terms["u"].to_numpy()
    return {
        "u_mean": terms["u"].mean(),
        "u_median": terms["u"].median(),
        "u_mean_weighted": mean(u, counts),
        "u_mean_log_weighted": mean(u, np.log1p(counts)),
        **coverage,
        "u_pmi_mean": terms["pmi_min"].mean(),
        "u_entropy_mean": terms["entropy_min"].mean(),
    }
