"""One look for every figure: a colour for each algorithm and a marker for each pre-tokenizer."""

import io
from collections.abc import Iterable
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from cycler import cycler
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, PINK, GREY = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#555555"
_PALETTE = (BLUE, ORANGE, GREEN, PINK, "#E69F00", "#56B4E9", GREY, "#000000")
_COLOURS = {"bpe": BLUE, "unigram": ORANGE, "wordpiece": GREEN, "morph": PINK}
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
            "svg.fonttype": "none",
            "svg.hashsalt": "tokstudy",
        }
    )


def as_png(figure: Figure) -> bytes:
    """With a palette, which takes a third of the room and looks the same."""
    figure.savefig(drawn := io.BytesIO(), format="png", pil_kwargs={"compress_level": 0})
    Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(saved := io.BytesIO(), "png")
    return saved.getvalue()


def family_style(family: str) -> dict[str, Any]:
    """Arguments for `plot`. The byte baseline and others' tokenizers are grey."""
    algorithm, _, pretokenizer = family.partition("-")
    marker, line = _MARKS.get(pretokenizer, ("D", "-"))
    return {"color": _COLOURS.get(algorithm, GREY), "marker": marker, "linestyle": line, "label": family}


def named_styles(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Arguments for `plot` that tell apart things of no family. A dollar sign in a name stays one."""
    looks = zip(names, cycle(_PALETTE), cycle("os^Dv<>PX"), strict=False)
    return {name: {"color": colour, "marker": mark, "label": name.replace("$", r"\$")} for name, colour, mark in looks}


def size_axis(axes: Axes, side: str, label: str) -> None:
    """A logarithmic axis with plain numbers."""
    axes.set(**{f"{side}scale": "log", f"{side}label": label})
    axis = getattr(axes, f"{side}axis")
    low, high = axis.get_data_interval()
    axis.set_major_locator(
        ticker.LogLocator(subs=(1,) if high > 300 * low else (1, 2, 5) if high > 6 * low else (1, 1.5, 2, 3, 5, 7))
    )
    axis.set_major_formatter(lambda value, _: f"{value:,g}")
    axis.set_minor_locator(ticker.NullLocator())


def plot_band(axes: Axes, estimates: pd.DataFrame, **style: Any) -> None:
    """A line through `value` against the index, in a band from `low` to `high`."""
    axes.plot(estimates["value"], **style)
    axes.fill_between(
        estimates.index, estimates["low"], estimates["high"], color=style["color"], alpha=0.15, linewidth=0
    )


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
    style.setdefault("marker", "o")
    axes.plot(estimates["value"], rows, linestyle="", **style)
    axes.set_yticks(rows, estimates.index, parse_math=False)
    axes.set_ylim(len(estimates) - 0.4, -0.6)
    axes.axvline(0, color="black", linewidth=0.8)


def shared_legend(figure: Figure, columns: int = 3) -> None:
    """One legend under the figure, with each label once."""
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        handles |= {label: handle for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)}
    figure.legend(list(handles.values()), list(handles), loc="outside lower center", ncols=min(len(handles), columns))


def heat_map(axes: Axes, values: pd.DataFrame, labels: pd.DataFrame | None, limit: float, label: str) -> None:
    """Blue above zero and red below, to `limit` either way. A missing cell is grey."""
    colours = mpl.colormaps["RdBu"].with_extremes(bad="#cccccc")
    image = axes.imshow(values.astype(float), cmap=colours, vmin=-limit, vmax=limit, aspect="auto")
    is_crowded = sum(max(map(len, str(name).split("\n"))) for name in values.columns) > 45
    axes.set_xticks(range(values.shape[1]), values.columns, rotation=90 * is_crowded, parse_math=False)
    axes.set_yticks(range(len(values)), values.index, parse_math=False)
    axes.grid(visible=False)
    for (row, column), text in np.ndenumerate(labels.to_numpy() if labels is not None else np.zeros((0, 0))):
        if isinstance(text, str):
            colour = "white" if abs(values.iat[row, column]) > 0.6 * limit else "black"
            axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
    if label:
        axes.figure.colorbar(image, ax=axes, label=label, shrink=0.7)
