"""A Unigram model whose entries and scores favour the morphs of a lexicon. It needs no code of ours to encode."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from itertools import combinations

import numpy as np
import pyarrow as pa

from tokstudy.lexicons.segmenting import segment
from tokstudy.tokenizers.alphabet import byte_level_entry
from tokstudy.tokenizers.encoding import encode_distinct
from tokstudy.tokenizers.pretokens import Pretokens
from tokstudy.tokenizers.protocol import Tokenizer

# Chosen on the Hungarian gold words whose stem is in the design half, for at most 5% more tokens than BPE.
COUNT_POWER = 0.7
RUNNING_TEXT_WEIGHT = 0.02
_PRUNING = (1.8, 1.35, 1.12, 1)
_TOKEN_COST = 5


class MorphCounts:
    """What all sizes share: a text's pre-tokens, cut into morphs."""

    def __init__(self, pretokens: Pretokens, lexicon: Iterable[str]) -> None:
        self.pretokens = pretokens
        self.in_text: Counter[str] = Counter()
        self.in_distinct_words: Counter[str] = Counter()
        runs: Counter[str] = Counter()
        for morphs, count in zip(segment(pretokens.texts, lexicon), pretokens.counts.tolist(), strict=True):
            self.in_distinct_words.update(morphs)
            for morph in morphs:
                self.in_text[morph] += count
            for start, stop in combinations(range(len(morphs) + 1), 2):
                runs["".join(morphs[start:stop])] += count
        self.runs = [run for run, count in runs.most_common() if count > 1]

    def scores(
        self, merged: list[str], size: int, unigram: Callable[[Mapping[str, float]], Tokenizer]
    ) -> dict[str, float]:
        """Log probabilities for `size` entries, given BPE's entries within morphs and a way to build a Unigram.

        The candidates are those entries and the commonest runs of whole morphs, and the least used are dropped.
        The scores are then those of cutting each morph alone, so that a rare word is cut where its morphs meet.
        """

        def uses(scores: Mapping[str, float], texts: pa.Array, weights: np.ndarray) -> np.ndarray:
            tokens = encode_distinct(unigram(scores), texts)
            return np.bincount(tokens.ids, np.repeat(weights, np.diff(tokens.bounds)), len(scores) + 1)[1:]

        candidates = dict.fromkeys([*merged, *(byte_level_entry(run.encode()) for run in self.runs[: 2 * size])])
        scores = {entry: -10 - rank / len(candidates) for rank, entry in enumerate(candidates)}
        for factor in _PRUNING:
            entries = np.array(list(scores), object)
            counts = uses(scores, self.pretokens.table["text"].combine_chunks(), self.pretokens.counts**COUNT_POWER)
            is_byte = np.array([len(entry) == 1 for entry in entries])
            kept = np.lexsort((-counts, ~is_byte))[: int(factor * size)]
            shares = (counts[kept] + 0.5) / counts.sum()
            scores = dict(zip(entries[kept], (np.log(shares) - _TOKEN_COST).round(6).tolist(), strict=True))
        morphs = self.in_distinct_words
        counts = uses(scores, pa.array(list(morphs), pa.large_string()), np.array(list(morphs.values())))
        mixed = (1 - RUNNING_TEXT_WEIGHT) * counts / counts.sum() + RUNNING_TEXT_WEIGHT * shares / shares.sum()
        return dict(zip(scores, np.log(mixed).round(6).tolist(), strict=True))
