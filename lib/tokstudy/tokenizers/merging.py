"""Learning BPE's merges from counted sequences. Ties go to the lowest ids, as in `tokenizers`."""

import heapq

import numpy as np
from numba import njit

MAX_SYMBOLS = 2**31 // 3


def learn_merges(
    symbols: np.ndarray, bounds: np.ndarray, counts: np.ndarray, first_id: int, n_merges: int, min_frequency: int = 1
) -> list[tuple[int, int]]:
    """The pairs to join, in order; merge i makes the id `first_id + i`.

    Sequence i is `symbols[bounds[i]:bounds[i + 1]]` and occurs `counts[i]` times.
    """
    if len(symbols) > MAX_SYMBOLS:
        raise ValueError(f"{len(symbols):,} bytes of distinct pre-tokens are over the limit of {MAX_SYMBOLS:,}")
    # A row for each place: its pair with the next symbol, the next and the previous place, and its sequence.
    places = np.empty((len(symbols), 4), np.int32)
    arguments = symbols.astype(np.int32), bounds.astype(np.int64), counts.astype(np.int64)
    return [(left, right) for left, right in _merge(places, *arguments, first_id, n_merges, min_frequency).tolist()]


def shuffled_merges(merges: list[tuple[int, int]], first_id: int, n_kept: int, spread: float) -> list[tuple[int, int]]:
    """Some of the merges in a new order, by their ranks times log-normal noise. A merge still follows its parts."""
    noise = np.random.default_rng(0).lognormal(0, spread, len(merges))
    turns = [0.0] * first_id
    for rank, (left, right) in enumerate(merges):
        turns.append(max((rank + 1) * noise[rank], turns[left], turns[right]))
    order = np.argsort(turns, kind="stable")
    new_ids = np.argsort(order).tolist()
    kept = (merges[index - first_id] for index in order[first_id : first_id + n_kept])
    return [(new_ids[left], new_ids[right]) for left, right in kept]


_PAIR, _NEXT, _PREVIOUS, _SEQUENCE = range(4)
_LEFT, _RIGHT, _COUNT, _FIRST, _LAST = range(5)
_PLACE, _LINK = range(2)


@njit(cache=True, nogil=True)
def _enter(
    place: int, pair: int, weight: int, node: int, places: np.ndarray, pairs: np.ndarray, nodes: np.ndarray
) -> None:
    """Count a pair at a place, and add the place to the end of the pair's list."""
    places[place, _PAIR] = pair
    pairs[pair, _COUNT] += weight
    nodes[node, _PLACE], nodes[node, _LINK] = place, -1
    if pairs[pair, _FIRST] < 0:
        pairs[pair, _FIRST] = node
    else:
        nodes[pairs[pair, _LAST], _LINK] = node
    pairs[pair, _LAST] = node


@njit(cache=True, nogil=True)
def _start(pairs: np.ndarray, pair: int, left: int, right: int) -> None:
    pairs[pair, _LEFT], pairs[pair, _RIGHT], pairs[pair, _COUNT], pairs[pair, _FIRST] = left, right, 0, -1


@njit(cache=True, nogil=True)
def _merge(
    places: np.ndarray,
    symbols: np.ndarray,
    bounds: np.ndarray,
    counts: np.ndarray,
    first_id: int,
    n_merges: int,
    min_frequency: int,
) -> np.ndarray:
    # Each join adds at most two nodes and two pairs. Pages that are never written take no memory.
    pairs, nodes = np.empty((3 * len(symbols), 5), np.int64), np.empty((3 * len(symbols), 2), np.int32)
    n_pairs = n_nodes = 0
    numbers = {np.int64(-1): -1}
    for sequence in range(len(counts)):
        start, last = bounds[sequence], bounds[sequence + 1] - 1
        for place in range(start, last + 1):
            places[place, _PAIR], places[place, _SEQUENCE] = -1, sequence
            places[place, _NEXT] = place + 1 if place < last else -1
            places[place, _PREVIOUS] = place - 1 if place > start else -1
            if place < last:
                pair = numbers.setdefault(np.int64(symbols[place]) * first_id + symbols[place + 1], n_pairs)
                if pair == n_pairs:
                    _start(pairs, pair, symbols[place], symbols[place + 1])
                    n_pairs += 1
                _enter(place, pair, counts[sequence], n_nodes, places, pairs, nodes)
                n_nodes += 1

    # A pair is only ever made in one round, so its count can only fall, and is corrected when it comes up.
    queue = [(-pairs[p, _COUNT], pairs[p, _LEFT] << 32 | pairs[p, _RIGHT], p) for p in range(n_pairs)]
    heapq.heapify(queue)
    merges, n_made = np.empty((n_merges, 2), np.int64), 0
    pair_before, pair_after = np.full(first_id + n_merges, -1), np.full(first_id + n_merges, -1)
    while queue and n_made < n_merges:
        negated, order, best = heapq.heappop(queue)
        if -negated != pairs[best, _COUNT]:
            if pairs[best, _COUNT] >= min_frequency:
                heapq.heappush(queue, (-pairs[best, _COUNT], order, best))
            continue
        if -negated < min_frequency:
            break
        made, first_new, node = first_id + n_made, n_pairs, pairs[best, _FIRST]
        merges[n_made, 0], merges[n_made, 1] = pairs[best, _LEFT], pairs[best, _RIGHT]
        n_made += 1
        while node >= 0:
            place, node = nodes[node, _PLACE], nodes[node, _LINK]
            if places[place, _PAIR] != best:
                continue
            weight, absorbed = counts[places[place, _SEQUENCE]], places[place, _NEXT]
            before, after = places[place, _PREVIOUS], places[absorbed, _NEXT]
            places[place, _PAIR], places[place, _NEXT] = -1, after
            if before >= 0:
                pairs[places[before, _PAIR], _COUNT] -= weight
                left = pairs[places[before, _PAIR], _LEFT]
                if pair_before[left] < first_new:
                    _start(pairs, n_pairs, left, made)
                    pair_before[left], n_pairs = n_pairs, n_pairs + 1
                _enter(before, pair_before[left], weight, n_nodes, places, pairs, nodes)
                n_nodes += 1
            if after >= 0:
                pairs[places[absorbed, _PAIR], _COUNT] -= weight
                right = pairs[places[absorbed, _PAIR], _RIGHT]
                places[absorbed, _PAIR], places[after, _PREVIOUS] = -1, place
                if pair_after[right] < first_new:
                    _start(pairs, n_pairs, made, right)
                    pair_after[right], n_pairs = n_pairs, n_pairs + 1
                _enter(place, pair_after[right], weight, n_nodes, places, pairs, nodes)
                n_nodes += 1
        for p in range(first_new, n_pairs):
            if pairs[p, _COUNT] >= min_frequency:
                heapq.heappush(queue, (-pairs[p, _COUNT], pairs[p, _LEFT] << 32 | pairs[p, _RIGHT], p))
    return merges[:n_made]
