"""The one way that trials, bases, folds and permutations are spread over workers, and resumed."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import Context, ContextVar, copy_context
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

import joblib
from threadpoolctl import threadpool_limits

import pancfs
from pancfs._utils.checkpoints import load_results, save_result
from pancfs._utils.cluster import Cluster
from pancfs._utils.errors import InputError, PancfsError
from pancfs._utils.files import PathLike
from pancfs._utils.lifetime import end_with
from pancfs._utils.progress import log, track

if TYPE_CHECKING:
    from distributed import Client

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Plan:
    n_jobs: int = 1
    cluster: Cluster | None = None
    checkpoint: Path | None = None


_SERIAL, _IN_TASK = _Plan(), _Plan()
_ATTEMPTS, _MOST_THREADS = 3, 3
#: A matrix of up to this many values is small: a few copies cost little, and BLAS's threads gain nothing.
SMALL = 20_000_000
_plan = ContextVar("plan", default=_SERIAL)


@contextmanager
def workers(
    n_jobs: int | None = None, *, client: "Client | None" = None, checkpoint: PathLike | None = None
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

    Returns
    -------
    A context for a ``with`` block.

    Examples
    --------
    Keep finished work, so that an interrupted run can go on. ``n_jobs=-1`` would use every core.

    >>> adata = pf.datasets.simulate(n_tumors=100, n_genes=200)
    >>> with pf.workers(n_jobs=1, checkpoint="progress"):
    ...     pf.tl.signature(adata)
    """
    if n_jobs == 0:
        raise InputError("n_jobs (--jobs) must be 1 or more, or -1 for one on each core.")
    folder = None if checkpoint is None else Path(checkpoint).expanduser()
    cluster = None if client is None else Cluster(client)
    outer = _plan.get()
    token = _plan.set(_Plan(n_jobs or outer.n_jobs, cluster or outer.cluster, folder or outer.checkpoint))
    try:
        yield
    finally:
        _plan.reset(token)
        if cluster is not None:
            cluster.release()


def calm_blas(values: int) -> AbstractContextManager[object]:
    """One BLAS thread for a small matrix. More spin while they wait, which is slow beside R or other work."""
    return threadpool_limits(1, "blas") if values <= SMALL else nullcontext()


def spread(
    function: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    description: str,
    *,
    light: bool = False,
) -> list[Result]:
    """``[function(shared, task) for task in tasks]``, on the workers in force.

    ``function`` is a module-level function. Its result depends on its arguments alone, and all three
    can be pickled. ``shared`` holds the data, and goes to each worker once. Work inside a task stays
    on that task's worker. Without workers, ``light`` tasks share a few threads: they must need little
    memory and no TensorFlow.
    """
    plan = _plan.get()
    files: list[Path] = []
    if plan.checkpoint is not None:
        job = joblib.hash((pancfs.__version__, function.__module__, function.__name__, shared), "sha1")
        files = [plan.checkpoint / f"{job}-{joblib.hash(task, 'sha1')}.task" for task in tasks]
    results = cast(dict[int, Result], load_results(files))
    if results:
        log.info("%s: %d of %d were finished before.", description, len(results), len(tasks))
    todo = {number: task for number, task in enumerate(tasks) if number not in results}
    if not todo or (plan.cluster is None and plan.n_jobs == 1):
        finished = (_in_threads if light and plan is not _IN_TASK else _here)(function, shared, todo)
    elif plan.cluster is None:
        finished = _in_processes(function, shared, todo, plan.n_jobs)
    else:
        finished = plan.cluster.run(partial(_work, function, threads=1), shared, todo)
    for number, result in track(finished, len(todo), description):
        results[number] = result
        if files:
            save_result(result, files[number])
    return [results[number] for number in range(len(tasks))]


def _here(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: dict[int, Task]
) -> Iterator[tuple[int, Result]]:
    for number, task in tasks.items():
        yield number, copy_context().run(_as_task, function, shared, task)


def _in_threads(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: dict[int, Task]
) -> Iterator[tuple[int, Result]]:
    """NumPy and R work outside Python's lock. On small matrices, that gains more than BLAS's own threads."""
    pool = ThreadPoolExecutor(min(_MOST_THREADS, joblib.cpu_count() + 1))  # one may be waiting for R
    try:
        with threadpool_limits(1, "blas"):
            futures = [
                pool.submit(copy_context().run, _as_task, function, shared, task) for task in tasks.values()
            ]
            for number, future in zip(tasks, futures, strict=True):
                yield number, future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _as_task(function: Callable[[Shared, Task], Result], shared: Shared, task: Task) -> Result:
    _plan.set(_IN_TASK)
    return function(shared, task)


def _in_processes(
    function: Callable[[Shared, Task], Result], shared: Shared, tasks: dict[int, Task], n_jobs: int
) -> Iterator[tuple[int, Result]]:
    """joblib writes large arrays to shared memory once, and its workers map them."""
    threads = max(1, joblib.cpu_count() // joblib.effective_n_jobs(n_jobs))
    left = dict(tasks)
    for _ in range(_ATTEMPTS):
        parallel = joblib.Parallel(
            n_jobs,
            backend="loky",
            return_as="generator_unordered",
            batch_size=1,
            initializer=end_with,
            initargs=(os.getpid(),),
        )
        calls = [joblib.delayed(_work)(function, shared, *item, threads) for item in left.items()]
        try:
            with warnings.catch_warnings():
                # joblib takes TensorFlow's import for a memory leak, and replaces that worker between tasks.
                warnings.filterwarnings("ignore", "A worker stopped while some jobs")
                for number, result in parallel(calls):
                    del left[number]
                    yield number, result
            return
        except BrokenProcessPool:
            log.warning("A worker process died, with %d of %d tasks unfinished.", len(left), len(tasks))
    raise PancfsError(f"Workers died {_ATTEMPTS} times, perhaps short of memory. Use fewer jobs.")


def _work(
    function: Callable[[Shared, Task], Result], shared: Shared, number: int, task: Task, threads: int
) -> tuple[int, Result]:
    for name in ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS"):
        os.environ.setdefault(name, str(threads))  # for TensorFlow and R, which have yet to start
    with threadpool_limits(threads):
        return number, Context().run(_as_task, function, shared, task)
