"""MorphScore (Arnett and Bergen 2024; Arnett et al. 2025): do a word's pieces match its morphemes?"""

import math
from collections import Counter
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd

from tokstudy.metrics.distribution import mean, ratio
from tokstudy.metrics.words import MIN_WORDS, word_pieces
from tokstudy.text.opening import read_table
from tokstudy.text.treebanks import TreebankSource, treebank_files, word_lines
from tokstudy.tokenizers.protocol import Tokenizer

MORPHEMES_A_WORD = 2
GOLD_COLUMNS = ["word", "first", "second", "frequency"]


def read_gold(source: TreebankSource, spell: Callable[[str], str] = str) -> pd.DataFrame:
    """A row for each word that is two morphemes: `word`, `first`, `second`, and its `frequency`."""
    morphemes: dict[str, tuple[str, str]] = {}
    frequencies: Counter[str] = Counter()
    for file in treebank_files(source):
        if file.suffix.lower() == ".csv":
            items = _listed(file)
        else:
            items = [(spell(form), split_at_lemma(spell(form), spell(lemma))) for form, lemma, _ in word_lines(file)]
        if not items:
            raise ValueError(f"{file} is empty: it holds no words")
        for word, parts in items:
            if parts:
                frequencies[word] += 1
                morphemes.setdefault(word, parts)
    rows = [(word, *parts, frequencies[word]) for word, parts in morphemes.items()]
    return pd.DataFrame(rows, columns=GOLD_COLUMNS)


def split_at_lemma(form: str, lemma: str) -> tuple[str, str] | None:
    if lemma in ("", "_", form, form.lower()) or any(letter.isdigit() or letter.isspace() for letter in form):
        return None
    if form.startswith(lemma):
        return lemma, form.removeprefix(lemma)
    return (form.removesuffix(lemma), lemma) if form.endswith(lemma) else None


def _listed(file: Path) -> list[tuple[str, tuple[str, str] | None]]:
    """The first version of MorphScore lists its words ready cut."""
    table, columns = read_table(file), ["full_word", "pt1", "rest"]
    if not set(columns) <= set(table):
        raise ValueError(f"{file} needs the columns {', '.join(columns)}, but has {', '.join(table)}")
    rows = table[columns].to_numpy()
    return [(word, (first, rest) if first and rest and first + rest == word else None) for word, first, rest in rows]


def morph_metrics(tokenizer: Tokenizer, gold: pd.DataFrame) -> dict[str, float]:
    rows = []
    for first, pieces in zip(gold["first"], word_pieces(tokenizer, gold["word"].tolist()), strict=True):
        if pieces:
            cuts, boundary = list(accumulate(map(len, pieces)))[:-1], len(first.encode())
            rows.append((len(pieces), (cuts[:1] == [boundary]) + (cuts[-1:] == [boundary]), boundary in cuts))
    n_pieces, n_matched, is_found = np.array(rows if len(rows) >= MIN_WORDS else [], float).reshape(-1, 3).T
    split = n_pieces > 1
    return {
        **piece_scores(n_pieces, n_matched),
        "morphscore_recall": mean(is_found[split]),
        "morphscore_precision": mean(is_found[split] / (n_pieces[split] - 1)),
        "morph_unsplit_share": mean(~split),
        "morph_items": len(rows) if len(gold) else math.nan,
        "morph_skipped": len(gold) - len(rows) if len(gold) else math.nan,
    }


def piece_scores(n_pieces: np.ndarray, n_matched: np.ndarray) -> dict[str, float]:
    """From each word's pieces, and those of them that are a morpheme."""
    recall = mean(n_matched / MORPHEMES_A_WORD)
    scores: dict[str, float] = {}
    for kind, precision in (("macro", mean(n_matched / n_pieces)), ("micro", ratio(n_matched.sum(), n_pieces.sum()))):
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        scores |= {f"{kind}_precision": precision, f"{kind}_recall": recall, f"{kind}_f1": f1}
    return scores
