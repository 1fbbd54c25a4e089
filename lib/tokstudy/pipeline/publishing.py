"""Copying a run's tables, figures and executed notebooks to `outputs/published`, and starting a run from them."""

from tokstudy.core.files import copy, remove, replacing, write_file
from tokstudy.core.tables import keep_other_languages
from tokstudy.pipeline.planning import clear
from tokstudy.pipeline.provenance import outdated_steps, recorded, write_record
from tokstudy.project import PUBLISHED, Outputs

_REUSED_NOTE = "*This notebook was not run here. Its results are reused from the published run.*"


def publish(outputs: Outputs) -> None:
    """Replace the parts that this run holds. Parts of another study would share their tables, so they go."""
    published, languages = outputs.project.outputs(PUBLISHED), outputs.selection()
    for notebook in outputs.reused.finished():
        is_taken_over = languages or outputs.reuse_mark(notebook).exists()
        if is_taken_over and (steps := outdated_steps(outputs.reused.executed(notebook))):
            raise ValueError(
                f"this run reuses results of {notebook}, but the code of {', '.join(steps)} has changed since; "
                f"first run `make all STUDY={outputs.folder.name} NOTEBOOKS={notebook}`"
            )
    for notebook in published.finished():
        if (other := recorded(published.executed(notebook))["study"]) != outputs.folder.name:
            print(f"Withdrawing {notebook} of the {other} study; `git restore outputs/{PUBLISHED}` brings it back")
            clear(published, notebook)
            remove(published.executed(notebook))
    # A run that reused the published rows holds them already.
    only = languages if published.finished() and not outputs.reused.finished() else []
    copied = []
    for notebook in outputs.finished():
        if outputs.reuse_mark(notebook).exists():
            continue
        pools = outputs.project.stages[notebook].pools_languages is True
        if pools and only:
            print(f"Not publishing {notebook}, which has seen only {', '.join(only)}; start with `make reuse`")
            continue
        if pools or not languages:
            clear(published, notebook)
        _copy_results(outputs, published, notebook, only)
        copied.append(notebook)
    published.tables.join()
    write_record(published)
    print(f"Published {', '.join(copied) or 'nothing new'} to outputs/{PUBLISHED}")


def published_of(outputs: Outputs, target: str) -> Outputs:
    """The published results, which must be of this study."""
    published = outputs.project.outputs(PUBLISHED)
    if not published.finished():
        raise ValueError(f"outputs/{PUBLISHED} holds no notebook")
    if (other := recorded(published.executed(published.finished()[0]))["study"]) != outputs.folder.name:
        raise ValueError(f"the published results are of the {other} study; run `make {target} STUDY={other}`")
    return published


def reuse(outputs: Outputs) -> None:
    """Take the published results for this study's own. Its cache stays."""
    import nbformat  # every `make` would wait for it

    published = published_of(outputs, "reuse")
    for notebook in outputs.project.stages:
        remove(outputs.executed(notebook))
    for path in (outputs.selection_file, outputs.folder / "site", outputs.reused.folder):
        remove(path)
    for name in ("tables", "notebooks"):
        copy(published.folder / name, outputs.reused.folder / name)
    for notebook in published.finished():
        write_file(outputs.reuse_mark(notebook), b"")
        clear(outputs, notebook)
        _copy_results(published, outputs, notebook, [])
        content, note = nbformat.read(outputs.executed(notebook), 4), _REUSED_NOTE
        if steps := outdated_steps(published.executed(notebook)):
            note += f" *The code of `{'`, `'.join(steps)}` has changed since.*"
            print(f"The code of {', '.join(steps)} has changed since {notebook} was published")
        content.cells.insert(1, nbformat.v4.new_markdown_cell(note, id="reused"))
        write_file(outputs.executed(notebook), nbformat.writes(content).encode())
    outputs.tables.join()
    print(f"Reusing {', '.join(published.finished())}")


def _copy_results(source: Outputs, target: Outputs, notebook: str, languages: list[str]) -> None:
    """If the source holds only some `languages`, the target keeps its rows for the others, and what pools them."""
    for part in source.tables.parts_by(notebook):
        earlier = target.folder / part.relative_to(source.folder)
        is_merged = languages and earlier.exists()
        if not (is_merged and source.project.stages[notebook].pools(part.parent.name)):
            with replacing(earlier) as draft:
                draft.write_bytes(part.read_bytes())
                if is_merged:
                    keep_other_languages(draft, earlier, languages)
    for path in (source.figures(notebook), source.executed(notebook)):
        if path.exists():
            copy(path, target.folder / path.relative_to(source.folder))
