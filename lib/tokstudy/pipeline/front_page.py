"""The site's front page: the study in brief, from the executed notebooks' findings and a few tables."""

import re
from pathlib import Path

import nbformat
import pandas as pd
from jinja2 import Environment, StrictUndefined

from tokstudy.core.tables import read_csv
from tokstudy.pipeline.provenance import PINS_FILE, RECORD_FILE, read_records, record_table
from tokstudy.project import Outputs

FINDINGS_TAG = "findings"
HEADLINE = Path("10_prediction/headline.png")


def front_page(outputs: Outputs, notebooks: dict[str, nbformat.NotebookNode]) -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["plain"] = _plain
    record = record_table(read_records(outputs))
    return environment.from_string(Path(__file__).with_suffix(".md").read_text(encoding="utf-8")).render(
        study=record["study"].iloc[0],
        findings={name: _findings(notebook) for name, notebook in notebooks.items()},
        headline=HEADLINE.name if (outputs.folder / "figures" / HEADLINE).exists() else None,
        claims=_rows(outputs, "claims"),
        credits=_rows(outputs, "credits"),
        record=record.dropna().to_dict("records"),
        tables=sorted(file.name for file in outputs.tables.folder.glob("*.csv")),
        others=[name for name in (RECORD_FILE, PINS_FILE) if (outputs.folder / name).exists()],
    )


def _findings(notebook: nbformat.NotebookNode) -> str:
    cells = [cell for cell in notebook.cells if FINDINGS_TAG in cell.metadata.get("tags", [])]
    return "\n\n".join(output.get("data", {}).get("text/markdown", "") for cell in cells for output in cell.outputs)


def _rows(outputs: Outputs, table: str) -> list[dict[str, str]]:
    parts = [read_csv(part).assign(notebook=part.stem) for part in outputs.tables.parts_of(table)]
    return pd.concat(parts).fillna("").to_dict("records") if parts else []


def _plain(text: object) -> str:
    """So that Markdown shows it as it is."""
    return re.sub(r"[\\`*_\[\]<>&|$~{}]", r"\\\g<0>", " ".join(str(text).split()))
