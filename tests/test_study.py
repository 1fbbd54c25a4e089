import pytest
from conftest import ROOT
from pydantic import ValidationError

from tokstudy.forecasting.predicting import shipped
from tokstudy.study_file import PARAMETERS, read_study
from tokstudy.tokenizers.designs import DESIGNS

QUICK = ROOT / "notebooks/studies/quick.yml"


@pytest.fixture
def edited(tmp_path):
    def edit(old, new):
        before, found, after = QUICK.read_text().rpartition(old)
        assert found
        (tmp_path / "mine.yml").write_text(before + new + after)
        return read_study(tmp_path / "mine.yml")

    return edit


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed: 0", "sead: 0", "unknown parameter 'sead'; the nearest is 'seed'"),
        ("  respelling:", "  respeling:", "nearest is 'respelling'"),
        ("[spdx]", "[]", "adaptation needs en"),
        ("seed: 0", "grid: [1]", "'grid' belongs under `morphology:`"),
        ("  heads:", "  haeds:", "nearest is 'heads'"),
        ("seed: 0", "steps: 10", "'steps' belongs under `recipe:`"),
        ("seed: 0", "seed: '3'", "seed: .*integer, not '3'"),
        ("seed: 0", "seed: true", "seed: .*integer, not True"),
        ("seed: 0", "seed: 0\nseed: 1", "duplicate key"),
        ("seed: 0", "precision: bf16", "nearest is 'bfloat16'"),
        ("  heads:", "  context_unit: token\n  heads:", "nearest is 'tokens'"),
        ("- bpe-words", "- bpe-word", "nearest is 'bpe-words'"),
        ("\nlanguages: [en]", "\nlanguages: [en, no]", "unknown language 'no'"),
        ("[en]", "en", r"languages: should be a list, such as \[en\]"),
        ("[750, 1500, 3000]", "'[1024, 2048]'", "sizes: should be a list"),
        ("[750, 1500, 3000]", "[1024, 2048, 2048]", "2048 twice"),
        ("[750, 1500, 3000]", "[300, 1024, 2048]", "wordpiece takes 513"),
        ("[bpe-words-1500,", "[bpe-words-1550,", "nearest is 'bpe-words-1500'"),
        ("heads: 2", "heads: 3", "multiple of twice the heads"),
        ("[sotu]", "[sotu", "not valid YAML"),
    ],
)
def test_a_bad_study_names_its_file_and_the_remedy(edited, old, new, message):
    with pytest.raises(ValueError, match=f"(?s)mine.yml.*{message}"):
        edited(old, new)


def test_each_blind_language_has_two_designs_that_the_forecast_never_saw():
    study = read_study(QUICK.with_stem("full"))
    seen = {design for language in shipped().languages for design in study.designs_for(language)}
    blind = [language for language in study.modelled if language not in shipped().languages]
    assert [len(set(study.designs_for(language)) - seen) for language in blind] == [2] * 9
    for language in study.languages:
        algorithms, cuts = map(set, zip(*(DESIGNS[design] for design in study.designs_for(language)), strict=True))
        assert (algorithms >= {"bpe", "unigram", "wordpiece", "control"}, len(cuts)) == (True, 3)


def test_the_paper_studys_models_have_their_sizes():
    recipes = [suite.recipe for suite in read_study(QUICK.with_stem("paper")).suites.values()]
    sizes = [r.width * (32_768 + r.layers * (4 * r.width + 3 * r.feed_forward_width)) for r in recipes]
    assert sizes == pytest.approx([130e6, 350e6], rel=0.03)


def test_scientific_notation_is_a_number(edited):
    assert edited("  heads:", "  trunk_rate: 1e-3\n  heads:").recipe.trunk_rate == 0.001


def test_a_file_saved_on_windows_is_the_same_study(tmp_path):
    (tmp_path / "mine.yml").write_text(QUICK.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert read_study(tmp_path / "mine.yml") == read_study(QUICK)


def test_overrides_are_checked_and_the_study_is_frozen():
    study = read_study(QUICK, {"steps": 7, "model_bytes": 20_000})
    assert (study.recipe.steps, study.model_bytes, study.recipe.width) == (
        7,
        20_000,
        read_study(QUICK).recipe.width,
    )
    with pytest.raises(ValueError, match=r"recipe\.steps: .*not '7'"):
        read_study(QUICK, {"steps": "7"})
    with pytest.raises(ValidationError, match="frozen"):
        study.seed = 1


def test_every_parameter_is_documented():
    page = (ROOT / "docs/studies.md").read_text()
    assert [name for name in PARAMETERS if f"`{name}`" not in page] == []
