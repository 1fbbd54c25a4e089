"""Two suites whose tokenizers we do not have. Each model was trained once, and neither states a licence."""

from pathlib import Path

import pandas as pd

from tokstudy.core.tables import read_csv


def apertus() -> pd.DataFrame:
    """33 models of about 1B parameters, from the reports in swiss-ai/apertus-tokenizer-development at 769f399."""
    return read_csv(Path(__file__).with_name("apertus_scores.csv"))


def yang() -> pd.DataFrame:
    """25 GPT-2 models, in five languages at five vocabulary sizes.

    The scores are from xiulinyang/multiblimp at 179b7a1, and the token counts from
    xiulinyang/multilingual-tokenization at dd6af1b. That both describe the same tokenizers is unconfirmed.
    """
    return read_csv(Path(__file__).with_name("yang_scores.csv"))
