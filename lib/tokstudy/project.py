"""A project's folder: its notebooks, what each needs and writes, its studies and their outputs."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from tokstudy.core.files import PIPELINE_FILE, project_root
from tokstudy.core.names import require_known
from tokstudy.core.settings import Settings, read_yaml
from tokstudy.core.tables import Tables

PUBLISHED, REPORT = "published", "report"


class Stage(Settings):
    """One notebook's entry in the pipeline file."""

    needs: list[str] = []  # noqa: RUF012 (pydantic copies defaults)
    only_with: str | None = None
    """A section without which a study leaves this notebook out."""
    pools_languages: bool | list[str] = False
    """Whether its results for one language depend on which others are run; or the tables that do."""
    follows_models: bool | list[str] = False
    """Whether its results depend on trained weights, which differ between machines; or the tables that do."""
    tables: list[str] = []  # noqa: RUF012
    figures: list[str] = []  # noqa: RUF012
    folders: list[str] = []  # noqa: RUF012

    def pools(self, table: str) -> bool:
        return _covers(self.pools_languages, table)

    def follows(self, table: str) -> bool:
        return _covers(self.follows_models, table)


def _covers(tables: bool | list[str], table: str) -> bool:
    return tables if isinstance(tables, bool) else table in tables


@dataclass(frozen=True)
class Project:
    root: Path

    @classmethod
    def find(cls) -> "Project":
        """The project that holds the working directory."""
        if root := project_root(Path.cwd()):
            return cls(root)
        raise FileNotFoundError(f"there is no {PIPELINE_FILE} in or above {Path.cwd()}; work inside the project")

    @cached_property
    def stages(self) -> dict[str, Stage]:
        stages: dict[str, Stage] = {}
        sources = [file.stem for file in (self.root / "notebooks").glob("*.ipynb")]
        for notebook, entry in sorted(read_yaml(self.root / PIPELINE_FILE).items()):
            try:
                stage = Stage.model_validate(entry or {})
            except ValidationError as error:
                raise ValueError(f"{PIPELINE_FILE}, under {notebook}: {error}") from None
            require_known(f"notebook in {PIPELINE_FILE}", notebook, sources)
            for name in (notebook, *stage.tables, *stage.figures, *stage.folders):
                _require_plain(name, f"a name in {PIPELINE_FILE}")
            for needed in stage.needs:
                require_known(f"earlier notebook for {notebook} to need", needed, stages)
            stages[notebook] = stage
        return stages

    def with_needs(self, notebook: str) -> set[str]:
        """A notebook and all that it depends on, directly or not."""
        return {notebook}.union(*map(self.with_needs, self.stages[notebook].needs))

    def study_file(self, study: str) -> Path:
        files = {file.stem: file for file in sorted((self.root / "notebooks/studies").glob("*.yml"))}
        require_known("study", study, files)
        if study.lower() in (PUBLISHED, REPORT):
            raise ValueError(f"{files[study]}: outputs/{study} is kept for another use; choose another name")
        return files[study]

    @property
    def own_text(self) -> "Outputs":
        """Where `make report` works. It is no study's folder, so nothing in it can be published."""
        return Outputs(self, self.root / "outputs" / REPORT / "work")

    def outputs(self, study: str) -> "Outputs":
        return Outputs(self, self.root / "outputs" / _require_plain(study, "a study's name"))


@dataclass(frozen=True)
class Outputs:
    """The folder of one study's results."""

    project: Project
    folder: Path

    @property
    def tables(self) -> Tables:
        return Tables(self.folder / "tables")

    def figures(self, notebook: str) -> Path:
        return self.folder / "figures" / notebook

    def executed(self, notebook: str) -> Path:
        return self.folder / "notebooks" / f"{notebook}.ipynb"

    def executed_files(self) -> list[Path]:
        """Whatever the pipeline file lists today."""
        return [file for file in sorted(self.folder.glob("notebooks/[!.]*.ipynb")) if ".unfinished" not in file.name]

    def ledger(self, notebook: str) -> Path:
        return self.folder / "ledgers" / notebook

    @property
    def selection_file(self) -> Path:
        return self.folder / "languages"

    def selection(self) -> list[str]:
        """The languages that `LANGUAGES=` chose; none if the run holds them all."""
        return self.selection_file.read_text().split() if self.selection_file.exists() else []

    @property
    def reused(self) -> "Outputs":
        """The copy of the published results that `make reuse` took."""
        return Outputs(self.project, self.folder / "reused")

    def reuse_mark(self, notebook: str) -> Path:
        """This file exists while a notebook's results are the published ones."""
        return self.reused.folder / "marks" / notebook

    def finished(self) -> list[str]:
        return [notebook for notebook in self.project.stages if self.executed(notebook).exists()]

    def declared(self, notebook: str) -> list[Path]:
        """Everything that a notebook must write."""
        stage = self.project.stages[notebook]
        return [
            *(self.tables.part(table, notebook) for table in stage.tables),
            *(self.figures(notebook) / f"{figure}.png" for figure in stage.figures),
            *(self.folder / folder for folder in stage.folders),
        ]


def _require_plain(name: str, role: str) -> str:
    """These names become paths and make targets."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise ValueError(f"{role} may hold only letters, digits, '_', '.' and '-', unlike {name!r}")
    return name
