"""Writing a report's folder. An earlier report is moved aside, never replaced."""

import time
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tokstudy.core.files import write_folder
from tokstudy.core.tables import write_csv
from tokstudy.reports.page import Page
from tokstudy.tokenizers.protocol import Tokenizer

PARTS = ("report.html", "tokenizer", "tables")


def hand_over(folder: Path, page: Page, tokenizer: Tokenizer, tables: Mapping[str, pd.DataFrame]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        draft = Path(scratch)
        (draft / "report.html").write_bytes(page.html().encode(errors="backslashreplace"))
        write_folder(draft / "tokenizer", tokenizer.files())
        for name, table in tables.items():
            write_csv(draft / "tables" / f"{name}.csv", table.map(_for_spreadsheets))
        if earlier := [folder / part for part in PARTS if (folder / part).exists()]:
            made = time.strftime("%Y-%m-%d-%H%M%S", time.localtime(earlier[0].stat().st_mtime))
            names = (folder / "earlier" / (f"{made}-{n}" if n else made) for n in count())
            (kept := next(name for name in names if not name.exists())).mkdir(parents=True)
            for path in earlier:
                path.rename(kept / path.name)
        for part in PARTS[::-1]:
            (draft / part).rename(folder / part)


def _for_spreadsheets(cell: object) -> object:
    """A spreadsheet would run a text that starts like a formula; an apostrophe before it keeps it text."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
