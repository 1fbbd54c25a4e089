"""`make verify`: comparing a run's tables with the published ones. It computes nothing anew."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pandas as pd

from tokstudy.core.files import write_file
from tokstudy.core.names import require_known
from tokstudy.core.tables import read_csv
from tokstudy.pipeline.differences import differences, seed_limits
from tokstudy.pipeline.planning import named_notebooks
from tokstudy.pipeline.publishing import published_of
from tokstudy.project import PUBLISHED, Outputs

LIST_FILE, LINES_SHOWN = "differences.txt", 8
# A key also changes with a comment in the code. What it stands for, the weights, is compared instead.
_NO_RESULT = ["key"]
_VARY_WITH_WEIGHTS = ["weights", "device", "precision", "processes", "stderr", "paired_stderr"]
_SCORES = {"models": [], "scores": ["score"], "validation": ["score"], "domain_models": ["whole word", "length given"]}


@dataclass
class _Findings:
    n_rows: int = 0
    exact: list[str] = field(default_factory=list)
    noisy: list[str] = field(default_factory=list)
    passed_over: dict[str, list[str]] = field(default_factory=dict)
    differing: dict[str, list[str]] = field(default_factory=dict)


def verify(outputs: Outputs, wanted: list[str], languages: list[str]) -> None:
    published, study = published_of(outputs, "verify"), outputs.folder.name
    for language in languages if outputs.selection() else ():
        require_known("language of this run", language, outputs.selection())
    ran = [notebook for notebook in outputs.finished() if not outputs.reuse_mark(notebook).exists()]
    named, languages = named_notebooks(outputs.project, wanted), languages or outputs.selection()
    if missing := [notebook for notebook in named if notebook not in ran]:
        raise ValueError(f"{missing[0]} has not run here; first run `make all STUDY={study} NOTEBOOKS={missing[0]}`")
    found = _Findings()
    retrained = {name for name in outputs.project.stages if _has_other_weights(outputs, published, name, languages)}
    for notebook in named or ran:
        is_retrained = bool(retrained & outputs.project.with_needs(notebook))
        _compare(outputs, published, notebook, languages, is_retrained, found)
    if not found.n_rows and not found.differing:
        raise ValueError(f"outputs/{study} holds nothing to compare; first run `make all STUDY={study}`, or a part")
    for side in (outputs, published):
        found.differing |= dict(_edited_by_hand(side))
    _conclude(outputs, found)


def _compare(
    outputs: Outputs, published: Outputs, notebook: str, languages: list[str], is_retrained: bool, found: _Findings
) -> None:
    stage = outputs.project.stages[notebook]
    for table in sorted({part.parent.name for side in (outputs, published) for part in side.tables.parts_by(notebook)}):
        name = f"{table} ({notebook[:2]})"
        ours, theirs = (_rows(side, table, notebook) for side in (outputs, published))
        is_noisy = is_retrained and stage.follows(table)
        if outputs.selection() and stage.pools(table):
            reason = "they pool all languages"
        elif is_noisy and table not in _SCORES:
            reason = "they follow from models with other weights"
        elif languages and not (len(_within(theirs, languages)) and (len(ours) or table in stage.tables)):
            reason = "they are of other languages"
        else:
            limits = _noise(theirs, _SCORES[table]) if is_noisy else {}
            ignored = _NO_RESULT + _VARY_WITH_WEIGHTS if is_noisy else _NO_RESULT
            ours, theirs = _within(ours, languages), _within(theirs, languages)
            found.n_rows += len(ours)
            if lines := list(differences(ours, theirs, limits, ignored)):
                found.differing[name] = lines
            else:
                (found.noisy if is_noisy else found.exact).append(name)
            continue
        found.passed_over.setdefault(reason, []).append(name)


def _rows(outputs: Outputs, table: str, notebook: str) -> pd.DataFrame:
    part = outputs.tables.part(table, notebook)
    return read_csv(part) if part.exists() else pd.DataFrame()


def _within(table: pd.DataFrame, languages: list[str]) -> pd.DataFrame:
    return table[table["language"].isin(languages)] if languages and "language" in table else table


def _has_other_weights(outputs: Outputs, published: Outputs, notebook: str, languages: list[str]) -> bool:
    """Another processor, precision or library gives other weights. The same weights must give the same scores."""
    for table in set(_SCORES).intersection(outputs.project.stages[notebook].tables):
        ours, theirs = (_within(_rows(side, table, notebook), languages) for side in (outputs, published))
        if "weights" in ours and not set(ours["weights"]) <= set(theirs.get("weights", ())):
            return True
    return False


def _noise(table: pd.DataFrame, columns: list[str]) -> dict[str, pd.Series]:
    """By the published seeds of all languages. Bits vary in proportion to their size, accuracies to their error."""
    limits = {}
    for column in columns if len(table) else ():
        alike = table.columns.intersection(["suite", "language", "tokenizer", "task", "test_set"])
        replicas, scale = table.groupby(list(alike)).ngroup(), table[column]
        kinds = table.get("task", pd.Series("bits", table.index))
        if "chance" in table:
            is_accuracy = table["family"] != "perplexity"
            scale = scale.mask(is_accuracy, np.fmax(table["stderr"], 1 / table["items"]))
            kinds = kinds.mask(is_accuracy, "accuracy")
        limits[column] = seed_limits(table[column], scale, replicas, kinds).where(table.get("suite", kinds) != "timtc")
    return limits


def _edited_by_hand(outputs: Outputs) -> Iterator[tuple[str, list[str]]]:
    """The parts were compared, but people read the joined tables."""
    if outputs.folder.name != PUBLISHED and not _has_ended(outputs):
        return
    for name, whole in outputs.tables.joined():
        file = outputs.tables.folder / f"{name}.csv"
        if whole is not None and (not file.exists() or file.read_bytes() != whole):
            lines = set(file.read_bytes().splitlines() if file.exists() else ()).difference(whole.splitlines())
            changed = [f"no part has the row {line.decode(errors='replace'):.200}" for line in sorted(lines)]
            yield f"outputs/{outputs.folder.name}/tables/{name}.csv", changed or ["it is not the sum of its parts"]


def _has_ended(outputs: Outputs) -> bool:
    """A run joins its tables last, when it builds its site."""
    site = outputs.folder / "site/index.html"
    return site.exists() and all(file.stat().st_mtime <= site.stat().st_mtime for file in outputs.executed_files())


def _conclude(outputs: Outputs, found: _Findings) -> None:
    groups = {"Equal": found.exact, "Within seed noise, from models with other weights": found.noisy}
    groups |= {f"Not compared, since {reason}": names for reason, names in found.passed_over.items()}
    for heading, names in groups.items():
        if names:
            print(f"{heading}: {', '.join(names)}")
    file = outputs.folder / LIST_FILE
    file.unlink(missing_ok=True)
    if not found.differing:
        print(f"All {found.n_rows:,} rows that were compared agree with the published run")
        return
    for name, lines in found.differing.items():
        print(f"{name} has {len(lines):,} difference(s):", *islice(lines, LINES_SHOWN), sep="\n  ")
    write_file(file, "".join(f"{name}: {line}\n" for name, lines in found.differing.items() for line in lines).encode())
    raise ValueError(f"{len(found.differing)} table(s) differ; {file.relative_to(outputs.project.root)} lists it all")
