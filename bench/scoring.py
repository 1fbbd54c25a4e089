"""Log-likelihoods against lm-evaluation-harness: the same values on GPT-2, and the time on a model of the suite."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from bench.report import Line, timed
from bench.text import SEED, speeches
from tokstudy import train_tokenizers
from tokstudy.core.files import write_folder
from tokstudy.models.answering import log_likelihoods
from tokstudy.models.causal import CausalModel
from tokstudy.models.hardware import choose_hardware
from tokstudy.models.loading import load_model
from tokstudy.models.tokenizing import to_stream
from tokstudy.models.training import Training
from tokstudy.study_file import read_study
from tokstudy.tasks.catalogue import load_tasks

GPT2 = "openai-community/gpt2"
TOLERANCE = 1e-3
BATCH_SIZES = (8, 16, 32, 128)
Requests = list[tuple[str, str]]


def requests_of(n_items: int) -> Requests:
    tasks = load_tasks("en", n_items=n_items, names=["lambada", "piqa", "blimp"])
    return [request for task in tasks.values() for item in task.items for request in item.requests]


def compared(stage: str, ours: CausalModel, peers: dict[int, HFLM], requests: Requests, repeats: int) -> Line:
    instances = [Instance("loglikelihood", {}, request, index) for index, request in enumerate(requests)]
    runs = {
        size: timed(lambda peer=peer: peer.loglikelihood(instances, disable_tqdm=True), repeats)  # type: ignore[misc]
        for size, peer in peers.items()
    }
    best = min(runs, key=lambda size: runs[size][1])
    (expected, is_greedy), peer_seconds = np.array(runs[best][0]).T, runs[best][1]
    log_likelihoods(ours, requests[:1])  # compiles the kernels
    found, our_seconds = timed(lambda: log_likelihoods(ours, requests, greedy=True), repeats)
    largest = np.abs(found["log_likelihood"] - expected).max()
    if largest > TOLERANCE or (found["is_greedy"] != is_greedy).any():
        raise SystemExit(f"{stage}: the answers differ from the harness's, by up to {largest:.2g} nats")
    method = f"{len(requests):,} continuations of LAMBADA, PIQA and BLiMP; largest difference {largest:.1g} nats"
    return Line(stage, f"lm-evaluation-harness, batches of {best}", peer_seconds, our_seconds, method)


def lines() -> Iterator[Line]:
    logging.disable(logging.WARNING)
    # In tokens, which is the only context that the harness knows. The weights do not change the time.
    study = read_study(Path(__file__).parent.parent / "notebooks/studies/full.yml")
    recipe, text = (
        study.recipe.model_copy(update={"steps": 50, "context_unit": "tokens"}),
        speeches()["train"].sample(10**6),
    )
    for tokenizer in train_tokenizers(text, "bpe", study.sizes).values():
        training = Training(to_stream(tokenizer, text), recipe, choose_hardware("cpu"), SEED).advance()
        with TemporaryDirectory() as scratch:
            write_folder(folder := Path(scratch, "model"), {**training.files(), **tokenizer.files()})
            peers = {size: HFLM(str(folder), device="cpu", dtype="float32", batch_size=size) for size in BATCH_SIZES}
            # The harness gives the start token only to an empty context.
            ours = replace(load_model(folder), always_starts=False)
        # It also fails on a long continuation, which we read in windows.
        fitting = [pair for pair in requests_of(200) if len(tokenizer.encode(pair[1:]).ids) <= recipe.context // 2]
        yield compared(f"Scoring, {tokenizer.name}", ours, peers, fitting, repeats=2)

    gpt2 = HFLM(GPT2, device="cpu", dtype="float32", batch_size=8)
    yield compared("Scoring, GPT-2", load_model(gpt2.model), {8: gpt2}, requests_of(100), repeats=1)
