"""The published results, and the README's account of them."""

import re

import nbformat
import pandas as pd
import pytest
from conftest import ROOT

from tokstudy.core.tables import read_csv
from tokstudy.project import Project

PUBLISHED = Project(ROOT).outputs("published")
README = (ROOT / "README.md").read_text()
NAMES = r"\]\([^)]*\)|95% intervals|5-gram|350M|130M|F1"
NUMBER = r"-?\d(?:[\d,.]*\d)?"


def table(name):
    return read_csv(PUBLISHED.tables.folder / f"{name}.csv")


def with_interval(rows, digits=2, scale=1, columns=("value", "low", "high")):
    [(value, *ends)] = rows[list(columns)].to_numpy() * scale
    return [f"{number:.{digits}f}" for number in (value, *sorted(ends))]


def on_metrics():
    rows = table("correlations").query("tasks == 'all' and cut == 'pooled'")
    published, ours = rows.query("way == 'as published'"), rows.query("way == 'corrected' and not with_baselines")
    significant = (ours["p_corrected"] < 0.05).groupby(ours["scope"]).sum()
    ratios = table("seed_noise")["ratio"]
    yield from (len(ratios), (published["p_corrected"] < 0.05).sum(), len(published))
    yield from (significant["all sizes"], significant["within a size"])
    rank = table("correlations").query("cut == 'pooled' and metric == 'average_token_rank' and not with_baselines")
    rank = rank.query("tasks == 'above chance'")
    assert rank["p_corrected"].max() < 0.05
    yield from with_interval(rank.query("scope == 'all sizes'"))
    yield (table("models")["suite"] == "wide").sum()
    yield from (f"{ratios.min():.0f}", f"{ratios.max():.0f}")


def on_the_forecast():
    for _, rows in (
        table("forecast_accuracy").query("part == 'blind' and subset == 'without controls'").groupby("scope")
    ):
        # Of nine values, the second and the eighth hold the median with a probability of 96%.
        _, low, _, _, median, _, _, high, _ = sorted(rows["spearman"])
        yield from (f"{value:.2f}" for value in (median, low, high))
    rivals = table("forecast_rivals").query("part == 'blind'").dropna(subset="value")
    ahead = rivals.query("scope == 'all sizes'").set_index("rival").eval("p_corrected < 0.05 and value > 0")
    assert not ahead["a plain 5-gram"]
    yield from (ahead.sum(), len(ahead), *rivals.query("rival == 'a plain 5-gram'")["theirs"].map("{:.2f}".format))
    yield from with_interval(table("forecast_timtc").query("scope == 'all sizes' and predictor == 'difference'"))


def on_the_domain():
    half = table("domain_sweep").query("size == size.max() and domain_share == 0.5")
    yield from with_interval(half.query("test_set == 'domain'"), 1, 100)
    yield from with_interval(half.query("test_set == 'general'"), 1, -100)
    yield from with_interval(table("domain_selection").query("n_bytes == 1e6").nsmallest(1, "validation"), 1, 100)
    masked = table("domain_model_gains").query("test_set == 'domain' and measure == 'whole word'")
    yield from with_interval(masked, 1, 100 / masked["general"].item())


def on_morphology():
    ranges = table("vocabulary_range").query("algorithm == 'bpe' and text == 'all' and lexicon == 'IMDP as published'")
    for end in (ranges["grid_end"].max(), ranges["grid_end"].min()):
        elbows = ranges.loc[ranges["grid_end"] == end, "elbow"]
        yield from (f"{size:,.0f}" for size in (elbows.min(), elbows.max(), end))
    cheapest = table("vocabulary_cost").query("model == '130M' and excess == 0")["size"]
    yield from (f"{cheapest.min():,}", f"{cheapest.max():,}")
    purity = table("purity").set_index("lexicon")
    hu = purity.query("language == 'hu' and half == 'test' and list != 'dictionary'")
    yield from hu.loc[["IMDP as published", "candidates of up to 4 letters"], "f1"].map("{:.2f}".format)
    yield from with_interval(hu.loc[["default"]], columns=["f1", "f1_low", "f1_high"])
    et = purity.query("language == 'et' and list == 'dictionary'")
    yield from et.loc[["default", "IMDP as published"], "f1"].map("{:.2f}".format)


def test_every_figure_of_the_readmes_findings_is_that_of_the_tables():
    findings = re.sub(NAMES, "", README.partition("## Findings")[2].partition("\n## ")[0])
    expected = [*on_metrics(), *on_the_forecast(), *on_the_domain(), *on_morphology()]
    assert re.findall(NUMBER, findings) == list(map(str, expected))


def test_the_blind_test_scored_the_committed_forecasts():
    scored = table("forecasts").query("part == 'blind'").set_index(["language", "tokenizer"])
    committed = read_csv(ROOT / "notebooks/blind_forecasts.csv").set_index(["language", "tokenizer"])
    columns = ["difference", "low", "high"]
    pd.testing.assert_frame_equal(scored[columns].sort_index(), committed[columns].sort_index(), atol=1e-5)
    assert scored["actual"].notna().all()


@pytest.mark.parametrize("notebook", Project(ROOT).stages)
def test_a_published_notebook_is_clean_and_has_a_figure(notebook):
    content = nbformat.read(PUBLISHED.executed(notebook), 4)
    outputs = [output for cell in content.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"] == []
    shown = [output.get("text", "") for output in outputs]
    shown += [text for output in outputs for kind, text in output.get("data", {}).items() if kind.startswith("text/")]
    assert re.findall(r"(?<![\w.])/(?:home|tmp|root|work|Users)/\S*|site-packages|%\||Warning", "".join(shown)) == []
    prose = "".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
    assert not re.search(r"\bnan\b", prose)
    assert re.fullmatch("[0-9a-f]{12}", content.metadata.tokstudy.commit)


def test_it_fits_in_30_megabytes():
    files = [file for file in PUBLISHED.folder.rglob("*") if "site" not in file.relative_to(PUBLISHED.folder).parts]
    assert sum(file.stat().st_size for file in files) < 30_000_000


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_the_manuals_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / (target or page.name)
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
