"""Making tasks from their descriptions: ours in `tasks.yml`, and any in a reader's own file."""

import math
import random
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationError, model_validator

from tokstudy.core.names import require_known
from tokstudy.core.settings import Settings, read_yaml
from tokstudy.tasks.generators import GENERATORS, agreement
from tokstudy.tasks.readers import READERS
from tokstudy.tasks.task import Family, Item, Kind, Task
from tokstudy.text.pins import all_pins, fetch, pins
from tokstudy.text.serbian import to_cyrillic
from tokstudy.text.treebanks import word_lines

_FILE_READERS = READERS | {"agreement": agreement}
_OWN_TEXT = ("text", "words")


class Description(Settings):
    """docs/tasks.md describes each field."""

    family: Family
    kind: Kind = "choice"
    source: str | None = None
    files: dict[str, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    reader: str = "table"
    languages: list[str] | None = None
    each: str | None = None
    context: str = ""
    choices: list[str] = Field(min_length=1)
    answer: str | None = None
    cluster: str | None = None
    credit: str = ""

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if (self.source is None) == (not self.files):
            raise ValueError("give either `source` or `files`")
        if self.source:
            require_known("source", self.source, sorted({*_OWN_TEXT, *(pin.group for pin in all_pins())}))
        require_known("reader", self.reader, GENERATORS if self.source in _OWN_TEXT else _FILE_READERS)
        if (self.kind == "choice") != (len(self.choices) > 1 or self.each is not None):
            raise ValueError("a task of the kind `choice` takes several `choices` or `each`; the other kinds take one")
        return self

    @property
    def is_generated(self) -> bool:
        return self.reader not in READERS


def descriptions(own_file: Path | None = None) -> dict[str, Description]:
    """Our tasks, then those of `own_file`, whose `files` are found from its folder."""
    described = {}
    for file in (Path(__file__).with_name("tasks.yml"), *([own_file] if own_file else [])):
        for name, fields in read_yaml(file).items():
            try:
                description = Description.model_validate(fields)
            except ValidationError as error:
                problems = (f"{'.'.join(map(str, e['loc']))} {e['msg']}".strip() for e in error.errors())
                raise ValueError(f"{file}, under {name}: {'; '.join(problems)}") from None
            files = {language: str(file.parent / path) for language, path in description.files.items()}
            described[name] = description.model_copy(update={"files": files})
    return described


def load_tasks(
    language: str,
    texts: Sequence[str] = (),
    n_items: int | None = None,
    pinned_data: bool = True,
    own_file: Path | None = None,
    names: Iterable[str] | None = None,
) -> dict[str, Task]:
    """The tasks of one language. Some are generated from `texts`, which no model should have been trained on.

    A task is sampled down to twice `n_items` continuations, and at most `n_items` items.
    """
    described, tasks = descriptions(own_file), {}
    for name in described if names is None else names:
        description = described[require_known("task", name, described)]
        is_wanted = description.languages is None or language in description.languages
        if is_wanted and (rows := _rows(description, language, texts, pinned_data)):
            origin = description.files.get(language, name)
            items = _items(description, rows, origin)
            tasks[name] = Task(description.family, description.kind, description.is_generated, _sampled(items, n_items))
    return tasks


def _rows(description: Description, language: str, texts: Sequence[str], pinned_data: bool) -> list[dict[str, Any]]:
    def pinned(group: str) -> list[Path]:
        return fetch(pins(group=group, language=language)) if pinned_data else []

    if description.source == "text":
        return list(GENERATORS[description.reader](texts))
    if description.source == "words":
        forms = [form for file in pinned("ud") for form, _, _ in word_lines(file)]
        words = list(map(to_cyrillic if language == "sr" else str, forms)) or re.split(r"[\s.,;:!?]+", " ".join(texts))
        return list(GENERATORS[description.reader](words))
    own = [Path(description.files[language])] if language in description.files else []
    files = pinned(description.source) if description.source else own
    rows = list(_FILE_READERS[description.reader](files, language)) if files else []
    if own and not rows:
        raise ValueError(f"{own[0]} has no rows")
    return rows


def _items(description: Description, rows: Sequence[Mapping[str, Any]], origin: str) -> list[Item]:
    items, clusters = [], dict[object, int]()
    for number, row in enumerate(rows):
        try:
            cases = [{**row, "each": each} for each in _listed(row[description.each])] if description.each else [row]
            requests = tuple(
                (description.context.format_map(case), choice.format_map(case))
                for case in cases
                for choice in description.choices
            )
            answer = int(row[description.answer]) if description.answer else 0
            cluster = clusters.setdefault(row[description.cluster] if description.cluster else number, len(clusters))
            if description.kind == "choice" and not 0 <= answer < len(requests):
                raise ValueError(f"the answer is {answer}, but its {len(requests)} choices are counted from 0")
            if not all(continuation.strip() for _, continuation in requests):
                raise ValueError("a choice is empty")
        except KeyError as error:
            raise ValueError(f"{origin}, row {number + 1}: no column {error}, only: {', '.join(row)}") from None
        except (TypeError, ValueError) as error:
            raise ValueError(f"{origin}, row {number + 1}: {error}") from None
        is_for_fitting = description.kind == "probe" and str(row.get("fit")).lower() in ("true", "1")
        items.append(Item(number, requests, answer, cluster, is_for_fitting))
    if description.kind == "probe" and len({item.is_for_fitting for item in items}) < 2:
        raise ValueError(f"{origin}: a probe needs a column `fit` that is true in some rows and false in others")
    return items


def _listed(value: object) -> list[Any]:
    if not isinstance(value, list):
        raise TypeError(f"`each` names a column of lists, but it holds {value!r}")
    return value


def _sampled(items: list[Item], n_items: int | None) -> tuple[Item, ...]:
    """With a fixed seed, so that every model gets the same items. A probe keeps all."""
    if n_items is None or any(item.is_for_fitting for item in items):
        return tuple(items)
    n_choices = sum(len(item.requests) for item in items) / len(items)
    return tuple(sorted(random.Random(0).sample(items, min(len(items), n_items, math.ceil(2 * n_items / n_choices)))))
