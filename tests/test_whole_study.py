"""The real notebooks, on a study of a few seconds."""

import os
import signal
import time

import nbformat
import pandas as pd
import pytest
from projects import copy_project, make, start_make

STUDY = """
languages: [en]
general_sources: [sotu]
designs: [bpe-words, bpe-cross_space, unigram-words, wordpiece-space_digit]
sizes: [600, 800]
tokenizer_bytes: 60_000
metric_bytes: 30_000
model_bytes: 40_000
recipe: {width: 32, heads: 1, feed_forward_width: 32, layers: 1, steps: 200, windows_per_step: 8}
replicated: [bpe-words-600]
evaluation_bytes: 10_000
"""


def new_project(folder):
    (copy_project(folder) / "notebooks/studies/tiny.yml").write_text(STUDY)
    return folder


def tables(project):
    return {file.name: file.read_bytes() for file in (project / "outputs/tiny/tables").glob("*.csv")}


def cached(project, step="*"):
    return {entry: entry.stat().st_mtime_ns for entry in project.glob(f"outputs/tiny/cache/{step}/[!.]*")}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = new_project(tmp_path_factory.mktemp("finished"))
    assert "train_model: 100%" in make(project, "publish", "STUDY=tiny")
    return project


def test_the_tables(finished):
    scores, metrics = (pd.read_csv(finished / f"outputs/published/tables/{name}.csv") for name in ("scores", "metrics"))
    assert scores.groupby("task").size().to_dict() == {"bits_per_byte": 11, "ngram_bits_per_byte": 11}
    assert scores["score"].between(1.5, 4.5).all()
    assert scores["trunk_parameters"].nunique() == 1
    assert scores["train_bytes"].max() < 1.01 * scores["train_bytes"].min()
    assert set(scores["tokenizer"]) == set(metrics["tokenizer"])
    assert metrics.query("metric == 'tokenizer_fairness_gini'")["value"].isna().sum() == 9


def test_seeds_are_averaged_before_they_are_correlated(finished):
    scores, metrics, correlations = (
        pd.read_csv(finished / f"outputs/tiny/tables/{name}.csv") for name in ("scores", "metrics", "correlations")
    )
    quality = scores.query("task == 'bits_per_byte' and tokenizer != 'bytes'").groupby("tokenizer")["score"].mean()
    entropy = metrics.query("metric == 'unigram_entropy'").set_index("tokenizer")["value"]
    row = correlations.set_index(["metric", "scope"]).loc["unigram_entropy", "all sizes"]
    assert (row["n"], row["value"]) == (8, pytest.approx(quality.corr(entropy)))


def test_pages_are_clean_and_linked(finished):
    front_page = (finished / "outputs/tiny/site/index.html").read_text()
    for source in (finished / "notebooks").glob("*.ipynb"):
        executed = finished / "outputs/published/notebooks" / source.name
        outputs = [output for cell in nbformat.read(executed, 4).cells for output in cell.get("outputs", [])]
        assert [output for output in outputs if output.get("name") == "stderr"] == []
        assert any("image/png" in output.get("data", {}) for output in outputs)
        assert str(finished) not in executed.read_text()
        assert f'href="{source.stem}.html"' in front_page


def test_a_killed_run_resumes_to_the_same_tables(finished, tmp_path):
    project = new_project(tmp_path)
    process = start_make(project, "all", "STUDY=tiny")
    while len(cached(project, "train_model")) < 2:
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    before = cached(project)
    assert len(cached(project, "train_model")) < 11
    printed = make(project, "all", "STUDY=tiny")
    assert "01_data" not in printed
    assert before.items() <= cached(project).items()
    assert tables(project) == tables(finished)

    before = cached(project)
    (project / "notebooks/studies/tiny.yml").write_text(STUDY.replace("[bpe-words, ", "[bpe-words, bpe-space_digit, "))
    make(project, "all", "STUDY=tiny", "NOTEBOOKS=07")
    added = sorted(entry.parent.name for entry in cached(project).keys() - before.keys())
    assert added == ["train_model", "train_model", "train_tokenizer"]
