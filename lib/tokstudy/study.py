"""A study: the parameters of one run, and the rules by which they must agree."""

from collections.abc import Collection
from itertools import chain, product
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from tokstudy.core.names import require_known
from tokstudy.core.settings import Settings
from tokstudy.models.recipe import Recipe
from tokstudy.text.respelling import RESPELLINGS
from tokstudy.text.sources import SOURCES
from tokstudy.tokenizers.designs import BYTES, DESIGNS, LARGEST_SIZE, SMALLEST_SIZE, check_size, tokenizer_name

if TYPE_CHECKING:
    from tokstudy.models.hardware import Hardware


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
_Language = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
_BpeSize = Annotated[int, Field(ge=300, le=LARGEST_SIZE)]
_Seed = Annotated[int, Field(ge=0, lt=2**32)]
_Designs = Annotated[tuple[Annotated[str, _one_of("design", DESIGNS)], ...], _LIST, Field(min_length=1)]
_Bytes = Annotated[int, Field(ge=10_000)]


class Adaptation(Settings):
    """The study of one domain, in notebook 05."""

    domain_language: _Language
    mixture_bytes: _Bytes
    adapted_size: _BpeSize = 50_265
    predecessor_size: _BpeSize = 30_522
    stand_in_size: int = Field(default=32_000, ge=SMALLEST_SIZE["wordpiece"], le=LARGEST_SIZE)
    respelling: Annotated[str, _one_of("respelling", RESPELLINGS)]
    compared: Annotated[tuple[str, ...], _LIST, Field(min_length=1)]
    shares: Annotated[tuple[Annotated[float, Field(ge=0, le=1)], ...], _LIST] = (
        0,
        0.02,
        0.05,
        0.1,
        0.25,
        0.5,
        0.75,
        0.9,
        1,
    )
    sweep_sizes: Annotated[tuple[_BpeSize, ...], _LIST] = (8_000, 16_000, 32_000)
    selection_bytes: Annotated[tuple[Annotated[int, Field(ge=1000)], ...], _LIST, Field(min_length=1)]
    added_entries: Annotated[tuple[Annotated[int, Field(ge=1)], ...], _LIST, Field(min_length=1)]
    masked_size: _BpeSize
    masked_bytes: _Bytes
    masked_seeds: int = Field(default=3, ge=2, le=100)
    masked_words: int = Field(default=10_000, ge=100)
    masked_recipe: Recipe = Recipe()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if not {0, 0.5, 1} <= set(self.shares):
            raise ValueError("shares must include 0, 0.5 and 1, with which the others are compared")
        if self.masked_recipe.context_unit != "bytes":
            raise ValueError("the context of masked_recipe must be in bytes, so that all tokenizers see the same words")
        return self


class Morphology(Settings):
    """Lexicons and vocabulary size, in notebooks 02 and 06."""

    lexicon_languages: Annotated[tuple[_Language, ...], _LIST, Field(min_length=1)]
    word_counts: Literal["text", "lists"] = "text"
    grid: Annotated[tuple[_BpeSize, ...], _LIST, Field(min_length=4)]
    unigram_grid: Annotated[tuple[_BpeSize, ...], _LIST] = ()
    thinned_words: Annotated[tuple[Annotated[int, Field(ge=1000)], ...], _LIST, Field(min_length=1)]
    morph_sizes: Annotated[tuple[_BpeSize, ...], _LIST, Field(min_length=1)]
    morph_bytes: _Bytes
    morfessor: bool = False


class Deep(Settings):
    """A second suite: fewer models, trained for longer on more text."""

    deep_languages: Annotated[tuple[_Language, ...], _LIST, Field(min_length=1)]
    deep_tokenizers: Annotated[tuple[str, ...], _LIST, Field(min_length=1)]
    deep_bytes: _Bytes
    deep_recipe: Recipe


class Suite(NamedTuple):
    """Models that differ only in their tokenizer, within each language."""

    languages: tuple[str, ...]
    tokenizers: tuple[str, ...] | None
    """None for all."""
    n_bytes: int
    recipe: Recipe
    replicated: tuple[str, ...]


class Study(Settings):
    """docs/studies.md describes each parameter."""

    seed: _Seed = 0
    workers: int | None = Field(default=None, ge=1)
    scheduler: str | None = None

    languages: Annotated[tuple[_Language, ...], _LIST, Field(min_length=1)]
    general_sources: Annotated[tuple[_Source, ...], _LIST] = ()
    own_text: dict[_Language, str] = {}  # noqa: RUF012 (pydantic copies defaults)
    domain_sources: Annotated[tuple[_Source, ...], _LIST] = ()
    source_bytes: _Bytes = 10**9
    held_out_share: float = Field(default=0.1, gt=0, le=0.4)
    near_copy_share: float = Field(default=0.5, ge=0, lt=1)

    designs: _Designs
    designs_by_language: dict[_Language, _Designs] = {}  # noqa: RUF012 (pydantic copies defaults)
    sizes: Annotated[tuple[int, ...], _LIST, Field(min_length=1)]
    tokenizer_bytes: _Bytes
    own_tokenizers: Annotated[tuple[str, ...], _LIST] = ()

    reference_tokenizers: Annotated[tuple[str, ...], _LIST] = ()
    metric_bytes: _Bytes
    pinned_data: bool = False
    timtc: bool = False

    adaptation: Adaptation | None = None
    morphology: Morphology | None = None

    model_languages: Annotated[tuple[_Language, ...], _LIST] | None = None
    model_bytes: _Bytes
    recipe: Recipe = Recipe()
    replicated: Annotated[tuple[str, ...], _LIST] = ()
    extra_seeds: int = Field(default=2, ge=1, le=100)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    processes: Annotated[int, Field(ge=1, le=64)] | Literal["auto"] = 1
    checkpoint_steps: int = Field(default=2000, ge=1)
    deep: Deep | None = None

    evaluation_bytes: _Bytes
    task_file: str | None = None
    task_items: int = Field(default=1000, ge=10)
    other_suites: Annotated[tuple[str, ...], _LIST] = ()
    other_predictors: Annotated[tuple[str, ...], _LIST] = ()
    correction: Literal["holm", "fdr_bh", "fdr_by", "bonferroni"] = "holm"

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for language in self.languages:
            require_known("language", language, [*_LANGUAGES, *self.own_text])
        for language in self.own_text:
            require_known("language for own_text", language, self.languages)
        if self.timtc and "en" not in self.languages:
            raise ValueError("timtc needs en under languages, on whose text its tokenizers are measured")
        for language in self.designs_by_language:
            require_known("language for designs_by_language", language, self.languages)
        names = {language: self._tokenizer_names(language) for language in self.languages}
        for name in self.replicated:
            require_known("tokenizer under `replicated`", name, list(dict.fromkeys(chain(*names.values()))))
        for language in self.deep.deep_languages if self.deep else ():
            require_known("language for deep_languages", language, self.modelled)
            for name in self.deep.deep_tokenizers if self.deep else ():
                require_known(f"tokenizer of {language} under `deep_tokenizers`", name, names[language])
        if lacking := set(self.languages) - {
            *self.own_text,
            *(SOURCES[name].language for name in self.general_sources),
        }:
            raise ValueError(f"general_sources has no text in {', '.join(sorted(lacking))}")
        if both := set(self.general_sources) & set(self.domain_sources):
            raise ValueError(f"{', '.join(sorted(both))} cannot be both general and domain text")
        for language in self.modelled:
            require_known("language for model_languages", language, self.languages)
        for language in self.morphology.lexicon_languages if self.morphology else ():
            require_known("language for lexicon_languages", language, self.languages)
            if self.morphology and self.morphology.word_counts == "lists":
                require_known("language with a list of word counts", language, ("fi", "hu", "et"))
        with_domain = {SOURCES[source].language for source in self.domain_sources} & set(self.languages)
        if self.adaptation and self.adaptation.domain_language not in with_domain:
            raise ValueError(f"adaptation needs {self.adaptation.domain_language} under languages and domain_sources")
        return self

    @property
    def modelled(self) -> tuple[str, ...]:
        """The languages in which causal models are trained."""
        return self.languages if self.model_languages is None else self.model_languages

    def hardware(self) -> "Hardware":
        from tokstudy.models.hardware import choose_hardware  # seconds to import

        return choose_hardware(self.device, self.precision, self.processes, elsewhere=bool(self.scheduler))

    @property
    def suites(self) -> dict[str, Suite]:
        suites = {"wide": Suite(self.modelled, None, self.model_bytes, self.recipe, self.replicated)}
        if deep := self.deep:
            suites["deep"] = Suite(deep.deep_languages, deep.deep_tokenizers, deep.deep_bytes, deep.deep_recipe, ())
        return suites

    def designs_for(self, language: str) -> tuple[str, ...]:
        return self.designs_by_language.get(language, self.designs)

    def _tokenizer_names(self, language: str) -> list[str]:
        designs = product(self.designs_for(language), self.sizes)
        return [BYTES, *(tokenizer_name(design, check_size(DESIGNS[design][0], size)) for design, size in designs)]

    def restricted(self, languages: Collection[str]) -> "Study":
        """The part of this study that concerns these languages."""
        for language in languages:
            require_known("language of this study", language, self.languages)

        def among(listed: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(language for language in listed if language in languages)

        def narrowed(section: Settings | None, field: str) -> Settings | None:
            kept = section and among(getattr(section, field))
            return section.model_copy(update={field: kept}) if section and kept else None

        has_domain = self.adaptation and self.adaptation.domain_language in languages
        return self.model_copy(
            update={
                "languages": among(self.languages),
                "model_languages": among(self.modelled),
                "adaptation": self.adaptation if has_domain else None,
                "morphology": narrowed(self.morphology, "lexicon_languages"),
                "timtc": self.timtc and "en" in languages,
                "deep": narrowed(self.deep, "deep_languages"),
            }
        )
