from dataclasses import replace

import numpy as np
import pytest
import torch
from conftest import needs_pins
from test_models import TINY, random_llama
from transformers import GPTNeoXConfig, GPTNeoXForCausalLM

from tokstudy import score_models
from tokstudy.core.tables import REQUIRED_COLUMNS
from tokstudy.models.answering import answer, log_likelihoods
from tokstudy.models.causal import CausalModel, _in_transformers
from tokstudy.models.loading import load_model
from tokstudy.models.scoring import text_bits
from tokstudy.tasks.catalogue import load_tasks
from tokstudy.tasks.task import Item, Task

LONG = TINY.model_copy(update={"context": 200})


@pytest.fixture(scope="module")
def gpt2():
    return load_model("openai-community/gpt2")


def small(tokenizer, recipe=LONG):
    llama = random_llama(recipe, tokenizer.vocab_size)
    return CausalModel.of_llama(llama, tokenizer, recipe.context_unit), _in_transformers(llama)


def task_of(kind, *items):
    return Task(
        "nlu",
        kind,
        False,
        tuple(Item(n, requests, right, n, *more) for n, (requests, right, *more) in enumerate(items)),
    )


@needs_pins
def test_gpt2_gives_the_harnesss_values(gpt2):
    tasks = load_tasks("en", names=["lambada", "piqa"])
    requests = [*tasks["lambada"].items[0].requests, *tasks["piqa"].items[0].requests]
    assert log_likelihoods(gpt2, requests)["log_likelihood"].tolist() == pytest.approx(
        [-10.797, -110.475, -117.670], abs=2e-3
    )


def test_gpt2_gives_the_worked_examples(gpt2):
    scored = log_likelihoods(
        replace(gpt2, always_starts=True), [("She drank a cup of ", "tea"), ("She drank a cup of", " tea")]
    )
    assert (-scored["log_likelihood"] / np.log(2)).tolist() == pytest.approx([2.04, 2.04], abs=0.005)
    assert text_bits(gpt2, ["The river froze."])[0] / 16 == pytest.approx(2.20, abs=0.005)


def test_a_guess_at_a_spanning_token_may_read_the_context(gpt2):
    requests = [
        ("The United States of Amer", "ica"),
        ("The United States of Amer", "icans"),
        ("The capital of Fran", "ce"),
    ]
    assert log_likelihoods(gpt2, requests, greedy=True)["is_greedy"].tolist() == [True, False, True]


@pytest.mark.parametrize("design", ["bytes", "bpe-cross_space", "unigram-cross_space", "wordpiece-words"])
def test_wherever_a_text_is_cut_its_likelihood_is_the_wholes_over_the_contexts(ours, design):
    (model, slow), text = small(ours[design]), "It is one of the  States, 雪山."

    def whole(part):
        ids = torch.tensor([0, *ours[design].encode([part]).ids.tolist()])
        return slow(ids[None]).logits[0, :-1].log_softmax(-1).gather(1, ids[1:, None]).sum().item()

    cuts = range(len(text))
    found = log_likelihoods(model, [(text[:cut], text[cut:]) for cut in cuts])["log_likelihood"]
    assert found.tolist() == pytest.approx([whole(text) - whole(text[:cut].rstrip()) for cut in cuts], abs=1e-3)


def test_a_long_context_is_cut_from_the_left(ours, unseen):
    recipe = TINY.model_copy(update={"context": 16, "context_unit": "tokens"})
    (model, slow), context = small(ours["bpe-words"], recipe), unseen[0]
    ids = torch.tensor(ours["bpe-words"].encode([context + " the"]).ids.tolist())
    expected = slow(ids[None, -17:-1]).logits[0, -1].log_softmax(-1)[ids[-1]].item()
    assert len(ids) > 17
    assert log_likelihoods(model, [(context, " the")])["log_likelihood"][0] == pytest.approx(expected, abs=1e-4)


def test_ties_and_lost_text_earn_a_guess(ours, hub):
    task = task_of("choice", ((("", "same"), ("", "same")), 0), ((("", "ሰላም"), ("", "the river froze over")), 0))
    assert answer(small(ours["bpe-words"])[0], task)["credit"][0] == 0.5
    scored = answer(small(hub("bert"))[0], task)
    assert scored["margin"][1] > 0
    assert scored["credit"][1] == 0.5


def test_a_probe_learns_from_its_own_rows_only(ours):
    random, model = np.random.default_rng(0), small(ours["bytes"], TINY)[0]
    texts = ["".join(random.choice(list(("abc", "xyz")[n % 2]), 5 + n)) for n in range(80)]
    honest = task_of("probe", *(((("", text),), n % 2, n < 40) for n, text in enumerate(texts)))
    flipped = replace(
        honest, items=honest.items[:40] + tuple(i._replace(answer=1 - i.answer) for i in honest.items[40:])
    )
    assert [answer(model, task)["credit"].tolist() for task in (honest, flipped)] == [[1] * 40, [0] * 40]


def test_any_causal_model_gets_rows_of_the_scores_table(ours, unseen):
    config = GPTNeoXConfig(
        vocab_size=700, hidden_size=16, num_hidden_layers=1, num_attention_heads=2, intermediate_size=16
    )
    model = GPTNeoXForCausalLM(config)
    torch.nn.init.zeros_(model.get_output_embeddings().weight)
    table = score_models({"mine": (model, ours["bpe-words"])}, unseen, language="en", tasks=["word_order"], n_items=20)
    assert set(REQUIRED_COLUMNS["scores"].split()) <= set(table)
    bits, task = table.to_dict("records")
    assert bits["score"] == pytest.approx(len(ours["bpe-words"].encode(unseen).ids) * np.log2(700) / unseen.n_bytes)
    assert (task["task"], task["items"], task["chance"]) == ("word_order", 20, 0.5)
    assert task["parameters"] - task["trunk_parameters"] == 2 * 700 * 16
