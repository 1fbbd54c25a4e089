"""Where a tokenizer cuts a text, for asking whether a cut falls at the edge of some span."""

import numpy as np

from tokstudy.tokenizers.protocol import Tokenizer

_IS_SPACE = np.isin(np.arange(256), list(b" \t\n\r\f\v"))


class Boundaries:
    """Places are offsets into the text's UTF-8 bytes."""

    def __init__(self, tokenizer: Tokenizer, text: str) -> None:
        data = np.frombuffer(text.encode(), np.uint8)
        self.spans = np.array(tokenizer.encode_with_offsets(text)[1], int).reshape(-1, 2)
        self.is_cut = np.zeros(len(data) + 1, bool)
        self.is_cut[self.spans] = self.is_cut[0] = self.is_cut[-1] = True
        self._gap_at = np.append(0, np.cumsum(~_IS_SPACE[data]))
        self._gap_is_cut = np.zeros(self._gap_at[-1] + 1, bool)
        self._gap_is_cut[self._gap_at[self.is_cut]] = True

    def isolates(self, start: int, end: int) -> bool:
        """Whether no token joins the span to anything outside it but white space."""
        return bool(self._gap_is_cut[self._gap_at[start]] and self._gap_is_cut[self._gap_at[end]])

    def cuts_inside(self, start: int, end: int) -> list[int]:
        """Counted from the span's start."""
        return (np.flatnonzero(self.is_cut[start + 1 : end]) + 1).tolist()
