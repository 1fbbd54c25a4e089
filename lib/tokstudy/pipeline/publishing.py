"""Copying a run's tables, figures and executed notebooks to `outputs/published`."""

import json

from tokstudy.core.files import copy, remove
from tokstudy.pipeline.planning import clear
from tokstudy.project import PUBLISHED, Outputs


def publish(outputs: Outputs) -> None:
    """Replace the parts that this run holds. Parts of another study would share their tables, so they go."""
    published = outputs.project.outputs(PUBLISHED)
    for notebook in published.finished():
        other = json.loads(published.executed(notebook).read_bytes())["metadata"]["papermill"]["parameters"]["study"]
        if other != outputs.folder.name:
            print(f"Withdrawing {notebook} of the {other} study; `git restore outputs/{PUBLISHED}` brings it back")
            clear(published, notebook)
            remove(published.executed(notebook))
    for notebook in outputs.finished():
        clear(published, notebook)
        for path in (*outputs.tables.parts_by(notebook), outputs.figures(notebook), outputs.executed(notebook)):
            if path.exists():
                copy(path, published.folder / path.relative_to(outputs.folder))
    published.tables.join()
    print(f"Published {', '.join(outputs.finished())} to outputs/{PUBLISHED}")
