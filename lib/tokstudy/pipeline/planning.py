"""Checking everything that can be checked before a run, and telling make what depends on what."""

from tokstudy.core.files import remove, write_file
from tokstudy.core.names import require_known
from tokstudy.project import Outputs
from tokstudy.study import PARAMETERS, read_study

MAKE_VARIABLES = ("STUDY", "NOTEBOOKS", "PYTHON", "BENCH")


def plan(outputs: Outputs, wanted: list[str], variables: list[str], whole: bool) -> None:
    """Check the study and the command line, then write the notebooks' prerequisites to `plan.mk`.

    Unless `whole` is set or notebooks are named, a study that has run in part is only brought up to date.
    """
    project = outputs.project
    study_file = project.study_file(outputs.folder.name)
    for variable in variables:
        if variable.lower() in PARAMETERS:
            raise ValueError(f"set {variable.lower()} in {study_file.relative_to(project.root)}, or in a copy of it")
        require_known("make variable", variable, MAKE_VARIABLES)
    study = read_study(study_file)
    if study.device == "cuda" or study.precision == "bfloat16":
        from tokstudy.models.hardware import choose_hardware

        choose_hardware(study.device, study.precision)
    by_number = {notebook.partition("_")[0]: notebook for notebook in project.stages}
    chosen = [require_known("notebook", by_number.get(name, name), project.stages) for name in wanted]
    left_out = {
        name for name, stage in project.stages.items() if stage.only_with and not getattr(study, stage.only_with)
    }
    for notebook in left_out.intersection(chosen):
        raise ValueError(f"{notebook} needs `{project.stages[notebook].only_with}:` in {study_file.name}")
    chosen = [name for name in chosen or (not whole and outputs.finished()) or project.stages if name not in left_out]

    for notebook in reversed(outputs.finished()):
        if notebook in left_out or not _outputs_are_intact(outputs, notebook):
            withdraw(outputs, notebook)

    def targets(notebooks: list[str]) -> str:
        return " ".join(outputs.executed(name).relative_to(project.root).as_posix() for name in notebooks)

    rules = [f"{targets([notebook])}: {targets(stage.needs)}" for notebook, stage in project.stages.items()]
    site = (outputs.folder / "site/index.html").relative_to(project.root).as_posix()
    rules.append(f"{site}: {targets(chosen)}")
    write_file(outputs.folder / "plan.mk", "\n".join([*rules, ""]).encode())
    write_file(outputs.folder.parent / "last-study", outputs.folder.name.encode())


def withdraw(outputs: Outputs, notebook: str) -> None:
    """Mark a notebook, and all that depend on it, as not run."""
    for later in reversed(outputs.project.stages):
        if notebook in outputs.project.with_needs(later):
            outputs.executed(later).unlink(missing_ok=True)


def clear(outputs: Outputs, notebook: str) -> None:
    """Remove what a notebook wrote, so that nothing old can pass for new. The cache stays."""
    for path in (*outputs.declared(notebook), *outputs.tables.parts_by(notebook), outputs.figures(notebook)):
        remove(path)


def _outputs_are_intact(outputs: Outputs, notebook: str) -> bool:
    """False if one was deleted, or written since: by a run in JupyterLab with other parameters, say."""
    finished = outputs.executed(notebook).stat().st_mtime_ns
    declared = outputs.declared(notebook)
    inside = [path for folder in declared for path in folder.rglob("*")]
    return all(path.exists() and path.stat().st_mtime_ns <= finished for path in declared + inside)
