"""A model's answers to a task, by rules that do not depend on where its tokenizer cuts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from tokstudy.core.arrays import bounds_of, ranges
from tokstudy.models.causal import CausalModel
from tokstudy.models.scoring import mean_states, scoring_windows, token_nats
from tokstudy.models.tokenizing import is_kept, stream_of
from tokstudy.tasks.task import Task, credit
from tokstudy.tokenizers.encoding import encode_corpus
from tokstudy.tokenizers.protocol import Tokens

PROBE_PENALTY = 0.3
"""Ridge's penalty for each fitted item, on standardised states."""


def log_likelihoods(model: CausalModel, requests: Sequence[tuple[str, str]], greedy: bool = False) -> pd.DataFrame:
    """For each context and continuation: `log_likelihood`, `is_kept` by the tokenizer and, if asked, `is_greedy`.

    The likelihood is that of the joined text over that of the context, each as the tokenizer cuts it. Where a
    token spans the context's end, choices are thus compared as whole strings; elsewhere this is the usual sum over
    the continuation's tokens. A greedy guess at a spanning token is made among the entries that fit the context.
    """
    numbers, distinct = pd.factorize(pd.Series(requests, dtype=object))
    contexts = [_readable(model, context) for context, _ in distinct]
    joined = [context + continuation for context, (_, continuation) in zip(contexts, distinct, strict=True)]
    # White space belongs to what follows it, as it does in most tokens.
    context_numbers, bare = pd.factorize(pd.Series([context.rstrip() for context in contexts], dtype=object))
    tokens, n = encode_corpus(model.tokenizer, [*joined, *bare]), len(joined)
    n_shared = _shared_start(tokens, np.arange(n), n + context_numbers)
    spanned = np.flatnonzero(n_shared < np.diff(tokens.bounds)[n + context_numbers])

    texts = np.append(np.arange(n), n + context_numbers[spanned])
    stream = stream_of(model.tokenizer, tokens.joined(texts, np.arange(len(texts) + 1)), model.start_id)
    n_given, starts = np.append(n_shared, n_shared[spanned]), stream.text_bounds[:-1]
    n_unread = 0 if model.always_starts else n_given.clip(max=1)
    windows = scoring_windows(stream, model.context, model.context_unit, n_given, n_unread)
    known_bytes = None
    if greedy:
        context_bytes = np.add.reduceat(np.append(stream.entry_bytes[tokens.ids], 0), tokens.bounds[:-1])
        context_bytes[np.diff(tokens.bounds) == 0] = 0
        context_ends = stream.byte_ends[starts] + context_bytes[np.append(n + context_numbers, texts[n:])]
        token_starts = stream.byte_ends - stream.entry_bytes[stream.ids]
        known_bytes = (np.repeat(context_ends, np.diff(stream.text_bounds)) - token_starts).clip(0)
    nats, n_missed = (np.add.reduceat(values, starts) for values in token_nats(model, stream, windows, known_bytes))
    nats[spanned] -= nats[n:]

    kept = is_kept(model.tokenizer, joined, Tokens(tokens.ids, tokens.bounds[: n + 1]))
    columns = {"log_likelihood": -nats[:n], "is_kept": kept} | ({"is_greedy": n_missed[:n] == 0} if greedy else {})
    return pd.DataFrame(columns).take(numbers).reset_index(drop=True)


def answer(model: CausalModel, task: Task) -> pd.DataFrame:
    """A row for each scored item: its `credit` from 0 to 1, and by what `margin` the right answer leads.

    An item that the tokenizer does not keep exactly earns what a guess would, so that losing text gains nothing.
    """
    requests, answers = (
        [request for item in task.items for request in item.requests],
        [item.answer for item in task.scored],
    )
    if task.kind == "probe":
        values, kept = _probed(model, task), np.ones(len(answers), bool)
    else:
        scored = log_likelihoods(model, requests, greedy=task.kind == "completion")
        bounds = bounds_of([len(item.requests) for item in task.items])
        values = [part.tolist() for part in np.split(scored["log_likelihood"].to_numpy(), bounds[1:-1])]
        kept = np.logical_and.reduceat(scored["is_kept"].to_numpy(), bounds[:-1])
    if task.kind == "completion":
        credits = (scored["is_greedy"] & kept).astype(float).tolist()
    else:
        credits = [
            credit(row, right) if whole else 1 / len(row)
            for row, right, whole in zip(values, answers, kept, strict=True)
        ]
    margins = [
        row[right] - max(row[:right] + row[right + 1 :], default=0) for row, right in zip(values, answers, strict=True)
    ]
    described = {"item": [item.number for item in task.scored], "cluster": [item.cluster for item in task.scored]}
    return pd.DataFrame(described | {"credit": credits, "margin": margins})


def _probed(model: CausalModel, task: Task) -> list[list[float]]:
    """Each scored item's value for each class, by ridge regression from the model's states."""
    tokens = encode_corpus(model.tokenizer, ["".join(item.requests[0]) for item in task.items])
    states = mean_states(model, stream_of(model.tokenizer, tokens, model.start_id))
    fit, answers = (
        np.array([item.is_for_fitting for item in task.items]),
        np.array([item.answer for item in task.items]),
    )
    states = (states - states[fit].mean(axis=0)) / states[fit].std(axis=0).clip(1e-9)
    classes = np.eye(answers.max() + 1)[answers[fit]]
    penalty = PROBE_PENALTY * fit.sum() * np.eye(states.shape[1])
    weights = np.linalg.solve(states[fit].T @ states[fit] + penalty, states[fit].T @ classes)
    return (states[~fit] @ weights + classes.mean(axis=0)).tolist()


def _readable(model: CausalModel, context: str) -> str:
    """Text far beyond a window of bytes would be encoded and never read."""
    if model.context_unit != "bytes":
        return context
    return context.encode()[-3 * model.context // 2 :].decode(errors="ignore")


def _shared_start(tokens: Tokens, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """For each pair of texts, how many tokens they have in common from the start."""
    lengths = np.minimum(np.diff(tokens.bounds)[first], np.diff(tokens.bounds)[second])
    differs = tokens.ids[ranges(tokens.bounds[first], lengths)] != tokens.ids[ranges(tokens.bounds[second], lengths)]
    places, bounds = np.append(np.flatnonzero(differs), len(differs)), bounds_of(lengths)
    return np.minimum(places[np.searchsorted(places, bounds[:-1])] - bounds[:-1], lengths)
