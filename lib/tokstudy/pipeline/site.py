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
div.cell_output .text_html { overflow-x: auto; font-size: 0.85em; }
div.cell_output table.dataframe { table-layout: auto; }
div.cell_output img { height: auto !important; }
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
        shutil.copy(outputs.executed(notebook), source)
    configuration = _CONFIGURATION | {"html_title": f"tokstudy: the {outputs.folder.name} study"}
    (source / "conf.py").write_text(f"globals().update({configuration!a})")
    (source / "index.md").write_text(_front_page(outputs, tables), encoding="utf-8")


def _front_page(outputs: Outputs, tables: list[Path]) -> str:
    """What each notebook found, in its own words."""
    sections = [
        "# What makes a good tokenizer?",
        f"The findings of the *{outputs.folder.name}* study. Each heading leads to the notebook that computes them.",
    ]
    for notebook in outputs.finished():
        cells = nbformat.read(outputs.executed(notebook), as_version=4).cells
        findings = [cell for cell in cells if FINDINGS_TAG in cell.metadata.get("tags", [])]
        sections.append(f"## {{doc}}`{notebook}`")
        sections += [output.get("data", {}).get("text/markdown", "") for cell in findings for output in cell.outputs]
    links = ", ".join(f'<a href="tables/{table.name}">{table.name}</a>' for table in tables)
    contents = "\n".join(["```{toctree}", ":hidden:", *outputs.finished(), "```"])
    return "\n\n".join([*sections, "## Tables", links, contents])
