"""How a tokenizer cuts the numbers and the mathematical operators of a corpus (Singh and Strouse 2024)."""

import re
from collections import Counter
from collections.abc import Iterator

import pandas as pd

from tokstudy.metrics.boundaries import Boundaries
from tokstudy.metrics.counting import CorpusCounts
from tokstudy.metrics.distribution import entropy, mean, pearson, ratio, slope, spearman
from tokstudy.tokenizers.protocol import Tokenizer

_NUMBER = re.compile(r"\d+")
# A hyphen or slash that touches a letter is spelling, and a longer run of signs is a rule or a heading.
_SIGN, _LETTER = r"[-+*/%^=<>±×÷−≠≤≥]", r"[^\W\d_]"
_OPERATOR = re.compile(
    rf"(?<!{_SIGN})(?:\*\*|//|<<|>>|[-+*/%<>=!]=|[+*%^=<>±×÷−≠≤≥]|(?<!{_LETTER})[-/](?!{_LETTER}))(?![+*/%^=<>]|--|(?<=-)-)"
)


def digit_metrics(tokenizer: Tokenizer, corpus: CorpusCounts) -> dict[str, float]:
    patterns: Counter[tuple[int, tuple[float, ...]]] = Counter()
    for number, start, end, boundaries, count in _matches(_NUMBER, tokenizer, corpus):
        digits_a_byte = len(number) / (end - start)
        patterns[len(number), tuple(round(cut * digits_a_byte, 6) for cut in boundaries.cuts_inside(start, end))] += (
            count
        )
    rows = [(length, count, len(cuts) + 1, _three_digit_f1(length, cuts)) for (length, cuts), count in patterns.items()]
    table = pd.DataFrame(rows, columns=["length", "count", "tokens", "f1"], dtype=float)
    by_length, n_numbers = table.groupby("length")["count"], table["count"].sum()
    tokens = (table["tokens"] * table["count"]).groupby(table["length"]).sum() / by_length.sum()
    lengths = tokens.index.to_numpy(float)
    per_digit = tokens / lengths
    return {
        "n_numbers": n_numbers,
        "three_digit_boundary_f1": mean(table["f1"], table["count"]),
        "digit_split_entropy": ratio(sum(c.sum() * entropy(c.to_numpy()) for _, c in by_length), n_numbers),
        "magnitude_spearman": spearman(lengths, per_digit.to_numpy()),
        "magnitude_variation": ratio(per_digit.std(), per_digit.mean()),
        "magnitude_slope": slope(lengths, tokens.to_numpy()),
        "magnitude_r2": pearson(lengths, tokens.to_numpy()) ** 2,
    }


def _three_digit_f1(length: int, cuts: tuple[float, ...]) -> float:
    ideal = set(range(length - 3, 0, -3))
    return 2 * len(ideal.intersection(cuts)) / (len(ideal) + len(cuts)) if ideal or cuts else 1.0


def operator_metrics(tokenizer: Tokenizer, corpus: CorpusCounts) -> dict[str, float]:
    n_operators = n_isolated = n_compound = n_whole = 0
    for operator, start, end, boundaries, count in _matches(_OPERATOR, tokenizer, corpus):
        n_operators += count
        n_isolated += count * boundaries.isolates(start, end)
        if len(operator) > 1:
            n_compound += count
            n_whole += count * (not boundaries.cuts_inside(start, end))
    return {
        "n_operators": n_operators,
        "operator_isolation": ratio(n_isolated, n_operators),
        "compound_operator_preservation": ratio(n_whole, n_compound),
    }


def _matches(
    pattern: re.Pattern[str], tokenizer: Tokenizer, corpus: CorpusCounts
) -> Iterator[tuple[str, int, int, Boundaries, int]]:
    """Each match in its context: its text, its span in bytes, the cuts around it, and how often it occurs."""
    for part in corpus.parts():
        for units, counts in part.units_for(tokenizer).batches():
            for unit, count in zip(units, counts.tolist(), strict=True):
                if pattern.search(unit):
                    boundaries, read, start = Boundaries(tokenizer, unit), 0, 0
                    for match in pattern.finditer(unit):
                        read, start = match.start(), start + len(unit[read : match.start()].encode())
                        yield match[0], start, start + len(match[0].encode()), boundaries, count
