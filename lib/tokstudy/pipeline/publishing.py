"""Copying a run's tables, figures and executed notebooks to `outputs/published`, and starting a run from them."""

import json

from tokstudy.core.files import copy, remove, replacing, write_file
from tokstudy.core.tables import keep_other_languages
from tokstudy.pipeline.planning import clear
from tokstudy.project import PUBLISHED, Outputs

_REUSED_NOTE = "*This notebook was not run here. Its results are reused from the published run.*"


def publish(outputs: Outputs) -> None:
    """Replace the parts that this run holds. Parts of another study would share their tables, so they go."""
    published, languages = outputs.project.outputs(PUBLISHED), outputs.selection()
    for notebook in published.finished():
        if (other := _study_of(published, notebook)) != outputs.folder.name:
            print(f"Withdrawing {notebook} of the {other} study; `git restore outputs/{PUBLISHED}` brings it back")
            clear(published, notebook)
            remove(published.executed(notebook))
    copied, had_others = [], bool(languages and published.finished())
    for notebook in outputs.finished():
        if outputs.reuse_mark(notebook).exists():
            continue
        pools = outputs.project.stages[notebook].pools_languages
        if pools and had_others and not outputs.reused.finished():
            print(f"Not publishing {notebook}, which has seen only {', '.join(languages)}; start with `make reuse`")
            continue
        if pools or not languages:
            clear(published, notebook)
        # A run that reused the published rows holds them already.
        _copy_results(outputs, published, notebook, [] if outputs.reused.finished() else languages)
        copied.append(notebook)
    published.tables.join()
    print(f"Published {', '.join(copied) or 'nothing new'} to outputs/{PUBLISHED}")


def reuse(outputs: Outputs) -> None:
    """Take the published results for this study's own. Its cache stays."""
    import nbformat  # every `make` would wait for it

    published = outputs.project.outputs(PUBLISHED)
    if not published.finished():
        raise ValueError(f"outputs/{PUBLISHED} holds no notebook to reuse")
    if (other := _study_of(published, published.finished()[0])) != outputs.folder.name:
        raise ValueError(f"the published results are of the {other} study; run `make reuse STUDY={other}`")
    for notebook in outputs.project.stages:
        remove(outputs.executed(notebook))
    remove(outputs.selection_file)
    remove(outputs.folder / "site")
    copy(published.folder, outputs.reused.folder)
    for notebook in published.finished():
        write_file(outputs.reuse_mark(notebook), b"")
        clear(outputs, notebook)
        _copy_results(published, outputs, notebook, [])
        content = nbformat.read(outputs.executed(notebook), 4)
        content.cells.insert(1, nbformat.v4.new_markdown_cell(_REUSED_NOTE, id="reused"))
        write_file(outputs.executed(notebook), nbformat.writes(content).encode())
    outputs.tables.join()
    print(f"Reusing {', '.join(published.finished())}")


def _study_of(outputs: Outputs, notebook: str) -> str:
    return json.loads(outputs.executed(notebook).read_bytes())["metadata"]["papermill"]["parameters"]["study"]


def _copy_results(source: Outputs, target: Outputs, notebook: str, languages: list[str]) -> None:
    """If the source holds only some `languages`, the target's tables keep their rows for the others."""
    for part in source.tables.parts_by(notebook):
        with replacing(earlier := target.folder / part.relative_to(source.folder)) as draft:
            draft.write_bytes(part.read_bytes())
            if languages and earlier.exists():
                keep_other_languages(draft, earlier, languages)
    for path in (source.figures(notebook), source.executed(notebook)):
        if path.exists():
            copy(path, target.folder / path.relative_to(source.folder))
