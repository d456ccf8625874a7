"""The one way that trials, bases, folds and permutations are spread over workers, and resumed."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from contextvars import Context, ContextVar
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import joblib
from threadpoolctl import threadpool_limits

import pancfs
from pancfs._utils.cluster import Cluster
from pancfs._utils.errors import InputError, PancfsError
from pancfs._utils.files import PathLike, atomic_file
from pancfs._utils.progress import log, track

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Plan:
    n_jobs: int = 1
    cluster: Any = None
    checkpoint: Path | None = None


_SERIAL = _Plan()
_ATTEMPTS = 3
_plan = ContextVar("plan", default=_SERIAL)


@contextmanager
def workers(
    n_jobs: int | None = None, *, client: Any = None, checkpoint: PathLike | None = None
) -> Iterator[None]:
    """Spread the work of every pancfs call in the block. No option changes a result.

    Parameters
    ----------
    n_jobs
        Processes on this machine; -1 is one for each core.
    client
        A ``dask.distributed.Client``, whose workers are used instead.
    checkpoint
        A folder that keeps each finished task. A run with the same data and settings takes them up again.
        The files are pickles, so use only a folder of your own.
    """
    if n_jobs == 0:
        raise InputError("n_jobs (--jobs) must be 1 or more, or -1 for one on each core.")
    folder = None if checkpoint is None else Path(checkpoint).expanduser()
    cluster = None if client is None else Cluster(client)
    given: dict[str, Any] = {"n_jobs": n_jobs, "cluster": cluster, "checkpoint": folder}
    token = _plan.set(replace(_plan.get(), **{name: it for name, it in given.items() if it is not None}))
    try:
        yield
    finally:
        _plan.reset(token)
        if cluster is not None:
            cluster.release()


def spread(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: Sequence[Task], description: str
) -> list[Result]:
    """``[function(shared, task) for task in tasks]``, on the workers in force.

    ``function`` is a module-level function. Its result depends on its arguments alone, and all three
    can be pickled. ``shared`` holds the data, and goes to each worker once. Work inside a task stays
    on that task's worker.
    """
    plan = _plan.get()
    files: list[Path] = []
    if plan.checkpoint is not None:
        job = joblib.hash((pancfs.__version__, function.__module__, function.__name__, shared), "sha1")
        files = [plan.checkpoint / f"{job}-{joblib.hash(task, 'sha1')}.task" for task in tasks]
    results = {number: joblib.load(file) for number, file in enumerate(files) if file.exists()}
    if results:
        log.info("%s: %d of %d were finished before.", description, len(results), len(tasks))
    todo = {number: task for number, task in enumerate(tasks) if number not in results}
    if not todo or (plan.cluster is None and plan.n_jobs == 1):
        finished = _here(function, shared, todo)
    elif plan.cluster is None:
        finished = _in_processes(function, shared, todo, plan.n_jobs)
    else:
        finished = plan.cluster.run(partial(_work, function, threads=1), shared, todo)
    for number, result in track(finished, len(todo), description):
        results[number] = result
        if files:
            with atomic_file(files[number], overwrite=True) as draft:
                joblib.dump(result, draft)
    return [results[number] for number in range(len(tasks))]


def _here(function: Callable, shared: Any, tasks: dict[int, Any]) -> Iterator[tuple[int, Any]]:
    for number, task in tasks.items():
        token = _plan.set(_SERIAL)
        try:
            result = function(shared, task)
        finally:
            _plan.reset(token)
        yield number, result


def _in_processes(
    function: Callable, shared: Any, tasks: dict[int, Any], n_jobs: int
) -> Iterator[tuple[int, Any]]:
    """joblib writes large arrays to shared memory once, and its workers map them."""
    threads = max(1, joblib.cpu_count() // joblib.effective_n_jobs(n_jobs))
    left = dict(tasks)
    for _ in range(_ATTEMPTS):
        parallel = joblib.Parallel(n_jobs, backend="loky", return_as="generator_unordered", batch_size=1)
        calls = [joblib.delayed(_work)(function, shared, *item, threads) for item in left.items()]
        try:
            for number, result in parallel(calls):
                del left[number]
                yield number, result
            return
        except BrokenProcessPool:
            log.warning("A worker process died, with %d of %d tasks unfinished.", len(left), len(tasks))
    raise PancfsError(f"Workers died {_ATTEMPTS} times, perhaps short of memory. Use fewer jobs.")


def _work(function: Callable, shared: Any, number: int, task: Any, threads: int) -> tuple[int, Any]:
    for name in ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))  # for TensorFlow and R, which have yet to start
    with threadpool_limits(threads):
        return number, Context().run(function, shared, task)
