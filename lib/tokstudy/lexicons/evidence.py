"""The default lexicon: a morpheme is a candidate that builds others, and is not itself built of others."""

import numpy as np
import pandas as pd

from tokstudy.lexicons.candidates import Candidates
from tokstudy.lexicons.cuts import Cuts
from tokstudy.text.characters import CODE_BITS, END, Characters

# A logistic regression on the design half of the Hungarian gold; notebook 02 fits it again.
INTERCEPT = 1.67
WEIGHTS = {
    "split_confidence": -1.77,
    "suffix_uses": -0.098,
    "begins": 0.58,
    "ends": 0.47,
    "takes_suffix": 1.11,
    "takes_prefix": 0.63,
    "surprise": -0.073,
    "root_like": 2.11,
}
THRESHOLD = 0.24
SPLIT_CONFIDENCE = 0.3
MIN_MODIFIER = 4
_USUAL_SHARE, _USUAL_WEIGHT = 0.3, 10  # what a rare trigram is taken to say


def evidence(candidates: Candidates, cuts: Cuts) -> pd.DataFrame:
    """What the list says of each candidate. Counts are given as log(1 + count)."""
    left, right, best = cuts.left, cuts.right, cuts.best(cuts.confidence)
    confidence = cuts.greatest(cuts.confidence)

    def count(words: np.ndarray) -> np.ndarray:
        return np.log1p(np.bincount(words + 1, minlength=cuts.n_words + 1)[1:])

    surprise, root_like = _letter_evidence(candidates.characters, confidence < SPLIT_CONFIDENCE)
    return pd.DataFrame(
        {
            "split_confidence": confidence,
            "suffix_uses": np.log1p(cuts.greatest(right.stems_taken(left) * left.is_stem)),
            "begins": count(left.words[best[best >= 0]]),
            "ends": count(right.words[(left.words >= 0) & (left.lengths >= MIN_MODIFIER)]),
            "takes_suffix": cuts.greatest(cuts.as_suffix, left.words),
            "takes_prefix": cuts.greatest(cuts.as_prefix, right.words),
            "surprise": surprise,
            "root_like": root_like,
        }
    )


def _letter_evidence(words: Characters, is_unsplit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A word's nats under the list's letter trigrams, and the mean log share of unsplit words among their users."""
    keys = np.roll(words.codes, 2).astype(np.int64)
    keys[words.bounds[:-1]] = END
    for following in (np.roll(words.codes, 1), words.codes):
        keys <<= CODE_BITS
        keys |= following
    trigrams, distinct = pd.factorize(keys, size_hint=2**16)
    del keys
    own, uses, contexts = words.each(is_unsplit), np.bincount(trigrams), pd.factorize(distinct >> CODE_BITS)[0]
    nats = np.log(np.bincount(contexts, uses)[contexts] / uses)
    # A word's own use does not count, so there is a value for split words and one for unsplit ones.
    others = (np.bincount(trigrams[own], minlength=len(uses))[:, None] - [0, 1]).clip(min=0)
    shares = np.log((others + _USUAL_SHARE * _USUAL_WEIGHT) / (uses[:, None] - 1 + _USUAL_WEIGHT))
    surprise = np.add.reduceat(nats[trigrams], words.bounds[:-1])
    return surprise, np.add.reduceat(shares[trigrams, own.view(np.int8)], words.bounds[:-1]) / (words.lengths + 1)


def weighed(candidates: Candidates, explain: bool) -> pd.DataFrame:
    """A row for each candidate."""
    cuts = Cuts(candidates)
    found = evidence(candidates, cuts)
    terms = found[list(WEIGHTS)] * pd.Series(WEIGHTS)
    scores = 1 / (1 + np.exp(-INTERCEPT - terms.sum(axis=1)))
    table = pd.DataFrame({"candidate": candidates.words, "score": scores, "kept": scores >= THRESHOLD})
    if explain:
        best = np.where(found["split_confidence"] >= SPLIT_CONFIDENCE, cuts.best(cuts.confidence), -1)
        places = np.append(cuts.left.lengths, 0)[best].tolist()
        table["split"] = [
            f"{word[:at]}+{word[at:]}" if at else "" for word, at in zip(candidates.words, places, strict=True)
        ]
        unusual = terms - terms.median()
        table["reason"] = np.where(
            table["kept"], unusual.idxmax(axis=1).map(_FOR), unusual.idxmin(axis=1).map(_AGAINST)
        )
        table = table.join(found)
    table.attrs["threshold"] = THRESHOLD
    return table


_FOR = {
    "split_confidence": "it has no convincing split",
    "suffix_uses": "it is no stem with a common suffix",
    "begins": "other candidates are built on it",
    "ends": "it ends other candidates",
    "takes_suffix": "it takes a reliable suffix",
    "takes_prefix": "it takes a reliable prefix",
    "surprise": "it is short and ordinarily spelled",
    "root_like": "its letters are those of unsplit words",
}
_AGAINST = {
    "split_confidence": "it splits convincingly",
    "suffix_uses": "it is a stem with a common suffix",
    **dict.fromkeys(("begins", "ends", "takes_suffix", "takes_prefix"), "it builds too little"),
    "surprise": "it is long or oddly spelled",
    "root_like": "its letters are those of composite words",
}
