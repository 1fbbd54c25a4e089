"""A cache for costly steps, keyed by their inputs' content, their parameters and their code."""

import inspect
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from tokstudy.core.files import Files, write_folder
from tokstudy.core.parallel import run_here, run_jobs

Inputs = Mapping[str, Any]
Name = TypeVar("Name")


@dataclass(frozen=True)
class Step:
    """A function from inputs to files, with the code on which those files depend."""

    function: Callable[..., Files]
    modules: tuple[str, ...]
    code: str
    """A hash of the modules' source when the step was defined."""
    definition: str
    """The function's own source."""
    libraries: tuple[str, ...]
    in_workers: bool
    """False for a step so short that starting workers and sending them its inputs would cost more."""

    def key(self, inputs: Inputs) -> str:
        versions = [version(library) for library in self.libraries]
        described = json.dumps([self.code, self.definition, versions, inputs], sort_keys=True, default=_content)
        return sha256(described.encode()).hexdigest()[:32]

    def __call__(self, **inputs: Any) -> Files:
        # A new worker would run the edited code, and its result would be filed under the old code's key.
        if source_hash(self.modules) != self.code:
            raise RuntimeError(f"the code behind {self.function.__name__} has changed; restart the kernel")
        return self.function(**inputs)


def step(modules: list[str], libraries: list[str], in_workers: bool = True) -> Callable[[Callable[..., Files]], Step]:
    """Declare a costly step: the modules whose source, and the libraries whose version, it depends on."""

    def declare(function: Callable[..., Files]) -> Step:
        return Step(
            function,
            tuple(modules),
            source_hash(tuple(modules)),
            inspect.getsource(function),
            tuple(libraries),
            in_workers,
        )

    return declare


def source_hash(modules: tuple[str, ...]) -> str:
    digest = sha256()
    for module in sorted(modules):
        found = find_spec(module)
        if not found or not found.origin:
            raise ModuleNotFoundError(f"a step declares {module}, which does not exist")
        digest.update(Path(found.origin).read_bytes())
    return digest.hexdigest()


def _content(value: object) -> object:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, bytes):
        return sha256(value).hexdigest()
    if hasattr(value, "fingerprint"):
        return value.fingerprint
    raise TypeError(f"a {type(value).__name__} cannot be a step's input: it has no fingerprint")


@dataclass(frozen=True)
class Cache:
    folder: Path
    workers: int | None = None

    def run(self, step: Step, jobs: Mapping[Name, Inputs]) -> dict[Name, Path]:
        """The folder that holds each job's files. Missing ones are computed, and each is kept as it ends."""
        name = step.function.__name__
        folders = {job: self.folder / name / step.key(inputs) for job, inputs in jobs.items()}
        missing = {folders[job]: inputs for job, inputs in jobs.items() if not folders[job].is_dir()}
        results = run_jobs(step, missing, self.workers, name) if step.in_workers else run_here(step, missing, name)
        for folder, files in results:
            write_folder(folder, files)
        return folders
