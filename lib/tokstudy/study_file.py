"""Reading a study file, with errors that say what to change."""

from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError

from tokstudy.core.names import require_known, unknown_name
from tokstudy.core.settings import Settings, read_yaml
from tokstudy.models.recipe import Recipe
from tokstudy.study import Adaptation, Deep, Morphology, Study

_SECTIONS: dict[str, type[Settings]] = {
    "recipe": Recipe,
    "adaptation": Adaptation,
    "morphology": Morphology,
    "deep": Deep,
    "masked_recipe": Recipe,
    "deep_recipe": Recipe,
}
PARAMETERS = list(dict.fromkeys(chain(Study.model_fields, *(section.model_fields for section in _SECTIONS.values()))))


def _section_of(parameter: str) -> str | None:
    return next((name for name, section in _SECTIONS.items() if parameter in section.model_fields), None)


def read_study(file: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Read and check a study file. An override names a parameter of the study or of one of its sections."""
    study = _validated(read_yaml(file), str(file))
    if not overrides:
        return study
    content = study.model_dump()
    for name, value in overrides.items():
        require_known("parameter", name, PARAMETERS)
        if section := _section_of(name):
            content[section] = (content[section] or {}) | {name: value}
        else:
            content[name] = value
    return _validated(content, f"{file.name} with the notebook's parameters")


def _validated(content: dict[str, Any], origin: str) -> Study:
    try:
        return Study.model_validate(content)
    except ValidationError as error:
        raise ValueError(f"{origin}:\n" + "\n".join(f"  {_explained(e)}" for e in error.errors())) from None


def _explained(problem: Mapping[str, Any]) -> str:
    place = [part for part in problem["loc"] if isinstance(part, str)]
    place = [part for part in place if "[" not in part and "constrained" not in part]  # a union's members
    fields = (_SECTIONS.get(place[-2], Study) if len(place) > 1 else Study).model_fields
    if problem["type"] == "extra_forbidden":
        if place[-1] in PARAMETERS:
            section = _section_of(place[-1])
            return f"{place[-1]!r} belongs " + (f"under `{section}:`" if section else f"outside `{place[0]}:`")
        return unknown_name("parameter", place[-1], fields)
    if problem["type"] == "literal_error":
        return unknown_name(place[-1], problem["input"], get_args(fields[place[-1]].annotation))
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] not in ("missing", "value_error"):
        message += f", not {problem['input']!r}"
    return f"{'.'.join(place)}: {message}" if place else message
