from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

import tokstudy
from tokstudy.text.pins import all_pins, download_folder
from tokstudy.text.preparation import clean
from tokstudy.text.sources import SOURCES
from tokstudy.tokenizers.designs import DESIGNS

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
HUB_IDS = {
    "gpt2": "openai-community/gpt2@607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "mbert": "google-bert/bert-base-multilingual-cased@3f076fdb1ab68d5b2880cb87a0886f315b8146f8",
    "xlmr": "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "roberta": "FacebookAI/roberta-base",
    "bert": "google-bert/bert-base-uncased",
    "t5": "google-t5/t5-small",
    "smollm": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "minilm": "sentence-transformers/all-MiniLM-L6-v2",
}
needs_pins = pytest.mark.skipif(
    not all((download_folder() / pin.name).exists() for pin in all_pins()), reason="`make data` has not been run"
)


@pytest.fixture(scope="session")
def hub():
    return cache(lambda short_name: tokstudy.load_tokenizer(HUB_IDS[short_name]))


@pytest.fixture(scope="session")
def speeches():
    return clean(SOURCES["sotu"].read().sample(400_000))


@pytest.fixture(scope="session")
def english(speeches):
    return speeches[::4]


@pytest.fixture(scope="session")
def unseen(speeches):
    return speeches[1::40]


@pytest.fixture(scope="session")
def ours(english):
    """One tokenizer of each design, and plain bytes."""
    trained = tokstudy.train_tokenizers(english, "bytes")
    for design, (algorithm, pretokenizer) in DESIGNS.items():
        [trained[design]] = tokstudy.train_tokenizers(english, algorithm, [700], pretokenizer).values()
    return trained
