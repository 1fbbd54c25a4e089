"""The Makefile and the runner, on notebooks of a few lines."""

import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from projects import copy_project, make

WRITE = "run.write_table('numbers', pd.DataFrame({'seed': [run.study.seed]}))"
PIPELINE = "01_first: {tables: [numbers]}\n02_second: {needs: [01_first], tables: [numbers]}\n"


def write_notebook(project, name, *sources):
    opening = f"import pandas as pd\nfrom tokstudy.notebook import begin\nrun = begin({name!r}, study, seed=seed)"
    cells = [
        new_markdown_cell(f"# {name}"),
        new_code_cell("study = 'quick'\nseed = None", metadata={"tags": ["parameters"]}),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(
        cells=cells + [new_code_cell(s) for s in (opening, *sources)], metadata={"kernelspec": kernel}
    )
    nbformat.write(notebook, project / f"notebooks/{name}.ipynb")


def papermill(project, name, *arguments):
    command = [sys.executable, "-m", "papermill", f"{name}.ipynb", "../by_hand.ipynb", *arguments]
    return subprocess.run(command, cwd=project / "notebooks", capture_output=True, text=True)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "a project").mkdir()
    project = copy_project(tmp_path / "a project")
    (project / "notebooks/pipeline.yml").write_text(PIPELINE)
    write_notebook(project, "01_first", WRITE)
    write_notebook(project, "02_second", "run.read_table('numbers')", WRITE)
    return project


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([WRITE, "1 / 0"], "ZeroDivisionError"),
        ([WRITE, "import sys; sys.exit(0)", "pass"], "exited before its end"),
        ([WRITE, "raise SystemExit"], "exited before its end"),
        ([WRITE, "import os; os._exit(0)"], "Kernel died"),
        (["pass"], "did not write outputs/quick/tables/parts/numbers/01_first.csv"),
    ],
)
def test_a_bad_notebook_fails_every_time(project, cells, message):
    stale = project / "outputs/quick/tables/parts/numbers/01_first.csv"
    stale.parent.mkdir(parents=True)
    stale.write_text("seed\n9\n")
    write_notebook(project, "01_first", *cells)
    for _ in range(2):
        assert message in make(project, "quick", succeeds=False)
    assert [file.name for file in (project / "outputs/quick/notebooks").iterdir()] == ["01_first.unfinished.ipynb"]
    if "Error" in message:
        assert message in (project / "outputs/quick/notebooks/01_first.unfinished.ipynb").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["all", "STUDY=qiuck"], "nearest is 'quick'"),
        (["clean", "STUDY=.."], "unknown study"),
        (["quick", "NOTEBOKS=01"], "nearest is 'NOTEBOOKS'"),
        (["quick", "NOTEBOOKS=01_frist"], "nearest is '01_first'"),
        (["quick", "steps=5"], "set steps in notebooks/studies/quick.yml"),
        (["all", "STUDY=typo"], "nearest is 'seed'"),
    ],
)
def test_a_mistake_fails_before_any_work(project, arguments, message):
    studies = project / "notebooks/studies"
    (studies / "typo.yml").write_text((studies / "quick.yml").read_text().replace("seed: 0", "sead: 0"))
    assert message in make(project, *arguments, succeeds=False)
    assert not (project / "outputs").exists()


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("01_first", ["-p", "sead", "3"], "the nearest is 'seed'"),
        ("01_first", ["-p", "seed", "false"], "valid integer, not 'false'"),
        ("02_second", [], "make all STUDY=quick NOTEBOOKS=01_first"),
    ],
)
def test_a_notebook_run_by_hand_explains_itself(project, name, arguments, message):
    result = papermill(project, name, *arguments)
    assert result.returncode != 0
    assert message in result.stderr


def test_make_redoes_just_what_is_out_of_date(project):
    def ran(*arguments):
        return [line.split()[0] for line in make(project, *arguments).splitlines() if " took " in line]

    assert ran("quick", "NOTEBOOKS=01") == ["01_first"]
    assert ran("quick") == ["02_second"]
    assert ran("quick") == []
    write_notebook(project, "02_second", WRITE)
    assert ran("quick") == ["02_second"]

    assert papermill(project, "01_first", "-p", "seed", "3").returncode == 0
    assert (project / "outputs/quick/tables/parts/numbers/01_first.csv").read_text() == "seed\n3\n"
    assert ran("publish") == ["01_first", "02_second"]
    assert (project / "outputs/published/tables/numbers.csv").read_text() == "seed\n0\n0\n"

    study = project / "notebooks/studies/quick.yml"
    study.write_text(study.read_text().replace("seed: 0", "seed: 5"))
    assert ran("publish", "NOTEBOOKS=01") == ["01_first"]
    assert (project / "outputs/quick/tables/numbers.csv").read_text() == "seed\n5\n"
    assert (project / "outputs/published/tables/numbers.csv").read_text() == "seed\n5\n0\n"

    assert ran("site") == []
    study.with_name("other.yml").write_text(study.read_text())
    assert ran("all", "STUDY=other", "NOTEBOOKS=01") == ["01_first"]
    assert "Withdrawing 02_second of the quick study" in make(project, "publish")
    assert (project / "outputs/published/tables/numbers.csv").read_text() == "seed\n5\n"

    make(project, "clean")
    assert sorted(folder.name for folder in (project / "outputs").iterdir() if folder.is_dir()) == [
        "other",
        "published",
    ]


def test_languages_are_published_one_by_one_and_reused(project):
    def ran(*arguments):
        return [line.split()[0] for line in make(project, *arguments).splitlines() if " took " in line]

    def table(folder, name):
        return (project / f"outputs/{folder}/tables/{name}.csv").read_text().split()[1:]

    def write_first(value):
        rows = f"pd.DataFrame({{'language': run.study.languages, 'value': {value}}})"
        write_notebook(project, "01_first", f"run.write_table('numbers', {rows})")

    pipeline = "01_first: {tables: [numbers]}\n02_second: {needs: [01_first], tables: [total], pools_languages: true}"
    (project / "notebooks/pipeline.yml").write_text(pipeline)
    total = "run.write_table('total', run.read_table('numbers')[['value']].agg(['%s']))"
    write_notebook(project, "02_second", total % "sum")
    write_first(1)
    assert "nearest is 'fi'" in make(project, "all", "LANGUAGES=fin", succeeds=False)
    assert ran("all", "LANGUAGES=en fi") == ["01_first", "02_second"]
    assert ran("publish") == []

    write_first(2)
    assert ran("all", "LANGUAGES=fi,hu") == ["01_first", "02_second"]
    assert "Not publishing 02_second" in make(project, "publish")
    assert (table("published", "numbers"), table("published", "total")) == (["en,1", "fi,2", "hu,2"], ["2"])

    write_first(4)
    assert ran("reuse") == []
    write_notebook(project, "02_second", total % "max")
    assert ran("all") == ["02_second"]
    assert (table("full", "numbers"), table("full", "total")) == (["en,1", "fi,2", "hu,2"], ["2"])
    assert "reused from the published run" in (project / "outputs/full/site/01_first.html").read_text()
    assert "are reused from the published run" in (project / "outputs/full/site/02_second.html").read_text()

    write_notebook(project, "02_second", total % "sum")
    assert ran("reuse", "LANGUAGES=th") == ["01_first", "02_second"]
    assert ran("publish") == []
    assert (table("published", "numbers"), table("published", "total")) == (["en,1", "fi,2", "hu,2", "th,4"], ["9"])
    assert ran("all") == ["01_first", "02_second"]
    assert table("full", "total") == [str(13 * 4)]


def test_results_of_other_code_are_not_published_again(project):
    work = "run.cache.run(steps.run_morfessor, {0: {'words': ['ab', 'abc'], 'seed': 0}})"
    write_notebook(project, "01_first", "from tokstudy import steps", work, WRITE)
    make(project, "publish", "STUDY=quick")
    assert "has changed" not in make(project, "reuse", "STUDY=quick")

    executed = nbformat.read(file := project / "outputs/published/notebooks/01_first.ipynb", 4)
    executed.metadata.tokstudy.steps["run_morfessor"] = "of other code"
    nbformat.write(executed, file)
    assert "run_morfessor has changed since 01_first" in make(project, "reuse", "STUDY=quick")
    assert "first run `make all STUDY=quick NOTEBOOKS=01_first`" in make(project, "publish", succeeds=False)
