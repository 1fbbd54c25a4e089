"""A study: the parameters of one run, read from a file and checked before any work starts."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, model_validator

from tokstudy.core.names import require_known, unknown_name
from tokstudy.core.settings import Settings, read_yaml
from tokstudy.models.recipe import Recipe
from tokstudy.text.sources import SOURCES
from tokstudy.tokenizers.designs import BYTES, DESIGNS, check_size, tokenizer_name


def _one_of(kind: str, valid: Collection[str]) -> AfterValidator:
    return AfterValidator(lambda name: require_known(kind, name, valid))


def _distinct_items(value: Any) -> tuple[Any, ...]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"should be a list, such as [{value}]")
    if repeated := [item for item in value if value.count(item) > 1]:
        raise ValueError(f"lists {repeated[0]!r} twice")
    return tuple(value)


_LIST = BeforeValidator(_distinct_items)
_LANGUAGES = sorted({source.language for source in SOURCES.values()})
_Source = Annotated[str, _one_of("source", SOURCES)]
_Seed = Annotated[int, Field(ge=0, lt=2**32)]
_Bytes = Annotated[int, Field(ge=10_000)]


class Study(Settings):
    """docs/studies.md describes each parameter."""

    seed: _Seed = 0
    workers: int | None = Field(default=None, ge=1)

    languages: Annotated[tuple[Annotated[str, _one_of("language", _LANGUAGES)], ...], _LIST, Field(min_length=1)]
    general_sources: Annotated[tuple[_Source, ...], _LIST]
    domain_sources: Annotated[tuple[_Source, ...], _LIST] = ()
    held_out_share: float = Field(default=0.1, gt=0, le=0.4)
    near_copy_share: float = Field(default=0.5, ge=0, lt=1)

    designs: Annotated[tuple[Annotated[str, _one_of("design", DESIGNS)], ...], _LIST, Field(min_length=1)]
    sizes: Annotated[tuple[int, ...], _LIST, Field(min_length=1)]
    tokenizer_bytes: _Bytes

    reference_tokenizers: Annotated[tuple[str, ...], _LIST] = ()
    metric_bytes: _Bytes

    model_bytes: _Bytes
    recipe: Recipe = Recipe()
    replicated: Annotated[tuple[str, ...], _LIST] = ()
    extra_seeds: int = Field(default=2, ge=1, le=100)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"

    evaluation_bytes: _Bytes
    correction: Literal["holm", "fdr_bh", "fdr_by", "bonferroni"] = "holm"

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        names = [BYTES]
        for design in self.designs:
            names += [tokenizer_name(design, check_size(DESIGNS[design][0], size)) for size in self.sizes]
        for name in self.replicated:
            require_known("tokenizer under `replicated`", name, names)
        if lacking := set(self.languages) - {SOURCES[source].language for source in self.general_sources}:
            raise ValueError(f"general_sources has no text in {', '.join(sorted(lacking))}")
        if both := set(self.general_sources) & set(self.domain_sources):
            raise ValueError(f"{', '.join(sorted(both))} cannot be both general and domain text")
        return self


PARAMETERS = [*Study.model_fields, *Recipe.model_fields]


def read_study(file: Path, overrides: Mapping[str, Any] | None = None) -> Study:
    """Read and check a study file. An override names a parameter of the study or of its recipe."""
    study = _validated(read_yaml(file), str(file))
    if not overrides:
        return study
    content = study.model_dump()
    for name, value in overrides.items():
        require_known("parameter", name, PARAMETERS)
        (content["recipe"] if name in Recipe.model_fields else content)[name] = value
    return _validated(content, f"{file.name} with the notebook's parameters")


def _validated(content: dict[str, Any], origin: str) -> Study:
    try:
        return Study.model_validate(content)
    except ValidationError as error:
        raise ValueError(f"{origin}:\n" + "\n".join(f"  {_explained(e)}" for e in error.errors())) from None


def _explained(problem: Mapping[str, Any]) -> str:
    place = [part for part in problem["loc"] if isinstance(part, str)]
    fields = Recipe.model_fields if len(place) > 1 else Study.model_fields
    if problem["type"] == "extra_forbidden":
        if place[-1] in PARAMETERS:
            return f"{place[-1]!r} belongs {'outside' if len(place) > 1 else 'under'} `recipe:`"
        return unknown_name("parameter", place[-1], fields)
    if problem["type"] == "literal_error":
        return unknown_name(place[-1], problem["input"], get_args(fields[place[-1]].annotation))
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] not in ("missing", "value_error"):
        message += f", not {problem['input']!r}"
    return f"{'.'.join(place)}: {message}" if place else message
