"""An interpolated, modified Kneser-Ney n-gram (Chen and Goodman 1998), computed with arrays."""

import numpy as np
import pandas as pd

from tokstudy.models.stream import Stream

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


def ngram_bits(train: Stream, held_out: Stream, order: int = 5) -> np.ndarray:
    """The bits of each held-out text. As for the neural models, its start token is context and not scored."""
    probabilities = ngram_probabilities(train, held_out, order)
    return held_out.sum_by_text(-np.log2(np.delete(probabilities, held_out.text_bounds[:-1])))


def ngram_probabilities(train: Stream, held_out: Stream, order: int) -> np.ndarray:
    """The probability of each held-out token. A context reaches back no further than its text's start.

    Unigrams are interpolated with the uniform distribution, so every entry has some probability.
    """
    ids = np.concatenate([train.ids, held_out.ids])
    places = np.arange(len(ids))
    latest_start = np.maximum.accumulate(np.where(ids == train.start_id, places, 0))
    n_context_tokens = places - np.concatenate([[0], latest_start[:-1]])
    is_training = (places > 0) & (places < len(train.ids))

    # grams[n][i] numbers the n-gram that ends at place i; where that would cross a start it is never read.
    grams = [np.zeros(len(ids), np.int64)]
    for _ in range(order):
        grams.append(pd.factorize(np.roll(grams[-1], 1) * train.vocab_size + ids)[0])

    probabilities = np.full(len(held_out.ids), 1 / train.vocab_size)
    for n in range(1, order + 1):
        gram, context = grams[n], np.roll(grams[n - 1], 1)
        # Below the top order an n-gram counts once for each token seen before it, unless it starts a text.
        counted = is_training & (n_context_tokens >= n - 1)
        if n < order:
            extended = np.flatnonzero(counted & (n_context_tokens >= n))
            counted[extended[pd.Index(grams[n + 1][extended]).duplicated()]] = False
        counts = np.bincount(gram[counted], minlength=gram.max() + 1)
        discounts = _discounts(counts)[counts.clip(max=3)]
        context_of = np.zeros(len(counts), np.int64)
        context_of[gram] = context
        totals, freed = (np.bincount(context_of, weights, context.max() + 1) for weights in (counts, discounts))

        gram, context = gram[len(train.ids) :], context[len(train.ids) :]
        seen = (n_context_tokens[len(train.ids) :] >= n - 1) & (totals[context] > 0)
        gram, context = gram[seen], context[seen]
        probabilities[seen] = (counts[gram] - discounts[gram] + freed[context] * probabilities[seen]) / totals[context]
    return probabilities


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2 and more. Where too few n-grams give no estimate, KenLM's fallback values."""
    n_with_count = np.bincount(counts.clip(max=5), minlength=6)[1:5]
    if n_with_count.all():
        levels = np.arange(1, 4)
        ratio = n_with_count[0] / (n_with_count[0] + 2 * n_with_count[1])
        estimates = levels - (levels + 1) * ratio * n_with_count[1:] / n_with_count[:-1]
        if (estimates > 0).all():
            return np.array([0, *estimates])
    return np.array([0, *FALLBACK_DISCOUNTS])
