"""How much of a text does not come back from its tokens."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tokstudy.core.arrays import Tally, batch_slices
from tokstudy.metrics.vocabulary import surface_array
from tokstudy.text.characters import CODE_BITS, Characters, utf8_lengths
from tokstudy.tokenizers.protocol import Tokenizer, Tokens

TOKENS_AT_ONCE = 500_000


def lost_bytes(tokenizer: Tokenizer, strings: pa.LargeStringArray, tokens: Tokens) -> np.ndarray:
    """For each string, its non-space bytes that the surfaces of its tokens fail to give back."""
    surfaces, nothing = surface_array(tokenizer), pa.scalar(b"", pa.large_binary())
    lost = np.zeros(len(tokens), np.int64)
    for batch in batch_slices(tokens.bounds, TOKENS_AT_ONCE):
        bounds = tokens.bounds[batch.start : batch.stop + 1]
        pieces = pa.LargeListArray.from_arrays(bounds - bounds[0], surfaces.take(tokens.ids[bounds[0] : bounds[-1]]))
        returned = pc.replace_substring(pc.binary_join(pieces, nothing), " ", "")
        originals = pc.replace_substring(strings[batch], " ", "")
        changed = pc.indices_nonzero(pc.not_equal(returned, originals.cast(pa.large_binary())))
        lost[batch.start + changed.to_numpy().astype(np.int64)] = _missing_bytes(
            originals.take(changed).to_pylist(),
            [text.decode("utf-8", "ignore") for text in returned.take(changed).to_pylist()],
        )
    return lost


def _missing_bytes(originals: list[str], returned: list[str]) -> np.ndarray:
    """The bytes of the characters that are gone; if all are there but reordered, of those that moved."""
    before, after = _character_counts(originals), _character_counts(returned)
    n_gone = (before.counts - after[before.keys]).clip(min=0)
    owners, codes = np.divmod(before.keys, 2**CODE_BITS)
    missing = np.bincount(owners, n_gone * utf8_lengths(codes), len(originals))
    for index in np.flatnonzero(missing == 0):
        original, back = "".join(originals[index].split()), "".join(returned[index].split())
        if len(original) == len(back) and original != back:
            missing[index] = sum(len(was.encode()) for was, now in zip(original, back, strict=True) if was != now)
    return missing


def _character_counts(strings: list[str]) -> Tally:
    characters = Characters.of(strings)
    keys = characters.each(np.arange(len(strings))) << CODE_BITS | characters.codes
    return Tally().add(keys[~characters.is_blank()])
