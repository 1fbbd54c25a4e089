import math
import re
from html import unescape

import pandas as pd
import pytest
import tokenizers
from awkward import awkward_text
from hypothesis import given
from tokenizers import models, pre_tokenizers

from tokstudy import measure, rank, show_tokens, to_latex, update_leaderboard


def test_losing_text_never_ranks_above_keeping_it(hub, ours):
    drops = tokenizers.Tokenizer(models.BPE({"a": 0}, []))
    drops.pre_tokenizer = pre_tokenizers.ByteLevel()
    lossy = {"ሰላም": hub("mbert"), "The Cat": hub("bert"), "ﬁne": hub("xlmr"), "x" * 101: hub("mbert"), "a dog": drops}
    for text, tokenizer in lossy.items():
        table = measure({"lossy": tokenizer, "bytes": ours["bytes"]}, [text])
        assert table["n_tokens"].idxmin() == "lossy"
        for metric in ("n_tokens", "fertility", "compression_ratio_global_mean"):
            assert rank(table, metric)["rank"].to_dict() == {"bytes": 1, "lossy": 2}
        assert r"\textbf" not in next(line for line in to_latex(table).split("\n") if line.startswith("lossy"))


def test_ties_gaps_and_loss_in_another_language():
    columns = {"lost_share": 0.0, "parallel_lost_share": [0.5, 0, 0, 0], "gini_per_byte": [0, 0.2, math.nan, 0.2]}
    table = pd.DataFrame(columns, index=list("abcd"))
    assert rank(table, "gini_per_byte")["rank"].to_dict() == {"b": 1, "d": 1, "a": 3, "c": None}
    with pytest.raises(ValueError, match="higher_is_better"):
        rank(table.assign(u_mean=1), "u_mean")


TABLE = pd.DataFrame(
    {"lost_share": [0, 1e-5], "n_tokens": [1200, 900], "u_mean": [-0.5, math.nan]}, index=["a_b & 5%", "[x]|<y>"]
)


def test_latex():
    assert to_latex(TABLE, ["n_tokens", "u_mean"]).split("\n")[2:6] == [
        r"tokenizer & lost\_share & n\_tokens & u\_mean \\",
        r"\midrule",
        r"a\_b \& 5\% & \textbf{0.000} & \textbf{1,200} & $-$0.500 \\",
        r"{[}x]\textbar{}\textless{}y\textgreater{} & 1.0e-05 & 900 & -- \\",
    ]


def test_a_leaderboard_keeps_earlier_rows_and_other_files(tmp_path):
    board = tmp_path / "results.md"
    update_leaderboard(board, TABLE, "news", ["n_tokens"])
    update_leaderboard(board, TABLE[1:], "law", ["u_mean"])
    update_leaderboard(board, TABLE[1:].assign(n_tokens=7), "news", ["n_tokens"])
    rows = [[unescape(cell.strip()) for cell in line.split("|")[1:-1]] for line in board.read_text().splitlines()[2:]]
    assert [row[:2] + row[3:] for row in rows] == [
        ["law", "[x]|<y>", "–", "–"],
        ["news", "a_b & 5%", "1,200", "–"],
        ["news", "[x]|<y>", "7", "–"],
    ]
    board.write_text("# My notes")
    with pytest.raises(ValueError, match=r"results\.md"):
        update_leaderboard(board, TABLE, "news", ["n_tokens"])
    assert board.read_text() == "# My notes"


@pytest.mark.parametrize("name", ["gpt2", "bert", "xlmr"])
@given(text=awkward_text)
def test_the_viewer_shows_all_the_text_as_text(hub, name, text):
    text = f"<script>{text}$x$"
    html = show_tokens({"<i>": hub(name)}, text).html
    assert set(re.findall(r"</?(\w+)", html)) <= {"div", "span", "sub", "b"}
    shown = re.sub(r"<sub.*?</sub>|<[^>]*>", "", html.partition("tokens</div>")[2])
    assert re.sub("[·↵]", "", unescape(shown)) == re.sub("[·↵]", "", text)


def test_the_viewer_marks_shared_and_lost_characters(hub):
    assert re.search(r">雪<sub[^>]*>2</sub>", show_tokens({"gpt2": hub("gpt2")}, "a雪b").html)
    assert re.findall(r"line-through[^>]*>([^<]*)", show_tokens({"mbert": hub("mbert")}, "a ሰላም").html) == ["ሰላም"]
