"""The benchmark's text: the speeches, prepared as the study prepares them."""

from functools import cache

from tokstudy.text.corpus import Corpus
from tokstudy.text.preparation import clean, deduplicate, split_by_document
from tokstudy.text.sources import SOURCES

SEED = 1  # the recipes, ours and the Trainer's, were tuned on the split and the weights of seed 0


@cache
def speeches() -> dict[str, Corpus]:
    return split_by_document(deduplicate(clean(SOURCES["sotu"].read())), held_out_share=0.1, seed=SEED)
