"""Where two versions of a table differ: at all, or by more than seeds do."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pandas as pd

ROUNDING = 1e-9
"""Relative. Sums may be taken in another order on another processor."""
FALSE_ALARMS = 0.01
_SHOWN_NUMBERS = ("seed", "size", "step", "n_bytes", "domain_share", "added", "grid_end")


def differences(
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    limits: Mapping[str, pd.Series] | None = None,
    ignored: Collection[str] = (),
) -> Iterator[str]:
    """A line for each column, row or value that differs. `limits` gives, by column, what a row of `theirs` may move.

    A row is known by its texts and, among rows with the same texts, by its place. The values of `ignored` columns
    may be anything.
    """
    limits = limits or {}
    for table, other, side in ((ours, theirs, "this run"), (theirs, ours, "the published table")):
        yield from (f"the column {column} is only in {side}" for column in table.columns.difference(other.columns))
    shared = [column for column in theirs if column in ours and column not in ignored]
    names = [column for column in shared if _holds_text(theirs[column]) or _holds_text(ours[column])]
    rows = _keyed(ours, names).merge(_keyed(theirs, names), "outer", on=["name", "place"], indicator="side")

    def label(table: pd.DataFrame, row: int) -> str:
        cells = table.loc[row, [*names, *(column for column in _SHOWN_NUMBERS if column in shared)]].dropna()
        return ", ".join(str(cell) if column in names else f"{column} {cell:g}" for column, cell in cells.items())

    for row in rows.loc[rows["side"] == "left_only", "row_x"].sort_values():
        yield f"only in this run: {label(ours, row)}"
    for row in rows.loc[rows["side"] == "right_only", "row_y"].sort_values():
        yield f"only in the published table: {label(theirs, row)}"
    pairs = rows[rows["side"] == "both"].sort_values("row_y")
    for column in (column for column in shared if column not in names):
        new, old = ours.loc[pairs["row_x"], column].astype(float), theirs.loc[pairs["row_y"], column].astype(float)
        allowed = pd.Series(limits.get(column, 0.0), theirs.index)[old.index].fillna(0)
        is_close = np.isclose(new, old, ROUNDING, allowed + ROUNDING**2, equal_nan=True)
        for at in np.flatnonzero(~is_close):
            beyond = f"; seeds allow {allowed.iloc[at]:.2g}" if allowed.iloc[at] else ""
            place = label(theirs, old.index[at]) or f"row {old.index[at] + 1}"
            yield f"{place}: {column} is {new.iloc[at]:.10g}, published {old.iloc[at]:.10g}{beyond}"


def _holds_text(column: pd.Series) -> bool:
    return any(isinstance(cell, str) for cell in column.dropna().unique())


def _keyed(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    name = pd.Series(map(repr, table[names].astype(object).to_numpy().tolist()), table.index, dtype=str)
    return pd.DataFrame({"name": name, "place": name.groupby(name).cumcount(), "row": table.index})


def seed_limits(values: pd.Series, scale: pd.Series, replicas: pd.Series, kinds: pd.Series) -> pd.Series:
    """How far each value may lie from that of another seed, so that a whole table passes 99 times in 100.

    The deviation between `replicas`, in units of `scale`, is pooled within each of the `kinds`. A kind without
    replicas has no known noise, and may not move.
    """
    from scipy import stats

    from tokstudy.statistics import pooled_deviation

    scale, limits = scale.groupby(replicas).transform("mean"), pd.Series(0.0, values.index)
    for _, part in (values / scale).dropna().groupby(kinds):
        deviation, freedom = pooled_deviation(part, replicas[part.index])
        if freedom:
            limits[part.index] = stats.t.isf(FALSE_ALARMS / 2 / len(values), freedom) * np.sqrt(2) * deviation.value
    return limits * scale
