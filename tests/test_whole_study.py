"""The real notebooks, on a study of a few seconds."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import nbformat
import pandas as pd
import pytest
from datasets import Dataset
from projects import copy_project, make, start_make
from transformers import AutoTokenizer

STUDY = """
languages: [en]
general_sources: [sotu]
designs: [bpe-words, bpe-cross_space, unigram-words, wordpiece-space_digit]
sizes: [600, 800]
tokenizer_bytes: 100_000
metric_bytes: 30_000
model_bytes: 40_000
recipe: {width: 32, heads: 1, feed_forward_width: 32, layers: 1, steps: 200, windows_per_step: 8}
replicated: [bpe-words-600]
evaluation_bytes: 10_000
task_items: 50
"""
SIDE_STUDIES = """
domain_sources: [spdx]
adaptation:
  domain_language: en
  mixture_bytes: 100_000
  adapted_size: 900
  predecessor_size: 600
  stand_in_size: 700
  sweep_sizes: [500]
  shares: [0, 0.5, 1]
  respelling: capitals
  compared: [openai-community/gpt2, ./absent/tokenizer.json]
  selection_bytes: [3000, 6000]
  added_entries: [50, 100]
  masked_size: 500
  masked_bytes: 50_000
  masked_seeds: 2
  masked_words: 200
  masked_recipe: {width: 32, heads: 1, feed_forward_width: 32, layers: 1, steps: 30, windows_per_step: 8}
morphology:
  lexicon_languages: [en]
  grid: [400, 800, 1600, 900_000]
  thinned_words: [50_000]
  morph_sizes: [600]
  morph_bytes: 50_000
"""


OF_THE_TEXT = ("corpus.csv", "sources.csv", "credits.csv")


def new_project(folder, study=STUDY):
    (copy_project(folder) / "notebooks/studies/tiny.yml").write_text(study)
    return folder


def tables(project):
    return {file.name: file.read_bytes() for file in (project / "outputs/tiny/tables").glob("*.csv")}


def cached(project, step="*"):
    return {entry: entry.stat().st_mtime_ns for entry in project.glob(f"outputs/tiny/cache/{step}/[!.]*")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("finished"), STUDY + SIDE_STUDIES)
    assert "train_model: 100%" in make(project, "publish", "STUDY=tiny")
    return project


def test_the_tables(finished):
    scores, metrics = (pd.read_csv(finished / f"outputs/published/tables/{name}.csv") for name in ("scores", "metrics"))
    tasks = ["bits_per_byte", "ngram_bits_per_byte", "word_order", "misspelling", "spelling_out"]
    assert scores.groupby("task").size().to_dict() == dict.fromkeys(tasks, 11)
    assert scores.query("family == 'perplexity'")["score"].between(1.5, 4.5).all()
    assert scores.query("task == 'misspelling'")["score"].min() > 0.6
    assert scores["trunk_parameters"].nunique() == 1
    assert scores["train_bytes"].max() < 1.01 * scores["train_bytes"].min()
    assert not (finished / "outputs/published/report").exists()
    assert set(scores["tokenizer"]) == set(metrics["tokenizer"])
    assert metrics.query("metric == 'tokenizer_fairness_gini'")["value"].isna().tolist() == [True] * 18
    assert set(metrics["definitions"]) == {"corrected", "published"}


def test_the_domain_table(finished):
    table = pd.read_csv(finished / "outputs/tiny/tables/domain.csv").set_index(["tokenizer", "test_set"])
    saved = AutoTokenizer.from_pretrained(finished / "outputs/tiny/domain/adapted")
    texts = Dataset.load_from_disk(finished / "outputs/tiny/data/en/domain/test")["text"][:]
    n_tokens = sum(map(len, saved(texts, add_special_tokens=False).input_ids))
    assert table.loc[("adapted", "domain"), ["domain_share", "n_tokens"]].tolist() == [0.5, n_tokens]
    assert table.loc["openai-community/gpt2", "domain_share"].isna().all()
    assert table.loc["./absent/tokenizer.json", "status"].tolist() == ["missing"] * 2


def test_a_size_that_was_not_filled_is_not_in_the_curves(finished):
    assert set(pd.read_csv(finished / "outputs/tiny/tables/vocabulary_curves.csv")["size"]) == {400, 800, 1600}


def test_seeds_are_averaged_before_they_are_correlated(finished):
    scores, metrics, correlations = (
        pd.read_csv(finished / f"outputs/tiny/tables/{name}.csv") for name in ("scores", "metrics", "correlations")
    )
    quality = scores.query("task == 'bits_per_byte' and tokenizer != 'bytes'").groupby("tokenizer")["score"].mean()
    entropy = metrics.query("metric == 'unigram_entropy' and definitions == 'corrected'").set_index("tokenizer")[
        "value"
    ]
    rows = correlations.query("metric == 'unigram_entropy' and part == 'bits_per_byte' and tasks == 'all'")
    found = rows.set_index(["way", "scope", "with_baselines"])[["n", "value"]]
    assert found.loc["corrected", "all sizes", False].tolist() == pytest.approx([8, -quality.corr(entropy)], abs=1e-3)
    assert found.loc["as published", "all sizes", True]["n"] == 11


def test_the_forecast_is_a_metric_and_nothing_here_is_blind(finished):
    metrics, forecasts, accuracy = (
        pd.read_csv(finished / f"outputs/tiny/tables/{name}.csv")
        for name in ("metrics", "forecasts", "forecast_accuracy")
    )
    assert metrics.query("metric == 'forecast'")["value"].tolist() == pytest.approx(
        forecasts["difference"].tolist(), abs=1e-5
    )
    assert set(forecasts["part"]) == {"wide, not blind"}
    trained = forecasts.query("tokenizer != 'bytes'")
    assert accuracy["spearman"][0] == pytest.approx(trained["difference"].corr(trained["actual"], "spearman"), abs=1e-3)


def test_pages_are_clean_and_linked(finished):
    front_page = (finished / "outputs/tiny/site/index.html").read_text()
    for source in (finished / "notebooks").glob("*.ipynb"):
        executed = finished / "outputs/published/notebooks" / source.name
        outputs = [output for cell in nbformat.read(executed, 4).cells for output in cell.get("outputs", [])]
        assert [output for output in outputs if output.get("name") == "stderr"] == []
        assert any("image/png" in output.get("data", {}) for output in outputs)
        assert str(finished) not in executed.read_text()
        assert f'href="{source.stem}.html"' in front_page


def test_the_record_and_the_published_site(finished, tmp_path):
    record = pd.read_csv(finished / "outputs/published/record.csv").set_index("notebook")
    seconds = sum(float(file.read_text()) for file in finished.glob("outputs/tiny/cache/score_model/*/.seconds"))
    computed = record.eval("step_core_seconds - cached_core_seconds")
    assert computed["08_model_evaluation"] == pytest.approx(seconds, abs=1.5)
    pinned = (finished / "outputs/published/requirements.txt").read_text().splitlines()
    assert {f"{name}=={version(name)}" for name in ("numba", "llvmlite", "tokenizers")} <= set(pinned)
    assert not any(line.startswith(("pytest", "tokstudy")) for line in pinned)

    shutil.copytree(finished / "outputs/published", copy_project(tmp_path) / "outputs/published")
    for source in tmp_path.glob("notebooks/*.ipynb"):
        source.unlink()
    make(tmp_path, "site", "STUDY=published")
    front_page = (tmp_path / "outputs/published/site/index.html").read_text()
    assert all(part in front_page for part in ("not testable here", "SPDX License List", "headline.png", "record.csv"))


def test_a_killed_run_resumes_to_the_same_tables(finished, tmp_path):
    project = new_project(tmp_path)
    process = start_make(project, "all", "STUDY=tiny", "NOTEBOOKS=08")
    while len(cached(project, "train_model")) < 2:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    before = cached(project)
    assert len(cached(project, "train_model")) < 11
    printed = make(project, "all", "STUDY=tiny", "NOTEBOOKS=08")
    assert "01_data" not in printed
    assert before.items() <= cached(project).items()
    assert "scores.csv" in tables(project)
    same_text = {name: table for name, table in tables(project).items() if name not in OF_THE_TEXT}
    assert same_text.items() <= tables(finished).items()
    shutil.copytree(finished / "outputs/published", project / "outputs/published")
    assert "scores (08)" in make(project, "verify", "STUDY=tiny", "NOTEBOOKS=08")
    assert "Equal: learning_curves (07), models (07)" in make(project, "verify", "STUDY=tiny", "NOTEBOOKS=07")
    assert "only in the published table: en, domain" in make(project, "verify", "STUDY=tiny", succeeds=False)

    before = cached(project)
    (project / "notebooks/studies/tiny.yml").write_text(STUDY.replace("[bpe-words, ", "[bpe-words, bpe-space_digit, "))
    make(project, "all", "STUDY=tiny", "NOTEBOOKS=07")
    added = sorted(entry.parent.name for entry in cached(project).keys() - before.keys())
    assert added == ["encode_text", "encode_text", "train_model", "train_model", "train_tokenizer"]


@pytest.fixture
def cluster(tmp_path):
    """A scheduler and two workers, each a program of its own that knows nothing of the project's folder."""
    (elsewhere := tmp_path / "elsewhere").mkdir()

    def start(*arguments):
        common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *common, "--scheduler-file", "scheduler.json"]
        return subprocess.Popen(command, cwd=elsewhere, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0"), *(start("worker", "--nthreads", "1", "--no-nanny") for _ in "ab")]
    try:
        while not (written := elsewhere / "scheduler.json").exists() or not written.read_text().strip().endswith("}"):
            assert processes[0].poll() is None
            time.sleep(0.05)
        yield json.loads(written.read_text())["address"], processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_tables(finished, cluster, tmp_path):
    (address, worker), precision = cluster, pd.read_csv(finished / "outputs/tiny/tables/models.csv")["precision"][0]
    project = new_project(tmp_path, f"{STUDY}scheduler: {address}\nprecision: {precision}\ncheckpoint_steps: 120")
    process = start_make(project, "all", "STUDY=tiny", "NOTEBOOKS=08")
    while len(cached(project, "train_model")) < 2:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    worker.kill()
    assert len(cached(project, "train_model")) < 9
    printed, _ = process.communicate(timeout=600)
    assert process.returncode == 0, printed
    for name in ("tokenizers.csv", "models.csv", "learning_curves.csv", "scores.csv", "validation.csv", "tasks.csv"):
        assert tables(project)[name] == tables(finished)[name], name
