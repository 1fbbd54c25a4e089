"""`verify`, on tables written by hand."""

import shutil

import nbformat
import numpy as np
import pandas as pd
import pytest

from tokstudy.core.files import write_file
from tokstudy.pipeline.differences import differences, seed_limits
from tokstudy.pipeline.verifying import verify
from tokstudy.project import Project

PIPELINE = """
01_data: {tables: [corpus, total], pools_languages: [total]}
07_model_training: {tables: [models], follows_models: true}
08_model_evaluation: {needs: [07_model_training], tables: [validation, summary], follows_models: true}
"""
NOISE = 0.002


def write_run(outputs, languages=("en", "fi", "tr"), weights="a", seed=0):
    models = pd.MultiIndex.from_product([languages, ["bpe", "unigram"], range(4)]).to_frame(False)
    models.columns = ["language", "tokenizer", "seed"]
    bits = {code: 2 + np.random.default_rng([seed, *code.encode()]).normal(0, NOISE, 8) for code in languages}
    validation = pd.concat(
        [
            models.assign(task="bits_per_byte", score=np.concatenate(list(bits.values()))),
            models.assign(task="ngram_bits_per_byte", score=2.1),
        ]
    )
    tables = {
        ("corpus", "01_data"): pd.DataFrame({"language": languages, "bytes": 1000}),
        ("total", "01_data"): pd.DataFrame({"bytes": [1000 * len(languages)]}),
        ("models", "07_model_training"): models.assign(parameters=9, weights=weights, key=outputs.folder.name),
        ("validation", "08_model_evaluation"): validation,
        ("summary", "08_model_evaluation"): pd.DataFrame({"seed": [seed]}),
    }
    content = nbformat.v4.new_notebook(metadata={"papermill": {"parameters": {"study": "full"}}})
    for (name, notebook), table in tables.items():
        outputs.tables.write(name, notebook, table)
        write_file(outputs.executed(notebook), nbformat.writes(content).encode())
    write_file(outputs.selection_file, " ".join(languages if len(languages) < 3 else []).encode())
    write_file(outputs.folder / "site/index.html", b"")
    outputs.tables.join()


def change(outputs, name, notebook, edit):
    outputs.tables.write(name, notebook, edit(pd.read_csv(outputs.tables.part(name, notebook))))
    outputs.tables.join()


@pytest.fixture
def run(tmp_path):
    write_file(tmp_path / "notebooks/pipeline.yml", PIPELINE.encode())
    for line in PIPELINE.strip().splitlines():
        (tmp_path / f"notebooks/{line.partition(':')[0]}.ipynb").touch()
    write_run(Project(tmp_path).outputs("published"))
    write_run(outputs := Project(tmp_path).outputs("full"))
    return outputs


def listed(outputs):
    with pytest.raises(ValueError, match=r"differences\.txt lists it all"):
        verify(outputs, [], [])
    return (outputs.folder / "differences.txt").read_text().splitlines()


def test_an_equal_run_passes_whole_or_in_part(run, capsys):
    verify(run, [], [])
    assert "All 77 rows" in capsys.readouterr().out
    write_run(run, ["fi"])
    verify(run, [], [])
    printed = capsys.readouterr().out
    assert "All 26 rows" in printed
    assert "since they pool all languages: total (01)" in printed


@pytest.mark.parametrize(
    ("edit", "line"),
    [
        (lambda t: t.assign(bytes=[1000, 1001, 1000]), "fi: bytes is 1001, published 1000"),
        (lambda t: t.assign(bytes=[1000, None, 1000]), "fi: bytes is nan, published 1000"),
        (lambda t: t.drop(1), "only in the published table: fi"),
        (lambda t: pd.concat([t, t[:1]]), "only in this run: en"),
        (lambda t: t.drop(columns="bytes"), "the column bytes is only in the published table"),
    ],
)
def test_a_change_fails_and_is_named(run, edit, line):
    change(run, "corpus", "01_data", edit)
    assert listed(run) == [f"corpus (01): {line}"]


@pytest.mark.parametrize("side", ["full", "published"])
def test_a_joined_table_that_was_edited_fails(run, side):
    file = run.project.outputs(side).tables.folder / "corpus.csv"
    file.write_text(file.read_text().replace("fi,1000", "fi,1001"))
    assert listed(run) == [f"outputs/{side}/tables/corpus.csv: no part has the row fi,1001"]


def test_the_same_weights_must_give_the_same_scores(run):
    change(run, "validation", "08_model_evaluation", lambda t: t.assign(score=t["score"] + 1e-6 * (t.index == 3)))
    assert len(listed(run)) == 1


def test_other_weights_may_move_a_model_as_a_seed_does_and_no_more(run, capsys):
    write_run(run, ["tr"], weights="b", seed=1)
    verify(run, [], [])
    assert "Within seed noise, from models with other weights: models (07), validation (08)" in capsys.readouterr().out
    change(run, "validation", "08_model_evaluation", lambda t: t.assign(score=t["score"] + 15 * NOISE * (t.index == 3)))
    change(run, "validation", "08_model_evaluation", lambda t: t.assign(score=t["score"] + 1e-6 * (t.index == 9)))
    change(run, "models", "07_model_training", lambda t: t.assign(parameters=t["parameters"] + (t.index == 0)))
    parameters, bits, counted = listed(run)
    assert "parameters is 10" in parameters
    assert "tr, bpe, bits_per_byte, seed 3" in bits
    assert "ngram_bits_per_byte, seed 1" in counted


def test_nothing_passes_by_default(run):
    for notebook in run.finished():
        write_file(run.reuse_mark(notebook), b"")
    with pytest.raises(ValueError, match="nothing to compare"):
        verify(run, [], [])
    shutil.rmtree(run.folder)
    with pytest.raises(ValueError, match="01_data has not run here"):
        verify(run, ["01"], [])


def test_the_limits_pass_other_seeds_as_often_as_they_promise():
    random, replicas = np.random.default_rng(0), pd.Series(np.arange(39) // 3)
    scale, alarms = 1.0 + replicas, []
    for _ in range(300):
        old, new = (scale * random.normal(1, 0.01, len(scale)) for _ in "ab")
        alarms.append(((old - new).abs() > seed_limits(old, scale, replicas, replicas * 0)).any())
    assert np.mean(alarms) < 0.03


def test_texts_that_look_like_numbers_or_gaps_are_told_apart():
    table = pd.DataFrame({"word": ["nan", None, "1"], "count": [1, 2, 3]})
    assert list(differences(table, table[::-1])) == []
