"""Independent jobs on Dask, one to a core. Results come back to the caller: workers write nothing."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

import cloudpickle
from tqdm import tqdm

Name = TypeVar("Name")
Result = TypeVar("Result")

# The order of a sum depends on the number of threads, so one each keeps results apart from the core count.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
# Left to itself, glibc hands each step's large arrays back to the system and faults them in again.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
BYTES_PER_WORKER = 10**9


def run_jobs(
    function: Callable[..., Result], jobs: Mapping[Name, Mapping[str, Any]], workers: int | None, label: str
) -> Iterator[tuple[Name, Result]]:
    """Yield each job's name and `function(**inputs)` as it ends. Jobs start in the order given.

    A failed job does not stop the others, so their results can be kept; its error is raised last.
    """
    if not jobs:
        return
    from distributed import as_completed

    n_workers, waiting = min(workers or _default_workers(), len(jobs)), enumerate(jobs.items())
    with _client(n_workers) as client:
        names, running, failed = {}, as_completed(loop=client.loop), []

        def submit(n_jobs: int) -> None:
            for rank, (name, inputs) in islice(waiting, n_jobs):
                # As bytes, because Dask would search a corpus for tasks and warn of its size.
                [job] = client.scatter([cloudpickle.dumps((function, inputs))], broadcast=True, hash=False)
                future = client.submit(_call, job, priority=-rank, pure=False)
                names[future] = name
                running.add(future)

        # A few at a time: sending all would delay the first results, and hold every input twice.
        submit(2 * n_workers)
        for future in _progress(running, label, len(jobs)):
            if future.status == "finished":
                yield names.pop(future), future.result()
            else:
                failed.append(future)
            submit(1)
        if failed:
            failed[0].result()


def run_here(
    function: Callable[..., Result], jobs: Mapping[Name, Mapping[str, Any]], label: str
) -> Iterator[tuple[Name, Result]]:
    for name, inputs in _progress(jobs.items(), label, len(jobs)) if jobs else ():
        yield name, function(**inputs)


def _progress(items: Iterable[Result], label: str, total: int) -> Iterable[Result]:
    return tqdm(items, desc=label, total=total, ncols=80, smoothing=0, mininterval=1)


def _call(job: bytes) -> Any:
    function, inputs = cloudpickle.loads(job)
    return function(**inputs)


def _default_workers() -> int:
    from dask.system import CPU_COUNT
    from distributed.system import MEMORY_LIMIT

    return max(1, min(CPU_COUNT, MEMORY_LIMIT // BYTES_PER_WORKER))


@contextmanager
def _client(n_workers: int) -> Iterator[Any]:
    import dask
    from distributed import Client, LocalCluster

    settings = {
        "distributed.nanny.pre-spawn-environ": ONE_THREAD | KEEP_FREED_MEMORY,
        "distributed.worker.profile.enabled": False,
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    environment = dict(os.environ)  # Dask sets the workers' variables in this process, and leaves them set
    try:
        with (
            dask.config.set(settings),
            LocalCluster(
                n_workers=n_workers,
                threads_per_worker=1,
                host="127.0.0.1",
                security=True,  # or any user of this machine could submit code
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            ) as cluster,
            Client(cluster) as client,
        ):
            yield client
    finally:
        os.environ.clear()
        os.environ.update(environment)
