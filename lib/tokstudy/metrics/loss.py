"""How much of a text does not come back from its tokens."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokstudy.text.units import Units, batch_slices
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

TOKENS_AT_ONCE = 1_000_000


def lost_bytes(tokenizer: Tokenizer, units: Units, tokens: Tokens) -> np.ndarray:
    """For each distinct unit, its non-space bytes that the surfaces of its tokens fail to give back."""
    surfaces, nothing = pa.array(tokenizer.surfaces, pa.large_binary()), pa.scalar(b"", pa.large_binary())
    lost = np.zeros(len(tokens), np.int64)
    for batch in batch_slices(tokens.bounds, TOKENS_AT_ONCE):
        bounds = tokens.bounds[batch.start : batch.stop + 1]
        pieces = pa.LargeListArray.from_arrays(bounds - bounds[0], surfaces.take(tokens.ids[bounds[0] : bounds[-1]]))
        decoded = pc.replace_substring(pc.binary_join(pieces, nothing), " ", "")
        originals = pc.replace_substring(units.distinct[batch], " ", "").cast(pa.large_binary())
        changed = pc.indices_nonzero(pc.not_equal(decoded, originals))
        lost[batch.start + changed.to_numpy().astype(np.int64)] = [
            _missing_bytes(original.decode(), returned.decode(errors="ignore"))
            for original, returned in zip(
                originals.take(changed).to_pylist(), decoded.take(changed).to_pylist(), strict=True
            )
        ]
    return lost


def _missing_bytes(original: str, returned: str) -> int:
    """The bytes of the characters that are gone; if all are there but reordered, of those that moved."""
    original, returned = "".join(original.split()), "".join(returned.split())
    missing = "".join((Counter(original) - Counter(returned)).elements())
    if not missing and len(original) == len(returned):
        missing = "".join(before for before, after in zip(original, returned, strict=True) if before != after)
    return len(missing.encode())
