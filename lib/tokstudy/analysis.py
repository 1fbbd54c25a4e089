"""What the analyses of any suite share: reading its two tables, and correlating within its groups of models."""

from pathlib import Path

import numpy as np
import pandas as pd

from tokstudy.core.tables import DEFINITIONS, REQUIRED_COLUMNS
from tokstudy.statistics import family_correlations
from tokstudy.text.opening import read_table
from tokstudy.tokenizers.families import is_baseline, size_classes

GROUP = ["suite", "language"]
"""Models are comparable within these."""
TOKENIZER = [*GROUP, "tokenizer"]
SCOPES = ("all sizes", "within a size")
_NUMBERS = "vocab_size value seed parameters trunk_parameters train_flops train_bytes score stderr chance items"
_IDENTITY = {"metrics": [*TOKENIZER, "definitions", "metric"], "scores": [*TOKENIZER, "model", "seed", "task"]}


def read_suite(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `metrics.csv` and `scores.csv` of a reader's own models, checked."""
    metrics, scores = (_checked(folder / f"{name}.csv", name) for name in ("metrics", "scores"))
    unmeasured = scores[TOKENIZER].merge(metrics[TOKENIZER].drop_duplicates(), how="left_anti")
    if len(unmeasured):
        raise ValueError(f"{folder / 'metrics.csv'} has no row for {', '.join(unmeasured.iloc[0])}, which has scores")
    return metrics, scores


def _checked(file: Path, name: str) -> pd.DataFrame:
    table = read_table(file).loc[lambda rows: rows.ne("").any(axis=1)]
    if missing := [column for column in REQUIRED_COLUMNS[name].split() if column not in table]:
        raise ValueError(f"{file} needs the columns {', '.join(missing)}")

    def require(column: str, is_valid: pd.Series, expected: str) -> None:
        if not is_valid.all():
            row = is_valid.idxmin()
            raise ValueError(f"{file}, row {row + 1}: {column} is {table.at[row, column]!r}, not {expected}")

    for column in _IDENTITY[name]:
        require(column, table[column] != "", "a name")
    require(
        _IDENTITY[name][-1], ~table.duplicated(_IDENTITY[name]), "a new one for its " + ", ".join(_IDENTITY[name][:-1])
    )
    for column in table.columns.intersection(_NUMBERS.split()):
        numbers = pd.to_numeric(table[column], errors="coerce")
        may_be_empty = column not in ("vocab_size", "parameters")
        require(column, np.isfinite(numbers) | (table[column].str.lower().isin(["", "nan"]) & may_be_empty), "a number")
        table[column] = numbers
    if name == "metrics":
        require("definitions", table["definitions"].isin(DEFINITIONS), " or ".join(DEFINITIONS))
        return table
    direction = table["higher_is_better"].str.lower().map({"true": True, "1": True, "false": False, "0": False})
    require("higher_is_better", direction.notna(), "true or false")
    return table.assign(higher_is_better=direction.astype(bool))


def by_tokenizer(metrics: pd.DataFrame, definitions: str = "corrected") -> pd.DataFrame:
    """A row for each tokenizer of each suite and a column for each metric; also its size class, and `is_baseline`."""
    rows = metrics[metrics["definitions"] == definitions]
    described = rows.groupby(TOKENIZER, sort=False)[["tokenizer_family", "vocab_size"]].first()
    values = rows.pivot(index=TOKENIZER, columns="metric", values="value").drop(columns="vocab_size", errors="ignore")
    table = described.join(values).reset_index()
    table["size"] = table.groupby(GROUP)["vocab_size"].transform(size_classes)
    return table.assign(is_baseline=is_baseline(table["tokenizer_family"]))


def standardised(table: pd.DataFrame, columns: list[str], within: list[str]) -> pd.DataFrame:
    """The columns as z-scores within groups; undefined where a group's values are all alike."""
    groups = table.groupby(within)[columns]
    deviations, means = groups.transform("std"), groups.transform("mean")
    return (table[columns] - means) / deviations.where(deviations > 1e-12 * means.abs())


def strata(rows: pd.DataFrame, scope: str) -> pd.Series:
    return rows.groupby([*GROUP, "size"] if scope == "within a size" else GROUP).ngroup()


def correlate(rows: pd.DataFrame, predictors: list[str], outcomes: list[str], scope: str) -> pd.DataFrame:
    """Each predictor with the outcome (or its own outcome), over tokenizers, with families as the units.

    Both are standardised within each group, so that a difference between languages or suites counts for nothing.
    """
    x, y = (standardised(rows, columns, GROUP) for columns in (predictors, outcomes))
    return family_correlations(x, y, rows["tokenizer_family"], strata(rows, scope))


def simulate(design: pd.DataFrame, r: float, family_share: float, scope: str, n_runs: int = 2000) -> pd.DataFrame:
    """What `correlate` finds in made-up predictors and outcomes, on these tokenizers, whose true correlation is `r`.

    `family_share` of each one's variance belongs to the family: half of it everywhere, and half within each group.
    """
    random = np.random.default_rng(0)
    levels = [["tokenizer_family"], [*GROUP, "tokenizer_family"], TOKENIZER]
    deviations = np.sqrt([family_share / 2, family_share / 2, 1 - family_share])

    def draw(prefix: str) -> pd.DataFrame:
        effects = [random.normal(size=(len(design), n_runs))[design.groupby(keys).ngroup()] for keys in levels]
        return pd.DataFrame(np.tensordot(deviations, effects, 1), design.index).add_prefix(prefix)

    x = draw("x")
    y = r * x.to_numpy() + np.sqrt(1 - r**2) * draw("y")
    return correlate(pd.concat([design, x, y], axis=1), list(x), list(y), scope)
