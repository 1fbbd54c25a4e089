"""Executing one notebook. Its executed copy appears only if it ran to the end and wrote its outputs."""

import logging
import os
import re
import sys
import time
from pathlib import Path
from typing import Any

import nbformat
import papermill
from traitlets.config import Config

from tokstudy.core.files import write_file
from tokstudy.pipeline import provenance
from tokstudy.pipeline.planning import clear, withdraw
from tokstudy.project import Outputs, Project

_PROGRESS_BAR = re.compile(r"\r[^\r\n]*\|[^\r\n]*\] *\n?")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")


def execute(outputs: Outputs, notebook: str) -> None:
    root, started = outputs.project.root, time.monotonic()
    commit = provenance.commit_of(root)  # now, since a long run may outlast it
    unfinished = outputs.executed(notebook).with_suffix(".unfinished.ipynb")
    print(f"{notebook} ...", flush=True)
    withdraw(outputs, notebook)
    clear(outputs, notebook)
    outputs.ledger(notebook).unlink(missing_ok=True)

    def failure(cause: str) -> ValueError:
        return ValueError(f"{notebook} {cause}\nIts cells and their output are in {unfinished.relative_to(root)}")

    try:
        result = run_notebook(outputs.project, notebook, unfinished, {"study": outputs.folder.name})
    except papermill.PapermillExecutionError as error:
        raise failure("failed:\n" + _COLOUR_CODE.sub("", "\n".join(error.traceback))) from None
    except RuntimeError as error:  # the kernel died
        raise failure(f"failed: {error}") from None
    # papermill takes `sys.exit(0)` for success.
    if any(cell.metadata.papermill.status != "completed" for cell in result.cells):
        raise failure("exited before its end.")
    if missing := [str(path.relative_to(root)) for path in outputs.declared(notebook) if not path.exists()]:
        raise failure(f"did not write {', '.join(missing)}.")

    result.metadata[provenance.KEY] = provenance.observe(outputs, notebook, commit, time.monotonic() - started)
    write_file(outputs.executed(notebook), nbformat.writes(_for_readers(result)).encode())
    unfinished.unlink()
    print(f"{notebook} took {time.monotonic() - started:.0f} s")


def run_notebook(project: Project, notebook: str, target: Path, parameters: dict[str, Any]) -> nbformat.NotebookNode:
    target.parent.mkdir(parents=True, exist_ok=True)
    logging.getLogger("papermill").setLevel(logging.ERROR)
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # they are widgets, which a page cannot show
    return papermill.execute_notebook(
        project.root / "notebooks" / f"{notebook}.ipynb",
        target,
        parameters=parameters,
        kernel_name="python3",
        cwd=project.root / "notebooks",
        progress_bar=False,
        log_output=True,
        stderr_file=sys.stderr,
        shutdown_kernel="immediate",  # a graceful end interrupts the kernel, which reports an error
        config=Config({"KernelManager": {"transport_encryption": "auto"}}),
    )


def _for_readers(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Without progress bars, paths and time stamps. Warnings stay: they are to be fixed, not hidden."""
    notebook.metadata.papermill = {"parameters": notebook.metadata.papermill.parameters}
    for cell in notebook.cells:
        for key in ("papermill", "execution"):
            cell.metadata.pop(key, None)
        for output in list(cell.get("outputs", [])):
            if output.get("name") == "stderr":
                output.text = _PROGRESS_BAR.sub("", output.text)
                if not output.text.strip():
                    cell.outputs.remove(output)
    return notebook
