import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tokstudy import read_corpus
from tokstudy.core.cache import CHECKPOINT, Cache
from tokstudy.core.files import read_folder, write_folder
from tokstudy.models import fused, hardware, training
from tokstudy.models.causal import CausalModel, TransformersNetwork, _in_transformers
from tokstudy.models.fused import FusedEngine
from tokstudy.models.hardware import Hardware, choose_hardware
from tokstudy.models.llama import Llama
from tokstudy.models.loading import load_model
from tokstudy.models.muon import Muon
from tokstudy.models.portable import PortableEngine
from tokstudy.models.recipe import Recipe
from tokstudy.models.scoring import scoring_windows, text_bits
from tokstudy.models.stream import training_batches
from tokstudy.models.tokenizing import to_stream
from tokstudy.models.training import Training
from tokstudy.steps import train_model

TINY = Recipe(width=32, heads=2, feed_forward_width=48, context=48, windows_per_step=8, steps=60)
FLOAT32 = Hardware(device="cpu", precision="float32")


def random_llama(recipe, vocab_size):
    """No weight is zero or one, so that every path matters."""
    model, random = Llama.initial(recipe, vocab_size, 0, seed=0), torch.Generator().manual_seed(1)
    for stack in model.stacks:
        stack += torch.randn(stack.shape, generator=random) / recipe.width**0.5
    return model


@pytest.fixture(scope="module")
def saved(ours, english, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    files = train_model(stream=to_stream(ours["bpe-words"], english).files(), recipe=TINY, hardware=FLOAT32, seed=0)
    write_folder(folder, files | ours["bpe-words"].files())
    return Llama.from_files(files), folder


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 2e-5), (torch.bfloat16, 0.05)])
@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"width": 96, "heads": 3, "layers": 1},
        {"width": 30, "heads": 3, "layers": 3, "feed_forward_width": 17},
    ],
)
@pytest.mark.parametrize("design", ["bytes", "bpe-cross_space"])
def test_fused_gradients_equal_autograd_through_transformers(
    ours, english, design, shape, dtype, tolerance, monkeypatch
):
    monkeypatch.setattr(fused, "LOGITS_AT_ONCE", 1)
    recipe = TINY.model_copy(update=shape | {"windows_per_step": 15, "context": 53})
    stream = to_stream(ours[design], english)
    model, batch = random_llama(recipe, stream.vocab_size), next(training_batches(stream, recipe, seed=0))
    expected_loss = PortableEngine(model, torch.float32).backward(batch, 0.1)
    expected = [stack.grad.clone() for stack in model.stacks]
    engine = FusedEngine(model, dtype)
    for _ in range(2):  # nothing may carry over from one step to the next
        assert engine.backward(batch, 0.1) == pytest.approx(expected_loss, rel=tolerance / 10)
        for stack, gradient in zip(model.stacks, expected, strict=True):
            assert (stack.grad - gradient).norm() < tolerance * gradient.norm()


def test_transformers_loads_the_model_and_gives_the_same_logits(saved, ours):
    model, folder = saved
    loaded, report = AutoModelForCausalLM.from_pretrained(folder, output_loading_info=True)
    assert not any(report.values())
    assert loaded.num_parameters() == model.n_parameters
    text = "The  river froze in 1790. <|start of text|>"
    stream = to_stream(ours["bpe-words"], read_corpus([text]))
    tokenizer = AutoTokenizer.from_pretrained(folder)
    assert [tokenizer.bos_token_id, *tokenizer.encode(text)] == stream.ids.tolist()

    expected = loaded(torch.from_numpy(stream.ids[None, :-1]).long()).logits[0].detach().numpy()
    batch = stream.batch(np.array([1]), np.array([len(stream.ids)]))
    [logits] = load_model(folder).network.logits(batch, np.ones(len(batch.targets), bool))
    np.testing.assert_allclose(logits, expected, atol=1e-4)


def test_scores_equal_unbatched_windows_through_transformers(saved, ours, unseen):
    """The first token is scored, the start token is not, and no text sees another or any padding."""
    model, folder = saved
    loaded, tokenizer = AutoModelForCausalLM.from_pretrained(folder), ours["bpe-words"]
    corpus, half = read_corpus(["Yes", *unseen[:4], "雪"]), TINY.context // 2
    expected = []
    for text in corpus:
        ids, spans = tokenizer.encode_with_offsets(text)
        bits = 0.0
        for place, (_, end) in enumerate(spans):
            window_start = max(0, math.ceil(end / half) - 2) * half
            first = sum(earlier_end <= window_start for _, earlier_end in spans)
            logits = loaded(torch.tensor([[0, *ids][first : place + 1]])).logits[0, -1]
            bits -= logits.log_softmax(-1)[ids[place]].item() / math.log(2)
        expected.append(bits)
    assert expected[0] > 1
    assert text_bits(load_model(folder), corpus) == pytest.approx(expected, rel=1e-5)
    as_on_a_gpu = replace(load_model(folder), network=TransformersNetwork(_in_transformers(model)))
    assert text_bits(as_on_a_gpu, corpus) == pytest.approx(expected, rel=1e-5)


def test_a_guessing_model_costs_the_log_of_its_vocabulary_for_each_token(ours):
    for tokenizer in (ours["bytes"], ours["bpe-words"]):
        model = Llama.zeros(Llama.initial(TINY, tokenizer.vocab_size, 0, 0).config)
        corpus = read_corpus(["the river froze " * 20])
        n_tokens = len(tokenizer.encode(corpus).ids)
        bits = text_bits(CausalModel.of_llama(model, tokenizer, "bytes"), corpus)
        assert bits == pytest.approx([n_tokens * math.log2(tokenizer.vocab_size)], rel=1e-6)


@pytest.mark.parametrize("unit", ["bytes", "tokens"])
@pytest.mark.parametrize("context", [8, 9, 128])
def test_every_token_is_scored_once(ours, unseen, context, unit):
    stream = to_stream(ours["unigram-cross_space"], unseen)
    first, first_scored, stop = scoring_windows(stream, context, unit)
    scored = [place for start, end in zip(first_scored, stop, strict=True) for place in range(start, end)]
    assert scored == np.flatnonzero(stream.ids != stream.start_id).tolist()
    assert (stop - first).max() <= context


@pytest.mark.parametrize(("name", "text"), [("mbert", "ሰላም ለዓለም"), ("bert", "ma má mà mã"), ("xlmr", "x² ﬁn")])
def test_a_tokenizer_that_loses_text_gets_no_score(hub, name, text):
    with pytest.raises(ValueError, match="does not keep"):
        to_stream(hub(name), read_corpus([text]))


def test_every_tokenizer_sees_the_same_text_at_each_step(ours, english):
    def windows(design):
        surfaces = [b"\n", *ours[design].surfaces[1:]]
        for batch in training_batches(to_stream(ours[design], english), TINY, seed=5):
            for targets in np.split(batch.targets, batch.bounds[1:-1]):
                yield [surfaces[token] for token in targets]

    for in_bytes, in_tokens in zip(windows("bytes"), windows("bpe-cross_space"), strict=True):
        assert len(in_bytes) == TINY.context
        after_first_token = b"".join(in_tokens[1:])
        assert after_first_token in b"".join(in_bytes)
        assert len(after_first_token) > TINY.context / 2


def test_an_epoch_covers_the_text_once(ours, unseen):
    stream = to_stream(ours["bpe-words"], unseen)
    stream = replace(stream, ids=np.arange(len(stream.ids)), entry_bytes=stream.entry_bytes[stream.ids])
    n_windows = stream.byte_ends[-1] // TINY.context - 2
    batch = next(training_batches(stream, TINY.model_copy(update={"windows_per_step": n_windows}), seed=0))
    assert (batch.inputs + 1 == batch.targets).all()
    assert len(set(batch.targets)) == len(batch.targets) > 0.97 * len(stream.ids)


def test_training_learns_and_repeats_exactly(ours, english, unseen):
    stream = to_stream(ours["bpe-words"], english)
    first, again, other = (Training(stream, TINY, choose_hardware("cpu"), seed).advance().model for seed in (0, 0, 1))
    assert first.files() == again.files() != other.files()
    held_out = to_stream(ours["bpe-words"], unseen)
    unigram_bits = -np.log2((np.bincount(stream.ids, minlength=700) + 1) / len(stream.ids))[held_out.ids].sum()
    assert text_bits(CausalModel.of_llama(first, ours["bpe-words"], "bytes"), unseen).sum() < 0.97 * unigram_bits


@pytest.mark.parametrize(
    "device",
    ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))],
)
def test_the_route_for_gpus_trains_the_same_model(ours, english, device, monkeypatch):
    stream, recipe = to_stream(ours["bpe-words"], english), TINY.model_copy(update={"steps": 10})
    expected = Training(stream, recipe, FLOAT32, 0).advance().history
    monkeypatch.setattr(training, "engine_for", PortableEngine)
    history = Training(stream, recipe, Hardware(device=device, precision="float32"), 0).advance().history
    assert history["bits"].tolist() == pytest.approx(expected["bits"].tolist(), rel=1e-3)


@pytest.mark.parametrize(("processes", "windows_at_once"), [(1, 3), (2, None), (2, 1)])
def test_sharing_a_step_trains_the_same_model(ours, english, processes, windows_at_once):
    stream, recipe = to_stream(ours["bpe-words"], english), TINY.model_copy(update={"steps": 8, "windows_per_step": 7})
    expected = Training(stream, recipe, FLOAT32, 0)
    start = expected.model.embedding.clone()
    files = train_model(
        stream=stream.files(),
        recipe=recipe.model_copy(update={"windows_at_once": windows_at_once}),
        hardware=choose_hardware("cpu", "float32", processes),
        seed=0,
    )
    moved = expected.advance().model.embedding - start
    assert (Llama.from_files(files).embedding - start - moved).norm() < 1e-3 * moved.norm()


def test_a_run_that_is_stopped_goes_on_from_its_checkpoint_to_the_same_weights(
    saved, ours, english, tmp_path, monkeypatch
):
    step, cache, n_steps = replace(train_model, in_workers=False), Cache(tmp_path), []
    monkeypatch.setattr("tokstudy.core.cache.run_jobs", None)
    inputs = {"stream": to_stream(ours["bpe-words"], english).files(), "recipe": TINY, "hardware": FLOAT32, "seed": 0}
    take_step = training.Descent.step

    def counted(descent, batch):
        n_steps.append(descent.n_steps)
        if len(n_steps) == 30:
            raise KeyboardInterrupt
        return take_step(descent, batch)

    monkeypatch.setattr(training.Descent, "step", counted)
    with pytest.raises(KeyboardInterrupt):
        cache.run(step, {"only": inputs}, n_steps=25)
    assert len(list(tmp_path.glob(f"*/*/{CHECKPOINT}"))) == 1
    files = read_folder(cache.run(step, {"only": inputs}, n_steps=25)["only"])
    assert n_steps == [*range(30), *range(25, 60)]
    assert all(files[name] == read_folder(saved[1])[name] for name in ("model.safetensors", "history.csv"))
    assert not list(tmp_path.glob(f"*/*/{CHECKPOINT}"))


def test_a_diverged_run_fails(ours, english):
    with pytest.raises(FloatingPointError, match="lower trunk_rate"):
        Training(to_stream(ours["bytes"], english), TINY.model_copy(update={"trunk_rate": 1e30}), FLOAT32, 0).advance()


@pytest.mark.parametrize("shape", [(16, 16), (32, 16), (16, 32)])
def test_muon_equals_pytorchs(shape):
    torch.manual_seed(0)
    start = torch.randn(3, *shape)
    stack, matrices = start.clone(), [matrix.clone() for matrix in start]
    settings = {"lr": 0.1, "momentum": 0.9, "weight_decay": 0.2}
    optimisers = (
        Muon([stack], **settings, steps=3, dtype=torch.float32),
        torch.optim.Muon(matrices, **settings, ns_steps=3),
    )
    for _ in range(4):
        stack.grad = torch.randn_like(stack)
        for matrix, gradient in zip(matrices, stack.grad, strict=True):
            matrix.grad = gradient.clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (stack - torch.stack(matrices)).norm() < 0.02 * (stack - start).norm()


def test_the_schedule():
    recipe = Recipe(steps=10, warmup_steps=2, decay_share=0.4)
    assert [recipe.rate_factor(step) for step in range(10)] == [0.5, 1, 1, 1, 1, 1, 1, 0.75, 0.5, 0.25]


@pytest.mark.parametrize(("native", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_bfloat16_only_where_native(native, precision, monkeypatch):
    monkeypatch.setattr(hardware.torch.cpu, "get_capabilities", lambda: {"avx2": True, "avx512_bf16": native})
    assert choose_hardware("cpu").precision == precision
    if not native:
        with pytest.raises(ValueError, match="lacks"):
            choose_hardware("cpu", "bfloat16")


def test_cuda_is_used_when_present(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: including_emulation)
    assert choose_hardware() == Hardware(device="cuda", precision="float32")
