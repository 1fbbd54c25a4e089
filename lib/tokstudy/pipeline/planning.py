"""Checking everything that can be checked before a run, and telling make what depends on what."""

from importlib.util import find_spec

from tokstudy.core.files import remove, write_file
from tokstudy.core.names import require_known
from tokstudy.project import Outputs, Project
from tokstudy.study import Study
from tokstudy.study_file import PARAMETERS, read_study
from tokstudy.tasks.catalogue import descriptions

MAKE_VARIABLES = ("STUDY", "NOTEBOOKS", "LANGUAGES", "PYTHON", "BENCH", "PINS")
_FULL_EXTRA = ("morfessor", "wordfreq", "wordstats")


def plan(outputs: Outputs, wanted: list[str], languages: list[str], variables: list[str], whole: bool) -> None:
    """Check the study and the command line, then write the notebooks' prerequisites to `plan.mk`.

    Unless `whole` is set, a study that has run in part is only brought up to date: it keeps its notebooks and
    its languages, unless others are named.
    """
    project = outputs.project
    study = _checked_study(outputs, variables)
    selection = languages or ([] if whole else outputs.selection())
    part = study.restricted(selection or study.languages)
    named = named_notebooks(project, wanted)
    lacking = {name for name, stage in project.stages.items() if stage.only_with and not getattr(part, stage.only_with)}
    left_out = {name for name in project.stages if project.with_needs(name) & lacking}
    for notebook in left_out.intersection(named):
        section = project.stages[min(project.with_needs(notebook) & lacking)].only_with
        where = f" for {', '.join(selection)}" if selection else ""
        raise ValueError(f"{notebook} needs `{section}:`{where} in {outputs.folder.name}.yml")
    chosen = [name for name in named or (not whole and outputs.finished()) or project.stages if name not in left_out]

    has_changed = _select(outputs, part.languages if part.languages != study.languages else ())
    _end_reuse(outputs, chosen, named, anew=has_changed and bool(outputs.selection()))
    reused = {name for name in project.stages if outputs.reuse_mark(name).exists()}
    for notebook in reversed(outputs.finished()):
        is_stale = notebook not in reused and (
            has_changed or notebook in left_out or not _outputs_are_intact(outputs, notebook)
        )
        if is_stale:
            withdraw(outputs, notebook)

    def targets(notebooks: list[str]) -> str:
        paths = (outputs.executed(name).relative_to(project.root) for name in notebooks if name not in reused)
        return " ".join(path.as_posix() for path in paths)

    rules = [
        f"{targets([name])}: {targets(stage.needs)}" for name, stage in project.stages.items() if name not in reused
    ]
    site = (outputs.folder / "site/index.html").relative_to(project.root).as_posix()
    rules.append(f"{site}: {targets(chosen)}")
    write_file(outputs.folder / "plan.mk", "\n".join([*rules, ""]).encode())
    write_file(outputs.folder.parent / "last-study", outputs.folder.name.encode())


def named_notebooks(project: Project, wanted: list[str]) -> list[str]:
    """From their names or numbers."""
    by_number = {notebook.partition("_")[0]: notebook for notebook in project.stages}
    return [require_known("notebook", by_number.get(name, name), project.stages) for name in wanted]


def _checked_study(outputs: Outputs, variables: list[str]) -> Study:
    study_file = outputs.project.study_file(outputs.folder.name)
    for variable in variables:
        if variable not in MAKE_VARIABLES and variable.upper() != "LANGUAGES" and variable.lower() in PARAMETERS:
            place = study_file.relative_to(outputs.project.root)
            raise ValueError(f"set {variable.lower()} in {place}, or in a copy of it")
        require_known("make variable", variable, MAKE_VARIABLES)
    study = read_study(study_file)
    words = study.morphology
    if words and (words.morfessor or words.word_counts == "lists") and not all(map(find_spec, _FULL_EXTRA)):
        raise ValueError(f"{study_file.name} needs {', '.join(_FULL_EXTRA)}; install tokstudy with its extra `full`")
    if study.task_file:
        descriptions(study_file.parent.parent / study.task_file)
    if study.device == "cuda" or study.precision == "bfloat16":
        study.hardware()
    return study


def _select(outputs: Outputs, languages: tuple[str, ...]) -> bool:
    """Record the run's languages, and say whether they have changed."""
    has_changed = list(languages) != outputs.selection()
    if has_changed:
        write_file(outputs.selection_file, " ".join(languages).encode())
    return has_changed


def _end_reuse(outputs: Outputs, chosen: list[str], named: list[str], anew: bool) -> None:
    """A reused notebook is run after all if it is named or edited, or if one that runs needs its folders.

    With `anew`, so are all that are chosen and what they need.
    """
    project = outputs.project
    study_file = project.study_file(outputs.folder.name)
    ending = set(named).union(*map(project.with_needs, chosen if anew else ()))
    running = set(chosen)
    for notebook in reversed(project.stages):
        if (mark := outputs.reuse_mark(notebook)).exists():
            sources = (study_file, project.root / "notebooks" / f"{notebook}.ipynb")
            is_edited = any(source.stat().st_mtime_ns > mark.stat().st_mtime_ns for source in sources)
            if notebook not in ending and not (is_edited and notebook in running):
                continue
            withdraw(outputs, notebook)
        if notebook in running | ending:
            running.update(needs := project.stages[notebook].needs)
            ending.update(needed for needed in needs if project.stages[needed].folders)


def withdraw(outputs: Outputs, notebook: str) -> None:
    """Mark a notebook as not run, and with it all that depend on it and are not reused."""
    remove(outputs.reuse_mark(notebook))
    for later in reversed(outputs.project.stages):
        if notebook in outputs.project.with_needs(later) and not outputs.reuse_mark(later).exists():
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
