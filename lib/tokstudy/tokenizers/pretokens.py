"""A text's distinct pre-tokens and their counts, which is all that training a tokenizer reads."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np
import pyarrow as pa

from tokstudy.text.units import spaced_words, whole_texts
from tokstudy.tokenizers.pretokenizers import MAX_RUN, PRETOKENIZERS, SPACE_SPLITTING_PATTERNS, splitter

_KEEP_A_WORD_WHOLE = ("words", "gpt2")


@dataclass(frozen=True)
class Pretokens:
    """Counts can be added and multiplied, so a mixture of texts needs no second reading."""

    pretokenizer: str
    table: pa.Table
    """The columns `text` and `count`."""

    @classmethod
    def of(cls, texts: Sequence[str], pretokenizer: str) -> "Pretokens":
        units = spaced_words(texts) if PRETOKENIZERS[pretokenizer] in SPACE_SPLITTING_PATTERNS else whole_texts(texts)
        return cls.from_counts(zip(units.distinct.to_pylist(), units.counts.tolist(), strict=True), pretokenizer)

    @classmethod
    def from_counts(cls, texts_and_counts: Iterable[tuple[str, int]], pretokenizer: str) -> "Pretokens":
        cut, keeps_words = splitter(pretokenizer).pre_tokenize_str, pretokenizer in _KEEP_A_WORD_WHOLE
        counts: Counter[str] = Counter()
        for text, count in texts_and_counts:
            if keeps_words and len(text) <= MAX_RUN and text.removeprefix(" ").isalpha():
                counts[text] += count
            else:
                for pretoken, _ in cut(text):
                    counts[pretoken] += count
        columns = {"text": pa.array(list(counts), pa.large_string()), "count": pa.array(counts.values(), pa.int64())}
        return cls(pretokenizer, pa.table(columns))

    @property
    def texts(self) -> list[str]:
        return self.table["text"].to_pylist()

    @property
    def counts(self) -> np.ndarray:
        return self.table["count"].to_numpy()

    def __add__(self, other: "Pretokens") -> "Pretokens":
        if other.pretokenizer != self.pretokenizer:
            raise ValueError(f"pre-tokens cut by {self.pretokenizer} and by {other.pretokenizer} cannot be added")
        groups = pa.concat_tables([self.table, other.table]).group_by("text", use_threads=False)
        return Pretokens(self.pretokenizer, groups.aggregate([("count", "sum")]).rename_columns({"count_sum": "count"}))

    def __mul__(self, times: int) -> "Pretokens":
        return Pretokens(self.pretokenizer, pa.table({"text": self.table["text"], "count": self.counts * times}))

    @cached_property
    def fingerprint(self) -> str:
        texts = b"\xff".join(map(str.encode, [self.pretokenizer, *self.texts]))
        return sha256(texts + b"\xfe" + self.counts.tobytes()).hexdigest()
