import pandas as pd
import pytest
from conftest import ROOT

from tokstudy import analysis
from tokstudy.outside import timtc
from tokstudy.study_file import read_study

METRICS = (
    "suite,language,tokenizer,tokenizer_family,vocab_size,definitions,metric,value\nmine,nan,NA,f,100,corrected,m,\n"
)
SCORES = (
    "suite,language,tokenizer,model,seed,parameters,trunk_parameters,train_flops,train_bytes,family,task,score,stderr,"
    "higher_is_better,chance,items\nmine,nan,NA,a,0,1e6,,,,nlu,t,0.5,,TRUE,0.25,10\n"
)


def structure():
    """The tokenizers of the full study and of TIMTC, without the baselines."""
    study = read_study(ROOT / "notebooks/studies/full.yml")
    ours = [
        ("wide", code, design, size)
        for code in study.languages
        for design in study.designs_for(code)
        for size in study.sizes
    ]
    ours += [
        ("deep", "en", name.rpartition("-")[0], int(name.rpartition("-")[2])) for name in study.deep.deep_tokenizers
    ]
    theirs = [("timtc", "en", row.tokenizer_family, row.size) for row in timtc.described().itertuples()]
    rows = pd.DataFrame(ours + theirs, columns=["suite", "language", "tokenizer_family", "size"])
    rows["tokenizer"] = rows["tokenizer_family"] + rows["size"].astype(str)
    return rows[~rows["tokenizer_family"].str.startswith("control")]


@pytest.mark.parametrize("family_share", [0.3, 0.95])
@pytest.mark.parametrize(
    "part", ["size > 0", "suite == 'wide'", "suite == 'timtc'", "suite == 'deep'", "language == 'fi'"]
)
def test_tests_keep_their_level_and_intervals_cover(part, family_share):
    rows = structure().query(part)
    null, planted = (analysis.simulate(rows, r, family_share, "within a size", 1000) for r in (0, 0.6))
    assert (null["p"] < 0.05).mean() <= 0.07
    assert ((planted["low"] < 0.6) & (planted["high"] > 0.6)).mean() >= 0.93
    assert planted["value"].median() == pytest.approx(0.6, abs=0.1)
    assert (planted["p"] < 0.05).mean() > (0.8 if rows["tokenizer_family"].nunique() > 20 else 0.05)


def own_suite(folder, metrics=METRICS, scores=SCORES):
    (folder / "metrics.csv").write_bytes(metrics.encode())
    (folder / "scores.csv").write_bytes(scores.encode())
    return analysis.read_suite(folder)


def test_a_readers_tables_as_a_spreadsheet_saves_them(tmp_path):
    metrics, scores = own_suite(tmp_path)
    assert scores[["language", "tokenizer", "score", "higher_is_better"]].to_numpy().tolist() == [
        ["nan", "NA", 0.5, True]
    ]
    assert metrics["value"].isna().all()
    saved = "\ufeff" + SCORES.replace(",", ";").replace("suite", "Suite").replace("\n", "\r\n") + ";" * 15
    pd.testing.assert_frame_equal(own_suite(tmp_path, scores=saved)[1], scores)


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (SCORES.replace("0.5", '"0,5"'), "scores.csv, row 1: score is '0,5', not a number"),
        (SCORES.replace("TRUE", "yes"), "row 1: higher_is_better is 'yes'"),
        (SCORES.replace("stderr", "se"), "scores.csv needs the columns stderr"),
        (SCORES + SCORES.split("\n")[1], "row 2: task is 't', not a new one"),
        (SCORES.replace(",NA,", ",other,"), "metrics.csv has no row for mine, nan, other"),
    ],
)
def test_bad_tables_name_the_file_and_the_cause(tmp_path, scores, message):
    with pytest.raises(ValueError, match=message):
        own_suite(tmp_path, scores=scores)
