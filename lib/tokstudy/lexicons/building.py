"""`build_lexicon`: from a word list or a Hunspell dictionary to its morphemes. docs/lexicons.md has the methods."""

import os

import pandas as pd

from tokstudy.core.names import require_known
from tokstudy.core.tables import DEFINITIONS
from tokstudy.lexicons.candidates import CandidateSource, filtered, language_code, read_candidates
from tokstudy.lexicons.evidence import weighed
from tokstudy.lexicons.imdp import imdp

METHODS = ("evidence", "imdp")


def build_lexicon(
    candidates: CandidateSource,
    language: str | None = None,
    *,
    definitions: str = "corrected",
    method: str | None = None,
    explain: bool = False,
) -> pd.DataFrame:
    """A row for each candidate, with its `score` and whether it is `kept`.

    `candidates` is a list of strings, a file with one a line, or a Hunspell `.dic`. `definitions="published"`
    gives SampoNLP's IMDP exactly, and `method="imdp"` the same without its faults; these list their pool only.
    `explain` adds each candidate's `split` and the `reason` for its fate, and rows for all that was set aside.
    """
    published = require_known("definitions", definitions, DEFINITIONS) == "published"
    method = require_known("method", method or METHODS[published], METHODS[published:])
    code = language_code(language)
    passed = filtered(read_candidates(candidates), code, published)
    if not passed.words:
        named = candidates if isinstance(candidates, str | os.PathLike) else "the list"
        example = "".join(f": {line!r:.40} is {reason}" for line, reason in list(passed.rejected.items())[:1])
        raise ValueError(f"{named} holds no usable candidate{example}")
    table = imdp(passed, code, published, explain) if method == "imdp" else weighed(passed, explain)
    if not explain:
        return table
    rejected = pd.DataFrame({"candidate": list(passed.rejected), "reason": list(passed.rejected.values())}, dtype=str)
    whole = pd.concat([table, rejected.assign(kept=False, split="")], ignore_index=True)
    whole.attrs = table.attrs
    return whole
