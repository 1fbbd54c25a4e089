"""Result tables. Each notebook writes its own part of a table, and one step joins the parts."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from tokstudy.core.files import write_file

DEFINITIONS = ("corrected", "published")
REQUIRED_COLUMNS = {
    "metrics": "suite language tokenizer tokenizer_family vocab_size definitions metric value",
    "scores": "suite language tokenizer model seed parameters trunk_parameters train_flops train_bytes "
    "family task score stderr higher_is_better chance items",
}


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Undefined values are empty. The index is not written."""
    write_file(path, _as_csv(table))


def _as_csv(table: pd.DataFrame) -> bytes:
    return table.to_csv(index=False, lineterminator="\n").encode()


def read_csv(path: Path) -> pd.DataFrame:
    """Only an empty cell is missing: "nan" is a language code and "null" a word."""
    return pd.read_csv(path, keep_default_na=False, na_values=[""])


def _read_cells(path: Path) -> pd.DataFrame:
    """As text, so that no number changes form when it is written again."""
    return pd.read_csv(path, dtype=str, na_filter=False)


def keep_other_languages(path: Path, earlier: Path, languages: Collection[str]) -> None:
    """Give a table that was made for some languages the earlier table's rows for the others."""
    new, old = _read_cells(path), _read_cells(earlier)
    if "language" in new and "language" in old:
        kept = old[~old["language"].isin(list(languages))]
        order = {name: rank for rank, name in enumerate(dict.fromkeys([*old["language"], *new["language"]]))}
        rows = pd.concat([new[~new["language"].isin(kept["language"])], kept])
        write_csv(path, rows.sort_values("language", key=lambda names: names.map(order), kind="stable"))


@dataclass(frozen=True)
class Tables:
    folder: Path

    def part(self, name: str, notebook: str) -> Path:
        return self.folder / "parts" / name / f"{notebook}.csv"

    def parts_by(self, notebook: str) -> list[Path]:
        return sorted(self.folder.glob(f"parts/*/{notebook}.csv"))

    def parts_of(self, name: str) -> list[Path]:
        return sorted(self.folder.glob(f"parts/{name}/*.csv"))

    def write(self, name: str, notebook: str, table: pd.DataFrame) -> None:
        if missing := [column for column in REQUIRED_COLUMNS.get(name, "").split() if column not in table]:
            raise ValueError(f"the table {name!r} needs the columns {', '.join(missing)}")
        write_csv(self.part(name, notebook), table)

    def joined(self) -> Iterator[tuple[str, bytes | None]]:
        """Each table's name and its parts as one CSV; None if no part is left."""
        for folder in sorted(self.folder.glob("parts/[!.]*")):
            parts = [_read_cells(part) for part in self.parts_of(folder.name)]
            yield folder.name, _as_csv(pd.concat(parts)) if parts else None

    def join(self) -> None:
        """Write each table whole, as `<name>.csv`."""
        for name, content in self.joined():
            if content is None:
                (self.folder / f"{name}.csv").unlink(missing_ok=True)
            else:
                write_file(self.folder / f"{name}.csv", content)
