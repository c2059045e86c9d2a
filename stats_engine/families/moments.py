"""The Gram matrix of one feature's Chebyshev basis, from three of its rows.

T_i T_j = (T_{i+j} + T_{|i-j|}) / 2, so every entry follows from the sums of T_0 to T_{2d}. Those
are in the rows of T_0 and T_d, which spares most of the arithmetic and any copy of the table.
"""

import numpy as np

from stats_engine.arrays import Floats, Ints

_BLOCK_ROWS = 8192


class ChebyshevGram:
    """`table` has shape (rows, d + 2): T_0 to T_d, and the target."""

    def __init__(self, table: Floats) -> None:
        self._table = table
        self._probes = np.ascontiguousarray(table[:, [0, -2, -1]].T)
        orders = np.arange(table.shape[1] - 1)
        self._sums, self._differences = orders[:, None] + orders, abs(orders[:, None] - orders)

    def __call__(self, counts: Ints) -> Floats:
        """With row i of the table taken counts[i] times."""
        found = np.zeros((3, self._table.shape[1]))
        for start in range(0, len(counts), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            # Unlike `@`, `dot` lets other threads run even if its result is small.
            found += np.dot(self._probes[:, rows] * counts[rows], self._table[rows])
        low, top, target = found[0, :-1], found[1, :-1], found[2]
        halves = np.concatenate([low, 2 * top[1:] - low[-2::-1]]) / 2
        gram = np.empty((len(target), len(target)))
        gram[:-1, :-1] = halves.take(self._sums) + halves.take(self._differences)
        gram[-1] = gram[:, -1] = target
        return gram
