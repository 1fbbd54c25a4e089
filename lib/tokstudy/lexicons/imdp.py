"""Iterative Morphological Decomposition (Chelombitko, Chelombitko and Komissarov, arXiv 2601.04469)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from tokstudy.lexicons.candidates import Candidates, one_letter_morphemes
from tokstudy.lexicons.trie import best_splits, count_support

MIN_SUPPORT = 3
MAX_ROUNDS = 100
TOLERANCE = 1e-7
N_BINS = 256
_THRESHOLD_WITHOUT_CLASSES = 0.1


def support(candidates: Candidates, published: bool) -> np.ndarray:
    """How many other candidates hold each one. The authors' code counts occurrences, and in itself too."""
    occurrences, holders = count_support(candidates.trie, candidates.characters.codes, candidates.characters.bounds)
    return occurrences if published else holders - 1


def rounds(pool: Candidates, language: str) -> Iterator[np.ndarray]:
    """The scores at the start and after each round. A word is marked down if its pieces outscore it."""
    yield (scores := (first := 1 / pool.characters.lengths))
    for _ in range(MAX_ROUNDS):
        best, _ = _splits(pool, scores, language)
        before, scores = scores, np.where(best > scores, first / (1 + best.clip(min=0)), scores)
        yield scores
        if np.abs(scores - before).max(initial=0) < TOLERANCE:
            return


def _splits(pool: Candidates, scores: np.ndarray, language: str) -> tuple[np.ndarray, np.ndarray]:
    words = pool.characters
    barred = (words.lengths == 1) & ~np.isin(
        words.codes[words.bounds[:-1]], list(map(ord, one_letter_morphemes(language)))
    )
    return best_splits(pool.trie, words.codes, words.bounds, np.where(barred, -1.0, scores), pool.is_affix)


def otsu_threshold(scores: np.ndarray, published: bool) -> float:
    """The cut with the most variance between its two classes. The authors' code cuts one bin too low."""
    if not len(scores) or np.isclose(scores.min(), scores.max()):
        return _THRESHOLD_WITHOUT_CLASSES
    counts, edges = np.histogram(scores, N_BINS)
    shares, bins = counts / counts.sum(), np.arange(N_BINS)
    low, low_moment = shares.cumsum()[:-1], (bins * shares).cumsum()[:-1]
    between = low * (1 - low) * (low_moment / low - ((bins * shares).sum() - low_moment) / (1 - low)) ** 2
    return float(edges[between.argmax() + (not published)])


def imdp(candidates: Candidates, language: str, published: bool, explain: bool) -> pd.DataFrame:
    """A row for each member of the pool; with `explain`, for each candidate."""
    supports = support(candidates, published)
    pool = candidates.select(supports >= MIN_SUPPORT)
    *_, scores = rounds(pool, language)
    threshold = otsu_threshold(scores, published)
    table = pd.DataFrame({"candidate": pd.Series(pool.words, dtype=str), "score": scores, "kept": scores >= threshold})
    stray = (
        (pool.characters.lengths == 1)
        & ~table["candidate"].isin(list(one_letter_morphemes(language)))
        & (not published)
    )
    table["kept"] &= ~stray
    if explain:
        table["split"] = pd.Series(_spelled(pool, *_splits(pool, scores, language)), dtype=str)
        causes = np.where(table["split"] == "", "no split, so it scores 1/length", "marked down for its split")
        table["reason"] = (
            causes + np.where(table["kept"], "; at or above ", "; below ") + f"the threshold {threshold:.4f}"
        )
        table.loc[stray, "reason"] = "a letter that is not among the language's one-letter morphemes"
        table = (
            pd.DataFrame({"candidate": candidates.words, "support": supports})
            .astype({"candidate": str})
            .merge(table, how="left")
        )
        table = table.fillna({"kept": False, "split": "", "reason": f"its support is under {MIN_SUPPORT}"})
    table.attrs["threshold"] = threshold
    return table.astype({"kept": bool})


def _spelled(pool: Candidates, best: np.ndarray, starts: np.ndarray) -> Iterator[str]:
    for word, first, has_split in zip(pool.words, pool.characters.bounds.tolist(), best >= 0, strict=False):
        pieces, stop = [], len(word) if has_split else 0
        while stop:
            start = starts[first + stop] - first
            pieces.append(word[start:stop])
            stop = start
        yield "+".join(reversed(pieces))
