"""Independent jobs on Dask, one to a process. Inputs and results travel as bytes, so no disk is shared."""

import logging
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from typing import Any, TypeVar

import cloudpickle
from threadpoolctl import threadpool_limits

Name = TypeVar("Name")
Result = TypeVar("Result")

# The order of a sum depends on the number of threads, so one each keeps results apart from the core count.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"), "1")
# Left to itself, glibc hands each step's large arrays back to the system and faults them in again.
KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(2**30), "MALLOC_MMAP_THRESHOLD_": str(2**25)}
BYTES_PER_WORKER = 10**9
SECONDS_FOR_A_WORKER = 600
_ONE_JOB = threading.Lock()  # jobs seed the process's random numbers


def run_jobs(
    function: Callable[..., Result],
    waiting: deque[tuple[Name, Mapping[str, Any]]],
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[tuple[Name, Result]]:
    """Yield each job's name and `function(**inputs)` as it ends. The caller may add to `waiting` meanwhile.

    Jobs run in local processes, or on the cluster at the address `scheduler`. A failed job does not stop the
    others, so their results can be kept; its error is raised last.
    """
    if not waiting:
        return
    from distributed import as_completed

    with _cluster_client(scheduler) if scheduler else _local_client(workers, len(waiting)) as client:
        names: dict[Any, Name] = {}
        running, failed, ranks = as_completed(loop=client.loop), [], count()

        def submit() -> None:
            # A few at a time: sending all would delay the first results, and hold every input twice.
            while waiting and len(names) < 2 * max(1, len(client.nthreads())):
                name, inputs = waiting.popleft()
                # Inside the task, where the scheduler keeps it for another worker should this one die.
                future = client.submit(_call, cloudpickle.dumps((function, inputs)), priority=-next(ranks), pure=False)
                names[future] = name
                running.add(future)

        submit()
        for future in running:
            name = names.pop(future)
            if future.status in ("error", "cancelled"):
                failed.append(future)
            else:
                yield name, future.result()
            submit()
        if failed:
            failed[0].result()


def _call(job: bytes) -> Any:
    os.environ.update(ONE_THREAD)  # for a worker that we did not start
    with _ONE_JOB, threadpool_limits(1):
        function, inputs = cloudpickle.loads(job)
        return function(**inputs)


_LARGE_TASKS: dict[str, Any] = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


@contextmanager
def _cluster_client(address: str) -> Iterator[Any]:
    import dask
    from distributed import Client

    with dask.config.set(_LARGE_TASKS), Client(address) as client:
        client.wait_for_workers(1, SECONDS_FOR_A_WORKER)
        yield client


@contextmanager
def _local_client(workers: int | None, n_jobs: int) -> Iterator[Any]:
    import dask
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster
    from distributed.system import MEMORY_LIMIT

    settings: dict[str, Any] = _LARGE_TASKS | {
        "distributed.nanny.pre-spawn-environ": ONE_THREAD | KEEP_FREED_MEMORY,
        "distributed.scheduler.worker-ttl": None,  # a long call into a library sends no heartbeat
        # Left as they are, Dask's own checks take a twentieth of a core.
        "distributed.worker.profile.enabled": False,
        "distributed.admin.tick.interval": "1s",
        "distributed.admin.system-monitor.interval": "60s",
        "distributed.scheduler.active-memory-manager.start": False,
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }
    environment = dict(os.environ)  # Dask sets the workers' variables in this process, and leaves them set
    try:
        with (
            dask.config.set(settings),
            LocalCluster(
                n_workers=min(workers or max(1, min(CPU_COUNT, MEMORY_LIMIT // BYTES_PER_WORKER)), n_jobs),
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
