"""Time work on one core and on two, beside what the machine itself gains from its second core."""

import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.timing import duration, seconds_each, versus_floor

CORES = sorted(os.sched_getaffinity(0))
COLUMNS = ["Ratio", "Floor", "The machine's own"]


def one_against_two(one: Callable[[], object], two: Callable[[], object]) -> list[str]:
    """The two times, and the cells of `COLUMNS`."""
    gains = []
    slow, quick = seconds_each(one, two, budget=16, each_round=lambda: gains.append(_own_gain()))
    ratio = slow / quick
    own = f"{statistics.median(gains):.2f}x"
    return [duration(slow), duration(quick), f"{ratio:.2f}x", versus_floor(ratio, 1.7), own]


def _own_gain() -> float:
    """Of matrix products that share nothing. Two virtual cores may be halves of one real core."""
    matrix = np.ones((400, 400))

    def time_on(threads: int) -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: (matrix @ matrix).size, range(120)))
        return time.perf_counter() - start

    os.sched_setaffinity(0, CORES)
    with threadpool_limits(1):
        return time_on(1) / time_on(2)
