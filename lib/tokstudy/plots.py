"""One look for every figure: a colour for each algorithm and a marker for each pre-tokenizer."""

from typing import Any

import matplotlib as mpl
import pandas as pd
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, GREY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#555555"
_COLOURS = {"bpe": BLUE, "unigram": ORANGE, "wordpiece": GREEN}
_MARKS = {"words": ("o", "-"), "space_digit": ("s", ":"), "cross_space": ("^", "--")}


def use_style() -> None:
    mpl.rcParams.update(
        {
            "axes.grid": True,
            "axes.axisbelow": True,
            "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PINK, GREY]),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10,
            "figure.constrained_layout.use": True,
            "figure.figsize": (7.5, 4),
            "figure.titlesize": 11,
            "font.size": 9,
            "grid.alpha": 0.25,
            "legend.frameon": False,
            "lines.linewidth": 1.2,
            "lines.markersize": 5,
            "savefig.dpi": 190,
        }
    )


def family_style(family: str) -> dict[str, Any]:
    """Arguments for `plot`. The byte baseline and others' tokenizers are grey."""
    algorithm, _, pretokenizer = family.partition("-")
    marker, line = _MARKS.get(pretokenizer, ("D", "-"))
    return {"color": _COLOURS.get(algorithm, GREY), "marker": marker, "linestyle": line, "label": family}


def plot_families(axes: Axes, table: pd.DataFrame, x: str, y: str) -> None:
    """A line for each tokenizer family, through its sizes in order."""
    for family, rows in table.sort_values("vocab_size").groupby("tokenizer_family"):
        axes.plot(rows[x], rows[y], **family_style(str(family)))


def plot_by_size(axes: Axes, table: pd.DataFrame, y: str) -> None:
    plot_families(axes, table, "vocab_size", y)
    sizes = sorted(table["vocab_size"].unique())
    axes.set_xscale("log")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.set_xlabel("vocabulary entries")


def plot_intervals(axes: Axes, estimates: pd.DataFrame, **style: Any) -> None:
    """A row for each estimate, top down: its `value`, and a line from `low` to `high`."""
    rows = range(len(estimates))
    axes.hlines(rows, estimates["low"], estimates["high"], color=style.setdefault("color", GREY))
    axes.plot(estimates["value"], rows, "o", **style)
    axes.set_yticks(rows, estimates.index)
    axes.set_ylim(len(estimates) - 0.4, -0.6)
    axes.axvline(0, color="black", linewidth=0.8)


def shared_legend(figure: Figure) -> None:
    """One legend under the figure, with each label once."""
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        handles |= {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(list(handles.values()), list(handles), loc="outside lower center", ncols=min(len(handles), 3))
