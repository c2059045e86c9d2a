"""Work on a tall design in blocks of rows that fit the processor's cache."""

from collections.abc import Callable, Iterator

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.parallel import map_in_order
from stats_engine.runtime import Runtime

ONE_THREAD = Runtime(threads=1)
_BLOCK_NUMBERS = 65_536
#: Threads need longer blocks, or they spend their time passing the interpreter's lock.
_FEWEST_BLOCK_ROWS, _FEWEST_THREADED_BLOCK_ROWS = 2048, 8192
_TASK_ROWS = 32_768
#: Under this many rows, starting threads costs more than they save.
_FEWEST_THREADED_ROWS = 100_000


def sum_over_blocks(
    work: Callable[[slice], Floats], rows: int, width: int, runtime: Runtime
) -> Floats:
    """The sum of `work(block)`, which holds `width` numbers a row. Threads don't change it."""
    fewest = _FEWEST_BLOCK_ROWS if rows < _FEWEST_THREADED_ROWS else _FEWEST_THREADED_BLOCK_ROWS
    size = max(_BLOCK_NUMBERS // width, fewest)
    if rows <= min(size, _TASK_ROWS):
        return work(slice(0, rows))

    def task(span: slice) -> Floats:
        blocks = _spans(span.start, span.stop, size)
        total = work(next(blocks))
        for block in blocks:
            total += work(block)
        return total

    totals = map_over_rows(task, rows, runtime)
    total = next(totals)
    for part in totals:
        total += part
    return total


def map_over_rows[Outcome](
    work: Callable[[slice], Outcome], rows: int, runtime: Runtime
) -> Iterator[Outcome]:
    spans = list(_spans(0, rows, _TASK_ROWS))
    threaded = runtime if rows >= _FEWEST_THREADED_ROWS else ONE_THREAD
    return map_in_order(work, spans, threaded, task_size=rows)


def gram_matrix(design: Floats, runtime: Runtime) -> Floats:
    return sum_over_blocks(
        lambda block: design[:, block] @ design[:, block].T, design.shape[1], 1, runtime
    )


def combine(weights: Floats, design: Floats, runtime: Runtime) -> Floats:
    """`weights @ design`."""
    product = np.empty((len(weights), design.shape[1]))

    def fill(span: slice) -> None:
        np.matmul(weights, design[:, span], out=product[:, span])

    list(map_over_rows(fill, design.shape[1], runtime))
    return product


def in_single_precision(design: Floats, runtime: Runtime) -> Floats:
    single: Floats = np.empty_like(design, "float32")

    def fill(span: slice) -> None:
        single[:, span] = design[:, span]

    list(map_over_rows(fill, design.shape[1], runtime))
    return single


def _spans(start: int, stop: int, most: int) -> Iterator[slice]:
    """Slices of nearly equal length, none longer than `most`."""
    count = -((start - stop) // most)
    size = -((start - stop) // count)
    return (slice(first, min(first + size, stop)) for first in range(start, stop, size))
