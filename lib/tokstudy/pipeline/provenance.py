"""How an executed notebook came about: commit, versions, hardware and time. It is kept in the notebook itself."""

import json
import os
import platform
import shutil
import subprocess
import time
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import Any

import pandas as pd
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tokstudy.core.cache import Step, read_ledger
from tokstudy.core.files import write_file
from tokstudy.core.tables import write_csv
from tokstudy.project import Outputs

KEY = "tokstudy"
RECORD_FILE, PINS_FILE = "record.csv", "requirements.txt"
_COLUMNS = ["notebook", "study", "commit", "finished", "system", "processor", "cores", "memory_gb", "python"]
_COLUMNS += ["seconds", "step_core_seconds", "cached_core_seconds"]
_PINS_HEADER = "# The versions that produced these results, with Python {}. `make env` installs them.\n"


def observe(outputs: Outputs, notebook: str, commit: str, seconds: float) -> dict[str, Any]:
    """Of a notebook that has just run."""
    from llvmlite.binding import get_host_cpu_name
    from psutil import virtual_memory

    used = read_ledger(outputs.ledger(notebook))
    return {
        "study": outputs.folder.name,
        "commit": commit,
        "finished": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "processor": f"{platform.machine()} {get_host_cpu_name()}",
        "cores": os.cpu_count(),
        "memory_gb": round(virtual_memory().total / 2**30),
        "system": platform.system(),
        "python": platform.python_version(),
        "seconds": round(seconds),
        "step_core_seconds": round(used["seconds"].sum()),
        "cached_core_seconds": round(used.loc[used["was_cached"], "seconds"].sum()),
        "steps": dict(zip(used["step"], used["code"], strict=True)),
        "packages": _installed(),
    }


def commit_of(root: Path) -> str:
    """With `+edits` if the code is not that of the commit; empty outside a repository."""
    if not shutil.which("git"):
        return ""
    commit, edits = (
        subprocess.run(["git", *command.split()], cwd=root, capture_output=True, text=True, check=False).stdout.strip()
        for command in ("rev-parse --verify --quiet --short=12 HEAD", "status --porcelain -- lib notebooks Makefile")
    )
    return commit + "+edits" * bool(commit and edits)


def _installed() -> dict[str, str]:
    """What tokstudy needs, directly or not. The environment's other packages are nobody's business."""
    versions, seen, waiting = {}, set(), [Requirement("tokstudy[code,full]")]
    while waiting:
        wanted = waiting.pop()
        name = canonicalize_name(wanted.name)
        if extras := {extra for extra in ("", *wanted.extras) if (name, extra) not in seen}:
            seen |= {(name, extra) for extra in extras}
            try:
                found = distribution(name)
            except PackageNotFoundError:
                continue
            versions[str(name)] = found.version.partition("+")[0]
            for needed in map(Requirement, found.requires or []):
                if not needed.marker or any(needed.marker.evaluate({"extra": extra}) for extra in extras):
                    waiting.append(needed)
    return dict(sorted(versions.items()))


def recorded(executed: Path) -> dict[str, Any]:
    metadata = json.loads(executed.read_bytes())["metadata"]
    return {"study": metadata["papermill"]["parameters"]["study"], "steps": {}} | metadata.get(KEY, {})


def outdated_steps(executed: Path) -> list[str]:
    """The costly steps behind a notebook whose code is no longer what it was, so that no key of theirs matches."""
    from tokstudy import steps

    then = recorded(executed)["steps"]
    return [name for name in then if isinstance(now := getattr(steps, name, None), Step) and now.version != then[name]]


def read_records(outputs: Outputs) -> list[dict[str, Any]]:
    return [{"notebook": file.stem} | recorded(file) for file in outputs.executed_files()]


def record_table(records: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(records, columns=_COLUMNS).convert_dtypes()


def write_record(outputs: Outputs) -> None:
    """A row for each notebook, and the environment of the one that ran last."""
    records = read_records(outputs)
    write_csv(outputs.folder / RECORD_FILE, record_table(records))
    with_packages = [record for record in records if "packages" in record]
    if latest := max(with_packages, key=lambda record: record["finished"], default=None):
        lines = [f"{name}=={version}\n" for name, version in latest["packages"].items() if name != "tokstudy"]
        write_file(outputs.folder / PINS_FILE, "".join([_PINS_HEADER.format(latest["python"]), *lines]).encode())
