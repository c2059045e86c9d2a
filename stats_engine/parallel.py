"""Spread one job's work over threads, without changing its numbers."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
lazy from concurrent.futures import ThreadPoolExecutor

lazy from threadpoolctl import ThreadpoolController

from stats_engine.runtime import Runtime

#: Below this many array elements a task, threads mostly wait for the interpreter's lock.
_SMALLEST_THREADED_TASK = 100_000


@cache
def _thread_pools() -> ThreadpoolController:
    # The search for loaded libraries takes milliseconds, so it is done once. SciPy has a BLAS of
    # its own, which must be loaded by then.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController()


def single_threaded_blas() -> AbstractContextManager[object]:
    """Threaded BLAS sums in an order that depends on the cores, and is slower at our sizes."""
    limiter: AbstractContextManager[object] = _thread_pools().limit(limits=1, user_api="blas")
    return limiter


@cache
def _openmp_pools() -> ThreadpoolController:
    import sklearn.utils  # noqa: F401 (loads its OpenMP runtime)

    return ThreadpoolController().select(user_api="openmp")


def single_threaded_openmp() -> AbstractContextManager[object]:
    """Keep scikit-learn to the calling thread; the cores go to resamples instead."""
    limiter: AbstractContextManager[object] = _openmp_pools().limit(limits=1)
    return limiter


def map_in_order[Item, Outcome](
    work: Callable[[Item], Outcome], items: Sequence[Item], runtime: Runtime, *, task_size: int
) -> Iterator[Outcome]:
    """Yield `work(item)` for each item. `task_size` is about how many numbers one task touches."""
    threads = min(runtime.threads or os.process_cpu_count() or 1, len(items))
    if threads < 2 or task_size < _SMALLEST_THREADED_TASK:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        yield from pool.map(work, items, buffersize=2 * threads)
