"""What a notebook holds while it runs: its checked study, and the files through which notebooks talk."""

import ast
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from typing import Any

import pandas as pd
from IPython import get_ipython
from IPython.display import Image, Markdown, display
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

from tokstudy.core.cache import Cache
from tokstudy.core.files import PIPELINE_FILE, replacing, write_file
from tokstudy.core.names import require_known
from tokstudy.core.tables import keep_other_languages, read_csv, write_csv
from tokstudy.plots import as_png, use_style
from tokstudy.project import Outputs, Project
from tokstudy.reports.claims import Claim, claims_table
from tokstudy.study import Study
from tokstudy.study_file import read_study
from tokstudy.text.corpus import Corpus
from tokstudy.text.stored import load_corpus
from tokstudy.tokenizers.huggingface import HuggingFaceTokenizer
from tokstudy.tokenizers.loading import load_tokenizer

_PAPERMILL_HEADER = "# Parameters\n"


def begin(notebook: str, study: str, own: Collection[str] = (), **overrides: Any) -> "Run":
    """Check a notebook's parameters and open its study. An override that is None leaves the study's value.

    `own` names any parameters that are the notebook's alone.
    """
    _refuse_stray_parameters(["study", *own, *overrides])
    project = Project.find()
    require_known(f"notebook (see {PIPELINE_FILE})", notebook, project.stages)
    given = {name: value for name, value in overrides.items() if value is not None}
    use_style()
    pd.set_option("display.max_colwidth", 120, "display.precision", 4)
    outputs, checked = project.outputs(study), read_study(project.study_file(study), given)
    _say_what_is_reused(outputs, notebook)
    return Run(notebook, checked.restricted(outputs.selection() or checked.languages), outputs)


def _say_what_is_reused(outputs: Outputs, notebook: str) -> None:
    notes = []
    if languages := outputs.selection():
        others = "; the rows for the others are the published ones" if outputs.reused.finished() else ""
        notes.append(f"This run computes only {', '.join(languages)}{others}.")
    earlier = sorted(outputs.project.with_needs(notebook) - {notebook})
    if reused := [name for name in earlier if outputs.reuse_mark(name).exists()]:
        notes.append(f"The tables of {', '.join(f'`{name}`' for name in reused)} are reused from the published run.")
    if notes:
        say(" ".join(notes))


def _refuse_stray_parameters(valid: Collection[str]) -> None:
    """Given a name that the notebook lacks, papermill warns, injects it and carries on."""
    shell = get_ipython()
    for cell in shell.user_ns["In"] if shell else []:
        if cell.startswith(_PAPERMILL_HEADER):
            for node in ast.walk(ast.parse(cell)):
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                    require_known("parameter", node.id, valid)


def say(text: str) -> None:
    """Show Markdown, so that prose can quote computed numbers."""
    display(Markdown(dedent(text).strip()))


def count_of(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


@dataclass(frozen=True)
class Run:
    notebook: str
    study: Study
    outputs: Outputs

    def on_own_text(self) -> "Run":
        """A run apart from the study's folder and from any cluster, so that a user's text goes nowhere."""
        study = self.study.model_copy(update={"scheduler": None, "processes": 1})
        return Run(self.notebook, study, self.outputs.project.own_text)

    @property
    def cache(self) -> Cache:
        ledger = self.outputs.ledger(self.notebook)
        return Cache(self.outputs.folder / "cache", self.study.workers, self.study.scheduler, ledger)

    def write_table(self, name: str, table: pd.DataFrame) -> None:
        """Write this notebook's part of a table, with any reused rows for other languages unless it pools them."""
        part, earlier = (outputs.tables.part(name, self.notebook) for outputs in (self.outputs, self.outputs.reused))
        self.outputs.tables.write(name, self.notebook, table)
        pools = self.outputs.project.stages[self.notebook].pools(name)
        if self.outputs.selection() and earlier.exists() and not pools:
            keep_other_languages(part, earlier, self.study.languages)

    def completed(self, name: str, table: pd.DataFrame) -> pd.DataFrame:
        """Write a table, and return it as written."""
        self.write_table(name, table)
        return read_csv(self.outputs.tables.part(name, self.notebook))

    def read_table(self, name: str) -> pd.DataFrame:
        """The parts of a table that the notebooks before this one wrote."""
        parts = [self._existing(self.outputs.tables.part(name, n), n) for n in self._writers("tables", name)]
        return pd.concat(map(read_csv, parts), ignore_index=True)

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        """An empty folder to fill, which then replaces the study's folder of this name."""
        owned = self.outputs.project.stages[self.notebook].folders
        with replacing(self.outputs.folder / require_known(f"folder (see {PIPELINE_FILE})", name, owned)) as draft:
            draft.mkdir()
            yield draft

    def folder(self, name: str) -> Path:
        """A folder that an earlier notebook wrote."""
        return self._existing(self.outputs.folder / name, self._writers("folders", name)[0])

    def path(self, named: str) -> Path:
        """A path in a study file, which is taken from `notebooks/`."""
        return self.outputs.project.root / "notebooks" / Path(named).expanduser()

    def corpus(self, language: str, split: str, domain: str = "general") -> Corpus:
        return load_corpus(self.folder("data") / language / domain / split)

    def premium(self, language: str) -> float:
        """The bytes that this language takes for each byte of English; 1 where that was not measured."""
        return float(self.read_table("sources").groupby("language")["byte_premium"].first().fillna(1)[language])

    def sample(self, language: str, split: str, english_bytes: int) -> Corpus:
        """General text that says about as much as this many bytes of English, or all that there is."""
        return self.corpus(language, split).sample(round(english_bytes * self.premium(language)), self.study.seed)

    def tokenizers(self, language: str) -> dict[str, HuggingFaceTokenizer]:
        names = self.read_table("tokenizers").query("language == @language")["tokenizer"]
        return {name: load_tokenizer(self.folder("tokenizers") / language / name) for name in names}

    def show(self, name: str, figure: Figure, plotted: pd.DataFrame) -> None:
        """Show a figure, and save it as PNG and SVG beside the table that it plots."""
        folder = self.outputs.figures(self.notebook)
        write_csv(folder / f"{name}.csv", plotted)
        write_file(folder / f"{name}.png", picture := as_png(figure))
        with replacing(folder / f"{name}.svg") as draft:
            figure.savefig(draft, metadata={"Date": None})
        plt.close(figure)
        display(Image(picture, alt=figure.get_suptitle(), retina=True))

    def judge(self, paper: str, claims: Iterable[Claim], is_testable: bool = True) -> None:
        """Write a paper's claims, with our verdicts, to the table that the site's front page shows; and show them."""
        self.write_table("claims", table := claims_table(paper, claims, is_testable))
        rows = [f"| {row.claim} | {row.found} | **{row.verdict}** |" for row in table.itertuples()]
        say("\n".join([f"| {paper} | This study | Verdict |", "|---|---|---|", *rows]))

    def _writers(self, kind: str, name: str) -> list[str]:
        project = self.outputs.project
        earlier = sorted(project.with_needs(self.notebook) - {self.notebook})
        if writers := [notebook for notebook in earlier if name in getattr(project.stages[notebook], kind)]:
            return writers
        raise ValueError(f"no notebook that {self.notebook} needs lists {name!r} under `{kind}` in {PIPELINE_FILE}")

    def _existing(self, path: Path, writer: str) -> Path:
        if not path.exists():
            raise FileNotFoundError(
                f"{path.relative_to(self.outputs.project.root)} is missing; build it with "
                f"`make all STUDY={self.outputs.folder.name} NOTEBOOKS={writer}`"
            )
        return path
