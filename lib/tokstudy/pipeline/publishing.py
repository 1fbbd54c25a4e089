"""Copying a run's tables, figures and executed notebooks to `outputs/published`."""

from tokstudy.core.files import copy
from tokstudy.pipeline.planning import clear
from tokstudy.project import PUBLISHED, Outputs


def publish(outputs: Outputs) -> None:
    """Replace the parts that this run holds, and leave the others as they are."""
    published = outputs.project.outputs(PUBLISHED)
    for notebook in outputs.finished():
        clear(published, notebook)
        for path in (
            *outputs.tables.parts_by(notebook),
            outputs.figures(notebook),
            outputs.executed(notebook),
        ):
            if path.exists():
                copy(path, published.folder / path.relative_to(outputs.folder))
    published.tables.join()
    print(f"Published {', '.join(outputs.finished())} to outputs/{PUBLISHED}")
