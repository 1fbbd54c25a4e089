"""Choosing a little text that holds as much as it can of a larger text's vocabulary."""

import heapq

import numpy as np

from tokstudy.text.units import Units


def covering_order(words: Units, worth: np.ndarray, text_bytes: np.ndarray, n_bytes: int) -> np.ndarray:
    """Texts in the order of a greedy choice, until they reach `n_bytes`.

    Each time, the text is taken whose words not yet covered have the most `worth` for each of its bytes.
    """
    uncovered, bounds, sizes = worth.astype(float).tolist(), words.bounds.tolist(), text_bytes.tolist()

    def words_of(text: int) -> set[int]:
        return set(words.sequence[bounds[text] : bounds[text + 1]].tolist())

    def priority(text: int) -> tuple[float, int]:
        return -sum(map(uncovered.__getitem__, words_of(text))) / sizes[text], text

    queue, order = sorted(map(priority, range(len(sizes)))), []
    while queue and n_bytes > 0:
        # A text's worth can only fall, so only the one at the front needs to be reckoned anew.
        best = priority(heapq.heappop(queue)[1])
        if queue and best > queue[0]:
            heapq.heappush(queue, best)
            continue
        order.append(best[1])
        n_bytes -= sizes[best[1]]
        for word in words_of(best[1]):
            uncovered[word] = 0.0
    return np.array(order)
