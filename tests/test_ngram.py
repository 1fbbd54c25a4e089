import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tokstudy import read_corpus
from tokstudy.models.ngram import ngram_bits, ngram_probabilities
from tokstudy.models.stream import Stream
from tokstudy.models.tokenizing import to_stream


def stream_of(texts, vocab_size):
    ids = np.array([token for text in texts for token in [0, *text]])
    return Stream(ids, np.ones(vocab_size, int), np.cumsum([0] + [len(text) + 1 for text in texts]))


def slow_model(texts, vocab_size, order):
    """Chen and Goodman's equations, with dictionaries. Each text but the last ends by predicting a start."""
    raw = Counter()
    for index, text in enumerate(texts):
        padded = (0, *text, 0) if index + 1 < len(texts) else (0, *text)
        raw.update(padded[end - n : end] for end in range(2, len(padded) + 1) for n in range(1, min(order, end) + 1))
    preceded = Counter(gram[1:] for gram in raw)
    following, discounts = defaultdict(dict), {}
    for gram, count in raw.items():
        keeps_count = len(gram) == order or (len(gram) > 1 and gram[0] == 0)
        following[gram[:-1]][gram[-1]] = count if keeps_count else preceded[gram]
    for n in range(order):
        having = Counter(c for context, after in following.items() if len(context) == n for c in after.values())
        discounts[n] = [0, 0.5, 1, 1.5]
        if all(having[count] for count in (1, 2, 3, 4)):
            y = having[1] / (having[1] + 2 * having[2])
            estimates = [k - (k + 1) * y * having[k + 1] / having[k] for k in (1, 2, 3)]
            discounts[n] = [0, *estimates] if min(estimates) > 0 else discounts[n]

    def probability(context, token):
        lower = probability(context[1:], token) if context else 1 / vocab_size
        if not (after := following.get(context)):
            return lower
        count, discount = after.get(token, 0), discounts[len(context)]
        freed = sum(discount[min(c, 3)] for c in after.values())
        return (count - discount[min(count, 3)] + freed * lower) / sum(after.values())

    return lambda text: (
        -sum(
            math.log2(probability((0, *text)[max(0, place + 2 - order) : place + 1], token))
            for place, token in enumerate(text)
        )
    )


token_texts = st.lists(st.lists(st.integers(1, 4), min_size=1, max_size=30), min_size=1, max_size=8)


@given(token_texts, token_texts, st.integers(1, 5))
def test_against_the_equations(train, held_out, order):
    expected = list(map(slow_model(train, 6, order), held_out))
    assert ngram_bits(stream_of(train, 6), stream_of(held_out, 6), order) == pytest.approx(expected)


def test_against_the_equations_on_real_text(ours, english, unseen):
    tokenizer = ours["bpe-words"]
    model = slow_model([ids.tolist() for ids in tokenizer.encode(english)], 700, 5)
    expected = [model(ids.tolist()) for ids in tokenizer.encode(unseen)]
    assert ngram_bits(to_stream(tokenizer, english), to_stream(tokenizer, unseen)) == pytest.approx(expected)


@given(token_texts, st.lists(st.integers(1, 5), max_size=6))
def test_probabilities_sum_to_one(train, context):
    last = [ngram_probabilities(stream_of(train, 6), stream_of([[*context, t]], 6), 5)[-1] for t in range(6)]
    assert sum(last) == pytest.approx(1)


def test_a_worked_unigram(ours):
    train, held_out = (to_stream(ours["bytes"], read_corpus([text])) for text in ("aab", "az"))
    # Counts of 2 and 1 give up 1 and 0.5, which are spread over the 257 entries.
    expected = -math.log2((2 - 1 + 1.5 / 257) / 3) - math.log2(1.5 / 257 / 3)
    assert ngram_bits(train, held_out, order=1) == pytest.approx([expected])
