"""A cache for costly steps, keyed by their inputs' content, their parameters and their code."""

import inspect
import json
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
from pydantic import BaseModel
from tqdm import tqdm

from tokstudy.core.files import Files, read_folder, remove, write_folder
from tokstudy.core.parallel import run_jobs

Inputs = Mapping[str, Any]
Name = TypeVar("Name")
CHECKPOINT = "checkpoint"
_SECONDS = ".seconds"


@dataclass(frozen=True)
class Step:
    """A function from inputs to files, with the code on which those files depend."""

    function: Callable[..., Files]
    modules: tuple[str, ...]
    code: str
    """A hash of the modules' source when the step was defined."""
    definition: str
    """The function's own source."""
    versions: Mapping[str, str]
    """Of the libraries that it declares."""
    in_workers: bool
    """False for a step so short that starting workers and sending them its inputs would cost more."""

    @property
    def version(self) -> str:
        """Of the code alone."""
        return sha256((self.code + self.definition).encode()).hexdigest()[:16]

    def key(self, inputs: Inputs) -> str:
        described = json.dumps([self.code, self.definition, self.versions, inputs], sort_keys=True, default=_content)
        return sha256(described.encode()).hexdigest()[:32]

    def __call__(self, **inputs: Any) -> Files:
        # A new worker would run the edited code, and its result would be filed under the old code's key.
        if source_hash(self.modules) != self.code:
            raise RuntimeError(f"the code behind {self.function.__name__} has changed; restart the kernel or workers")
        if (found := _versions(self.versions)) != self.versions:
            raise RuntimeError(f"{self.function.__name__} was planned with {self.versions}, but a worker has {found}")
        return self.function(**inputs)

    def timed(self, **inputs: Any) -> tuple[Files, float]:
        started = time.process_time()
        return self(**inputs), time.process_time() - started


def step(modules: list[str], libraries: list[str], in_workers: bool = True) -> Callable[[Callable[..., Files]], Step]:
    """Declare a costly step: the modules whose source, and the libraries whose version, it depends on."""

    def declare(function: Callable[..., Files]) -> Step:
        return Step(
            function,
            tuple(modules),
            source_hash(tuple(modules)),
            inspect.getsource(function),
            _versions(libraries),
            in_workers,
        )

    return declare


def _versions(libraries: Iterable[str]) -> dict[str, str]:
    """Without the build, such as "+cpu": a GPU's worker may serve a laptop. An optional one may be absent."""
    return {name: version(name).partition("+")[0] if find_spec(name) else "" for name in libraries}


def source_hash(modules: tuple[str, ...]) -> str:
    digest = sha256()
    for module in sorted(set(modules)):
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


def core_seconds(folder: Path) -> float:
    """The processor time that a cached result took."""
    return float((folder / _SECONDS).read_bytes()) if folder.is_dir() else 0.0


@dataclass(frozen=True)
class Stored:
    """A folder as a step's input. It is read only when the job is sent, and the step gets its `Files`."""

    folder: Path
    ignored: tuple[str, ...] = ()

    def read(self) -> Files:
        return {name: content for name, content in read_folder(self.folder).items() if name not in self.ignored}

    @cached_property
    def fingerprint(self) -> dict[str, object]:
        return {name: _content(content) for name, content in self.read().items()}

    def __reduce__(self) -> tuple[object, tuple[Files]]:
        return dict, (self.read(),)


def _run_here(step: Step, waiting: deque[tuple[Path, Inputs]]) -> Iterator[tuple[Path, tuple[Files, float]]]:
    while waiting:
        folder, inputs = waiting.popleft()
        read = {name: value.read() for name, value in inputs.items() if isinstance(value, Stored)}
        yield folder, step.timed(**{**inputs, **read})


@dataclass(frozen=True)
class Cache:
    folder: Path
    workers: int | None = None
    scheduler: str | None = None
    ledger: Path | None = None
    """A file in which to note each result that is used."""

    def run(self, step: Step, jobs: Mapping[Name, Inputs], **settings: Any) -> dict[Name, Path]:
        """The folder that holds each job's files. Missing ones are computed, and each is kept as it ends.

        `settings` go to every job but not into its key, so they must not change its result. A step that returns
        a `CHECKPOINT` file is called again, with those files as `unfinished`, now or in a later run.
        """
        name = step.function.__name__
        folders = {job: self.folder / name / step.key(inputs) for job, inputs in jobs.items()}
        missing = {folders[job]: inputs for job, inputs in jobs.items() if not folders[job].is_dir()}

        def unfinished(folder: Path) -> Path:
            return folder.with_name(f".unfinished-{folder.name}")

        def job(folder: Path) -> tuple[Path, Inputs]:
            so_far = {"unfinished": Stored(unfinished(folder))} if unfinished(folder).is_dir() else {}
            return folder, {**missing[folder], **settings, **so_far}

        waiting = deque(map(job, missing))
        results = (
            run_jobs(step.timed, waiting, self.workers, self.scheduler) if step.in_workers else _run_here(step, waiting)
        )
        with tqdm(desc=name, total=len(missing), ncols=80, smoothing=0, mininterval=1, disable=not missing) as progress:
            for folder, (files, seconds) in results:
                files = {**files, _SECONDS: f"{seconds + core_seconds(unfinished(folder)):.3f}".encode()}
                if CHECKPOINT in files:
                    write_folder(unfinished(folder), files)
                    waiting.appendleft(job(folder))
                else:
                    write_folder(folder, files)
                    remove(unfinished(folder))
                    progress.update()
        if self.ledger and folders:
            self.ledger.parent.mkdir(parents=True, exist_ok=True)
            with self.ledger.open("a") as lines:
                for folder in folders.values():
                    print(name, step.version, folder.name, core_seconds(folder), folder not in missing, file=lines)
        return folders


def read_ledger(file: Path) -> pd.DataFrame:
    """A row for each result, as it was first used."""
    kinds = {"step": str, "code": str, "key": str, "seconds": float, "was_cached": bool}
    if not file.exists():
        return pd.DataFrame(columns=list(kinds)).astype(kinds)
    return pd.read_csv(file, sep=" ", names=list(kinds), dtype=kinds).drop_duplicates(["step", "key"])
