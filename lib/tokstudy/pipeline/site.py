"""Rendering a study's executed notebooks as a site that works offline."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from tokstudy.core.files import copy, replacing, write_file
from tokstudy.pipeline.front_page import FINDINGS_TAG, HEADLINE, front_page
from tokstudy.pipeline.provenance import PINS_FILE, RECORD_FILE, recorded
from tokstudy.project import Outputs

_CONFIGURATION = {
    "project": "tokstudy",
    "extensions": ["myst_nb", "sphinx-mathjax-offline"],
    "html_theme": "furo",
    "html_extra_path": ["downloads"],
    "html_static_path": ["static"],
    "html_css_files": ["site.css"],
    "html_show_copyright": False,
    "html_copy_source": False,
    "myst_enable_extensions": ["attrs_block", "dollarmath"],
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",
    "suppress_warnings": ["myst.xref_missing"],  # a partial run links to notebooks that it lacks
}


def build_site(outputs: Outputs) -> None:
    """It reads nothing but that folder."""
    if not outputs.executed_files():
        raise ValueError(f"outputs/{outputs.folder.name} holds no executed notebook")
    with TemporaryDirectory() as scratch, replacing(outputs.folder / "site") as draft:
        source = Path(scratch, "source")
        _write_sources(outputs, source)
        if build_main(["-q", "-W", "-d", f"{scratch}/trees", str(source), f"{scratch}/html"]):
            raise ValueError("Sphinx could not build the site; its messages are above")
        shutil.move(f"{scratch}/html", draft)


def _write_sources(outputs: Outputs, source: Path) -> None:
    notebooks = {file.stem: nbformat.read(file, 4) for file in outputs.executed_files()}
    for name, notebook in notebooks.items():
        write_file(source / f"{name}.ipynb", nbformat.writes(_as_page(notebook)).encode())
    copies = {table: source / "downloads/tables" / table.name for table in outputs.tables.folder.glob("*.csv")}
    copies |= {outputs.folder / name: source / "downloads" / name for name in (RECORD_FILE, PINS_FILE)}
    copies[outputs.folder / "figures" / HEADLINE] = source / HEADLINE.name
    copies[Path(__file__).with_suffix(".css")] = source / "static/site.css"
    (source / "downloads").mkdir()
    for file in filter(Path.exists, copies):
        copy(file, copies[file])
    study = recorded(outputs.executed_files()[0])["study"]
    configuration = _CONFIGURATION | {"html_title": f"tokstudy: the {study} study"}
    (source / "conf.py").write_text(f"globals().update({configuration!a})")
    (source / "index.md").write_text(front_page(outputs, notebooks), encoding="utf-8")


def _as_page(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Fold away the code that only imports, draws a figure or words a finding."""
    for cell in notebook.cells:
        tags = cell.metadata.setdefault("tags", [])
        draws = any("image/png" in output.get("data", {}) for output in cell.get("outputs", []))
        if draws or FINDINGS_TAG in tags or "from tokstudy.notebook import begin" in cell.source:
            tags.append("hide-input")
    return notebook
