"""`make report`. Its settings come through the environment, so that no shell ever reads a path."""

import os
import re
from pathlib import Path
from typing import Any

from tokstudy.core.files import remove
from tokstudy.core.names import require_known
from tokstudy.project import Project

NOTEBOOK = "11_recommendation"
VARIABLES = ("TEXT", "GENERAL", "TOKENIZERS", "TEXT_LANGUAGE", "COLUMN", "CONFIRM")
_YES, _NO = ("1", "yes", "true"), ("", "0", "no", "false")


def report(variables: list[str]) -> None:
    from papermill import PapermillExecutionError

    from tokstudy.pipeline.execution import run_notebook

    for variable in variables:
        require_known("variable of `make report`", variable, [*VARIABLES, "PYTHON"])
    parameters, project = _parameters(), Project.find()
    work = project.own_text.folder
    remove(work)
    try:
        run_notebook(project, NOTEBOOK, work / f"{NOTEBOOK}.ipynb", parameters)
    except PapermillExecutionError as error:
        is_bad_input = error.ename in ("ValueError", "OSError", "FileNotFoundError", "PermissionError")
        place = f"\nThe notebook and its error are in {work.relative_to(project.root)}"
        raise ValueError(error.evalue if is_bad_input else f"{error.ename}: {error.evalue}{place}") from None
    remove(work)
    print(f"Open {(work.parent / 'report.html').relative_to(project.root)}; the tokenizer is beside it")


def _parameters() -> dict[str, Any]:
    given = {name: os.environ.get(name, "") for name in VARIABLES}
    if not given["TEXT"]:
        raise ValueError("name your text, a file or a folder: make report TEXT=path")
    parameters: dict[str, Any] = {name.lower(): given[name] or None for name in ("TEXT_LANGUAGE", "COLUMN")}
    for name in filter(given.get, ("TEXT", "GENERAL")):
        if not (path := _found(given[name])):
            raise FileNotFoundError(f"{name}={given[name]}: no such file or folder")
        parameters[name.lower()] = path
    if listed := given["TOKENIZERS"].strip():
        parameters["tokenizers"] = [] if listed.lower() == "none" else _tokenizers(listed)
    return parameters | {"confirm": require_known("CONFIRM", given["CONFIRM"].lower(), _YES + _NO) in _YES}


def _found(text: str) -> str | None:
    """In full, because the notebook runs in another folder."""
    path = os.path.expanduser(text)  # noqa: PTH111 (pathlib raises on a name like ~notes)
    return str(Path(path).absolute()) if os.path.exists(path) else None  # noqa: PTH110


def _tokenizers(listed: str) -> list[str]:
    """Apart by spaces or commas. The longest run of words that names a file is that file."""
    words, sources = re.split(r"([\s,]+)", listed.strip(",")), []
    while words:
        length = next((n for n in range(len(words), 1, -2) if _found("".join(words[:n]))), 1)
        source, words = "".join(words[:length]), words[length + 1 :]
        sources.append(_found(source) or source)
    return sources
