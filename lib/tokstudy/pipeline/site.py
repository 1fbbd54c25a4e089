"""Rendering a study's executed notebooks as a site that works offline."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from sphinx.cmd.build import build_main

from tokstudy.core.files import replacing
from tokstudy.project import Outputs

FINDINGS_TAG = "findings"
_CONFIGURATION = {
    "project": "tokstudy",
    "extensions": ["myst_nb", "sphinx-mathjax-offline"],
    "html_theme": "furo",
    "html_extra_path": ["downloads"],
    "html_static_path": ["static"],
    "html_css_files": ["site.css"],
    "html_show_copyright": False,
    "html_copy_source": False,
    "myst_enable_extensions": ["dollarmath"],
    "nb_execution_mode": "off",
    "nb_render_markdown_format": "myst",
    "suppress_warnings": ["myst.xref_missing"],  # a partial run links to notebooks that it lacks
}
_STYLE = """
.content { width: 58em; max-width: 100%; }
article :is(p, ul) { max-width: 48em; }
.cell_output .text_html { overflow-x: auto; font-size: 0.85em; }
.cell_output img { height: auto !important; }
table.dataframe { border: 0; border-collapse: collapse; }
table.dataframe :is(td, th) {
  border: 0; border-bottom: 1px solid var(--color-table-border); padding: 0.25em 0.7em; text-align: right;
}
table.dataframe tbody th { font-weight: normal; text-align: left; white-space: nowrap; }
"""


def build_site(outputs: Outputs) -> None:
    with TemporaryDirectory() as scratch, replacing(outputs.folder / "site") as draft:
        source = Path(scratch, "source")
        _write_sources(outputs, source)
        if build_main(["-q", "-W", "-d", f"{scratch}/trees", str(source), f"{scratch}/html"]):
            raise ValueError("Sphinx could not build the site; its messages are above")
        shutil.move(f"{scratch}/html", draft)


def _write_sources(outputs: Outputs, source: Path) -> None:
    (source / "downloads/tables").mkdir(parents=True)
    (source / "static").mkdir()
    (source / "static/site.css").write_text(_STYLE)
    tables = sorted(outputs.tables.folder.glob("*.csv"))
    for table in tables:
        shutil.copy(table, source / "downloads/tables")
    for notebook in outputs.finished():
        nbformat.write(_as_page(nbformat.read(outputs.executed(notebook), 4)), source / f"{notebook}.ipynb")
    configuration = _CONFIGURATION | {"html_title": f"tokstudy: the {outputs.folder.name} study"}
    (source / "conf.py").write_text(f"globals().update({configuration!a})")
    (source / "index.md").write_text(_front_page(outputs, tables), encoding="utf-8")


def _as_page(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Fold away the code that only draws a figure or words a finding."""
    for cell in notebook.cells:
        tags = cell.metadata.setdefault("tags", [])
        if "injected-parameters" in tags:
            tags.append("remove-cell")
        elif FINDINGS_TAG in tags or any("image/png" in output.get("data", {}) for output in cell.get("outputs", [])):
            tags.append("hide-input")
    return notebook


def _front_page(outputs: Outputs, tables: list[Path]) -> str:
    """What each notebook found, in its own words."""
    sections = [
        "# What makes a good tokenizer?",
        f"The findings of the *{outputs.folder.name}* study. Each heading leads to the notebook that computes them, "
        "which also says how far they hold.",
    ]
    for notebook in outputs.finished():
        cells = nbformat.read(outputs.executed(notebook), as_version=4).cells
        findings = [cell for cell in cells if FINDINGS_TAG in cell.metadata.get("tags", [])]
        sections.append(f"## {{doc}}`{notebook}`")
        sections += [output.get("data", {}).get("text/markdown", "") for cell in findings for output in cell.outputs]
    links = ", ".join(f'<a href="tables/{table.name}">{table.name}</a>' for table in tables)
    contents = "\n".join(["```{toctree}", ":hidden:", *outputs.finished(), "```"])
    return "\n\n".join([*sections, "## Tables", links, contents])
