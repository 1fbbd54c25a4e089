"""A paper's claim, beside what this study found."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

LOPARDO, SRBERTA, SAMPONLP = "Lopardo et al.", "SrBERTa v2", "SampoNLP"
VERDICTS = {True: "reproduced", False: "not reproduced", None: "not testable here"}


class Claim(NamedTuple):
    claim: str
    found: str
    holds: bool | None = None
    """None if this study cannot test it."""


def is_near(ours: float, theirs: float) -> bool:
    """Our text and models are not a paper's, so its figure counts as reproduced within a factor of two."""
    return bool(0.5 <= ours / theirs <= 2)


def claims_table(paper: str, claims: Iterable[Claim], is_testable: bool = True) -> pd.DataFrame:
    """Without `is_testable`, the study's data are not of the paper's kind, and no claim gets a verdict."""
    rows = [
        (paper, " ".join(claim.split()), " ".join(found.split()), VERDICTS[holds if is_testable else None])
        for claim, found, holds in claims
    ]
    return pd.DataFrame(rows, columns=["paper", "claim", "found", "verdict"])
