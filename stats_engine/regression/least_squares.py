"""Least squares on nested sets of columns, from one QR factorisation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy import linalg

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.blocks import map_over_rows
from stats_engine.runtime import Runtime

#: Rows factorised at a time: a block stays in the processor's cache, and memory stays flat.
_BLOCK_ROWS = 1024
#: Past this condition number, a column is a combination of the earlier ones up to round-off.
_WORST_CONDITION = 1e11
#: Below this one, the normal equations are still good to about eight digits.
_WORST_QUICK_CONDITION = 1e4


def triangle(table: Floats, counts: Ints) -> Floats:
    """The square R of the QR of `table` (rows, columns), with row i taken counts[i] times."""
    width = table.shape[1]
    factor = np.zeros((width, width))
    for index, block in enumerate(_weighted_blocks(table, counts, _BLOCK_ROWS)):
        found = np.linalg.qr(np.concatenate([factor, block]) if index else block, mode="r")
        factor[: len(found)] = found
    return factor


def tall_triangle(table_of: Callable[[slice], Floats], rows: int, runtime: Runtime) -> Floats:
    """`triangle` with every row taken once, of a table that is made a span of rows at a time."""
    parts = list(map_over_rows(lambda span: plain_triangle(table_of(span)), rows, runtime))
    return parts[0] if len(parts) == 1 else plain_triangle(np.concatenate(parts))


def plain_triangle(table: Floats) -> Floats:
    rows, width = table.shape
    size = max(_BLOCK_ROWS // 2, 4 * width)
    if rows >= 4 * size:
        # NumPy lets other threads run during a stack of factorisations, but not during one.
        blocks, rest = np.split(table, [rows // size * size])
        tops = np.linalg.qr(blocks.reshape(-1, size, width), mode="r")
        table = np.concatenate([tops.reshape(-1, width), rest])
    return triangle(table, np.ones(len(table), np.intp))


def weighted_gram(table: Floats, counts: Ints) -> Floats:
    blocks = _weighted_blocks(table, counts, 4 * _BLOCK_ROWS)
    return np.asarray(reduce(np.add, (block.T @ block for block in blocks)))


def quick_triangle(gram: Floats) -> tuple[Floats, Floats] | None:
    """`triangle` and its inverse, from the Gram matrix; None if the columns are ill-conditioned.

    Cholesky is far quicker than QR, but its error grows with the condition squared.
    """
    factor, failed = linalg.lapack.dpotrf(gram)
    if failed:
        return None
    inverse = linalg.lapack.dtrtri(factor)[0]
    inflations = np.vecdot(inverse, inverse) * gram.diagonal()
    return (factor, inverse) if inflations.max() < _WORST_QUICK_CONDITION**2 else None


def _weighted_blocks(table: Floats, counts: Ints, block_rows: int) -> Iterator[Floats]:
    (rows,) = (counts > 0).nonzero()
    roots = np.sqrt(counts.take(rows))[:, None]
    size = max(block_rows, 4 * table.shape[1])
    for start in range(0, len(rows), size):
        chosen = rows[start : start + size]
        # `take` is the quicker, but it would first copy a table that is stored by columns.
        block = table.take(chosen, axis=0) if table.flags.c_contiguous else table[chosen]
        block *= roots[start : start + size]
        yield block


@dataclass(frozen=True)
class NestedFit:
    """The fits of a target on the first 1, 2, ... of the columns that add rank."""

    #: Indices of the columns that add rank.
    columns: Ints
    #: The inverse of their R. Multiplying by it makes them orthonormal.
    inverse: Floats
    #: The target's coordinates along the orthonormal columns.
    effects: Floats
    #: The residual sum of squares with all of them.
    rss: float

    def weights(self, sizes: Ints) -> Floats:
        """Shape (len(sizes), columns): the weights of the fit on the first `size` of them."""
        return np.asarray((self.inverse * self.effects).cumsum(axis=1).T[sizes - 1])


def nested_fit(factor: Floats) -> NestedFit:
    """`factor` is the `triangle` of [columns | target]. The columns' sizes must be alike."""
    columns = np.arange(len(factor) - 1)
    size = abs(factor[0, 0])
    while True:
        count = len(columns)
        inverse, first_zero = linalg.lapack.dtrtri(factor[:count, :count])
        if first_zero:
            inverse, _ = linalg.lapack.dtrtri(factor[: first_zero - 1, : first_zero - 1])
        # A small diagonal misses a dependence that ill-conditioned earlier columns blur.
        sound = np.abs(inverse).max(axis=0) < _WORST_CONDITION / size
        aliased = len(sound) if sound.all() else int(sound.argmin())
        if aliased == count:
            left = factor[count:, -1]
            return NestedFit(columns, inverse, factor[:count, -1], float(left @ left))
        columns = np.delete(columns, aliased)
        factor = linalg.qr_delete(np.eye(count + 1), factor, aliased, which="col")[1][:count]
