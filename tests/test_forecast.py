import math
from collections import Counter
from itertools import accumulate

import numpy as np
import pytest
from conftest import ROOT

from tokstudy import forecast, train_tokenizers
from tokstudy.forecasting.further import cut_entropy, unsettled_share
from tokstudy.forecasting.predicting import default_bpe, shipped
from tokstudy.forecasting.signals import signals
from tokstudy.study_file import read_study


@pytest.fixture(scope="module")
def designs(speeches):
    trained = [train_tokenizers(speeches, *design) for design in (("bpe", [4096]), ("control", [4096], "cross_space"))]
    return dict(zip(["default", "control"], (tokenizer for [tokenizer] in map(dict.values, trained)), strict=True))


def test_the_default_is_zero_and_the_control_is_worse(designs, speeches):
    table = forecast(designs, speeches)
    assert table.loc["default", "difference"] == 0
    assert table.loc["control", "low"] > 0
    assert ((table["low"] < table["difference"]) & (table["difference"] < table["high"])).all()
    assert forecast({"control": designs["control"]}, speeches).equals(table.loc[["control"]])


def test_two_signals_against_plain_counting(designs, speeches):
    text = speeches.sample(150_000)
    found = signals(designs, text, designs["default"]).loc["control"]
    assert found["sample_share"] < 1

    def counted(tokenizer):
        counts = [*Counter(tokenizer.encode(text).ids.tolist()).values(), len(text)]
        limit = 3 * found["sample_share"]
        rare = sum(n * (1 if n <= limit else limit % 1 if n < limit + 1 else 0) for n in counts)
        return np.array([-math.log(sum((n / sum(counts)) ** 2 for n in counts)), rare / sum(counts)])

    expected = counted(designs["control"]) - counted(designs["default"])
    assert found[["evenness", "rare_share"]].tolist() == pytest.approx(expected, abs=2e-3)


def test_less_text_widens_the_interval_until_it_is_refused(designs, speeches):
    widths = [forecast(designs, speeches.sample(n)).eval("high - low")["default"] for n in (400_000, 140_000)]
    assert widths[1] > 1.5 * widths[0]
    with pytest.raises(ValueError, match=r"too little for a forecast; that needs about \d+ kB"):
        forecast(designs, list(speeches.sample(20_000)) * 50)


def test_it_says_what_it_cannot_forecast(hub, speeches):
    with pytest.warns(UserWarning, match="no forecast for bert"), pytest.warns(UserWarning, match="ranks gpt2 only"):
        table = forecast({"gpt2": hub("gpt2"), "bert": hub("bert")}, speeches)
    assert table[["difference", "low"]].notna().to_numpy().tolist() == [[True, False], [False, False]]


def test_the_further_signals_against_plain_counting(designs, speeches):
    text, tokenizer = speeches.sample(20_000), designs["control"]
    pieces = [tokenizer.surfaces[token] for token in tokenizer.encode(text).ids]
    spelled, cuts = b"".join(pieces), set(accumulate(map(len, pieces)))
    cases = Counter((spelled[at - 4 : at + 2], at in cuts) for at in range(4, len(spelled) - 1))
    bits = sum(n * math.log2((cases[seen, True] + cases[seen, False]) / n) for (seen, _), n in cases.items())
    assert cut_entropy(tokenizer, tokenizer.encode(text)) == pytest.approx(bits / cases.total())
    assert unsettled_share(train_tokenizers(text, "bytes")["bytes"], text) == 0
    assert 0 < unsettled_share(designs["default"], text) < 0.5


def test_it_describes_the_full_studys_model(speeches):
    study = read_study(ROOT / "notebooks/studies/full.yml")
    assert (shipped().recipe, shipped().sizes, shipped().model_bytes) == (
        study.recipe,
        list(study.sizes),
        study.model_bytes,
    )
    assert default_bpe(speeches).name == study.replicated[0]
