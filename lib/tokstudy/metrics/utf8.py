"""How often tokens hold only part of a character. An entry's bytes alone tell, so no text is aligned."""

import numpy as np

from tokstudy.metrics.distribution import ratio
from tokstudy.tokenizers.protocol import Tokenizer


def utf8_metrics(tokenizer: Tokenizer, by_id: np.ndarray) -> dict[str, float]:
    used = [token for token in np.flatnonzero(by_id).tolist() if tokenizer.surfaces[token]]
    traits = np.array([_traits(tokenizer.surfaces[token]) for token in used], np.int64).reshape(-1, 4)
    n_whole, n_crossing, n_begun, n_unfinished = by_id[used] @ traits
    return {
        "utf8_completeness": ratio(n_whole, by_id[used].sum()),
        "utf8_boundary_crossing": ratio(n_crossing, by_id[used].sum()),
        "utf8_char_split": ratio(n_unfinished, n_begun),
    }


def _traits(surface: bytes) -> tuple[bool, bool, int, bool]:
    """Is it whole, does it cross, how many multi-byte characters does it begin, and is the last unfinished?"""
    firsts = [place for place, byte in enumerate(surface) if not 0x80 <= byte < 0xC0]
    starts_inside = firsts[:1] != [0]
    ends_inside = bool(firsts) and not surface[firsts[-1] :].decode(errors="ignore")
    is_whole = not (starts_inside or ends_inside)
    n_begun = sum(surface[place] >= 0xC0 for place in firsts)
    return is_whole, not is_whole and len(firsts) + starts_inside > 1, n_begun, ends_inside
