"""`make report` and `tokstudy new`, as a user runs them."""

import csv
import json
import re
import subprocess
import sys
from html.parser import HTMLParser

import pandas as pd
import pytest
from awkward import awkward_text
from hypothesis import given
from projects import make
from transformers import AutoTokenizer

from tokstudy.pipeline import reporting
from tokstudy.pipeline.scaffolding import new
from tokstudy.reports.handover import hand_over
from tokstudy.reports.page import Page

HOSTILE = ["<script>alert(1)</script>", "$\\frac{a}{b}$", "=SUM(A1:A9)+cmd|'x'", "<|start of text|>", "<img/src=x>"]
FOLDER = 'it\'s "نص" $HOME $(shell touch ran) `touch ran` #1'


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = tmp_path_factory.mktemp("new") / "my study"
    subprocess.run([sys.executable, "-m", "tokstudy", "new", project], check=True)
    return project


@pytest.fixture(scope="module")
def report(project, speeches, ours):
    (project / FOLDER).mkdir()
    with (project / FOLDER / "texts.csv").open("w", encoding="utf-8-sig", newline="") as file:
        rows = [(f"{HOSTILE[n % 5]} {text}", "A remark.") for n, text in enumerate(speeches)]
        csv.writer(file, delimiter=";").writerows([["Our texts"], ["Speech", "Remark"], *rows])
    ours["bpe-words"].save(project / FOLDER / "$x^$ <b>")
    assert "'Speech', 'Remark'; name one with COLUMN=" in make(
        project, "report", f"TEXT={FOLDER}/texts.csv", succeeds=False
    )
    compared = f"TOKENIZERS=google-bert/bert-base-uncased, {FOLDER}/$x^$ <b>"
    make(project, "report", f"TEXT={FOLDER}/texts.csv", "COLUMN=speech", compared)
    return project / "outputs/report"


def test_the_page_leads_with_the_tokenizer_that_is_handed_over(report):
    page, table = Parsed((report / "report.html").read_text()), pd.read_csv(report / "tables/candidates.csv")
    assert "too little to judge more than 1,536 entries" in page.text
    offered = table.query("vocab_size <= 1536")
    tied = offered[offered["difference"] <= offered["high"].iloc[0]]
    chosen = tied.loc[tied["tokens_a_kb"].idxmin()]
    assert re.search(rf"text\?\s*RecommendationUse {chosen['tokenizer']},", page.text)
    assert len(AutoTokenizer.from_pretrained(report / "tokenizer")) == chosen["vocab_size"]
    assert ("cannot be told apart" in page.text) == (len(tied) > 1)
    assert pd.read_csv(report / "tables/existing.csv")["bytes lost"].gt(0).tolist() == [True, False]
    assert sorted(path.name for path in report.parent.rglob("*") if path.parent in (report, report.parent)) == [
        "report",
        "report.html",
        "tables",
        "tokenizer",
    ]


def test_text_stays_text(report):
    page = Parsed((report / "report.html").read_text())
    assert not {"script", "link", "a"} & {tag for tag, _ in page.tags}
    assert all(attributes["src"].startswith("data:image/svg") for tag, attributes in page.tags if tag == "img")
    assert all(text in page.text for text in (HOSTILE[0], HOSTILE[2], "$x^$ <b>"))
    assert "'" + HOSTILE[2] in set(pd.read_csv(report / "tables/faults.csv")["word"])
    assert not list(report.parent.parent.rglob("ran"))


@pytest.fixture(scope="module")
def exported(report):
    return AutoTokenizer.from_pretrained(report / "tokenizer")


@given(text=awkward_text)
def test_the_exported_tokenizer_gives_back_any_text(exported, text):
    assert exported.decode(exported.encode(text)) == text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "make report TEXT=path"),
        (["TEXT=absent"], "TEXT=absent: no such file"),
        (["TEXT=Makefile", "COLUM=a"], "the nearest is 'COLUMN'"),
        (["TEXT=Makefile"], "Makefile has [0-9] kB .* at least 200 kB is needed"),
    ],
)
def test_a_mistake_is_explained_and_harms_no_report(project, report, arguments, message):
    before = (report / "report.html").read_bytes()
    printed = make(project, "report", *arguments, succeeds=False)
    assert re.search(message, printed)
    assert "Traceback" not in printed
    assert (report / "report.html").read_bytes() == before


def test_an_earlier_report_is_kept(ours, tmp_path):
    for title in "abc":
        hand_over(tmp_path, Page(title), ours["bytes"], {"table": pd.DataFrame({"title": [title]})})
    assert (tmp_path / "tables/table.csv").read_text() == "title\nc\n"
    assert sorted(file.read_text() for file in tmp_path.glob("earlier/*/tables/table.csv")) == [
        "title\na\n",
        "title\nb\n",
    ]


def test_a_list_of_tokenizers_may_hold_paths_with_spaces(tmp_path):
    (folder := tmp_path / "a, b c").mkdir()
    assert reporting._tokenizers(f"one/two,{folder}  three/four,") == ["one/two", str(folder), "three/four"]


def test_new_lays_out_a_project_and_overwrites_nothing(project, tmp_path):
    assert len(json.loads((project / "notebooks/11_recommendation.ipynb").read_text())["cells"]) > 10
    targets = make(project, "help")
    assert ("make quick" in targets, "make lint" in targets) == (True, False)
    (tmp_path / "Makefile").write_text("mine")
    with pytest.raises(FileExistsError, match="Makefile exists"):
        new(tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("Makefile", "mine")]
