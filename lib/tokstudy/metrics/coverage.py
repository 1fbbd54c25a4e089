"""A vocabulary against a lexicon of morphemes, as SampoNLP scores it, and where its curve over sizes bends."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from tokstudy.lexicons.trie import build_trie, count_support
from tokstudy.metrics.words import word_pieces
from tokstudy.text.characters import Characters
from tokstudy.tokenizers.loading import load_named
from tokstudy.tokenizers.protocol import Tokenizer


def score_lexicon(
    tokenizers: Mapping[str, Any], lexicon: pd.DataFrame | Iterable[str], words: Iterable[str]
) -> pd.DataFrame:
    """LMC, OSR and IPS of each tokenizer. `lexicon` is a table from `build_lexicon`, or the morphemes themselves."""
    if isinstance(lexicon, str) or isinstance(words, str):
        raise TypeError("lexicon and words are lists of strings, not one string")
    morphemes = sorted(
        set(lexicon.loc[lexicon["kept"], "candidate"] if isinstance(lexicon, pd.DataFrame) else lexicon) - {""}
    )
    words = sorted(set(words))
    if not morphemes or not words:
        raise ValueError("the lexicon or the list of words is empty")
    is_supported, rows = supported(morphemes, words), {}
    for name, tokenizer in load_named(tokenizers).items():
        forms, _ = forms_in_use(tokenizer, words)
        rows[name] = lexicon_scores(*membership(morphemes, forms), is_supported, np.ones(len(morphemes)))
    return pd.DataFrame(rows).T.rename_axis("tokenizer").assign(morphemes=len(morphemes), supported=is_supported.sum())


def forms_in_use(tokenizer: Tokenizer, words: Sequence[str]) -> tuple[pd.Series, np.ndarray]:
    """For each entry's form, without its space, whether some word is cut into it; and each word's tokens."""
    tokens = tokenizer.encode([" " + word for word in words])
    is_used, forms = np.bincount(tokens.ids, minlength=tokenizer.vocab_size).tolist(), dict[str, bool]()
    for surface, used in zip(tokenizer.surfaces, is_used, strict=True):
        form = (surface[1:] if surface.startswith(b" ") else surface.removesuffix(b" ")).decode(errors="replace")
        if form and "\ufffd" not in form:
            forms[form] = forms.get(form, False) or used > 0
    return pd.Series(forms, dtype=bool), np.diff(tokens.bounds)


def membership(morphemes: Sequence[str], forms: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Whether each morpheme is an entry, and whether it is one that is used."""
    places = forms.index.get_indexer(morphemes)
    return places >= 0, np.append(forms.to_numpy(), False)[places]


def supported(sorted_morphemes: Sequence[str], words: Sequence[str]) -> np.ndarray:
    """Whether each morpheme is a substring of some word."""
    held = Characters.of(words)
    return count_support(build_trie(Characters.of(sorted_morphemes)), held.codes, held.bounds)[0] > 0


def lexicon_scores(
    is_entry: np.ndarray, is_used: np.ndarray, is_supported: np.ndarray, weights: np.ndarray
) -> dict[str, Any]:
    """From a value for each morpheme. Rows of sizes, or of a bootstrap's weights, give arrays of scores."""
    lmc = weights @ is_entry.T / weights.sum(axis=-1, keepdims=is_entry.ndim > 1)
    with np.errstate(invalid="ignore"):
        osr = weights @ (is_supported & ~is_used).T / (weights * is_supported).sum(axis=-1, keepdims=is_entry.ndim > 1)
    return {"lmc": lmc, "osr": osr, "ips": integrated_score(lmc, osr)}


def integrated_score(lmc: Any, osr: Any) -> Any:
    """1 at full coverage with no over-splitting, and 0 at the opposite corner."""
    return 1 - np.hypot(1 - lmc, osr) / np.sqrt(2)


def elbow(sizes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The size furthest above the diagonal, with both axes scaled to [0, 1]; the smallest on ties."""
    spans = np.ptp(scores, axis=-1, keepdims=True)
    heights = (scores - scores.min(axis=-1, keepdims=True)) / np.where(spans, spans, 1)
    return sizes[(heights - (sizes - sizes[0]) / (np.ptp(sizes) or 1)).argmax(axis=-1)]


def nine_tenths(sizes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The smallest size with nine tenths of the best score."""
    return sizes[(scores >= 0.9 * scores.max(axis=-1, keepdims=True)).argmax(axis=-1)]


def boundary_counts(tokenizer: Tokenizer, gold: Collection[Sequence[str]]) -> pd.DataFrame:
    """For each word, given as its morphs: the cuts `made`, the `gold` ones, and those that are `both`."""
    rows = []
    for morphs, pieces in zip(gold, word_pieces(tokenizer, list(map("".join, gold))), strict=True):
        made, wanted = set(accumulate(map(len, pieces[:-1]))), set(accumulate(len(m.encode()) for m in morphs[:-1]))
        rows.append((len(made), len(wanted), len(made & wanted)))
    return pd.DataFrame(rows, columns=["made", "gold", "both"])
