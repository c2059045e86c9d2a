"""From encoded inputs to predictions: what fitting and the stored model share."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from stats_engine.arrays import Floats
from stats_engine.regression.blocks import map_over_rows
from stats_engine.regression.original_units import term_places
from stats_engine.runtime import Runtime


def polynomial_basis(encoded: Floats, terms: Sequence[tuple[int, int]], out: Floats) -> Floats:
    """Fill `out` (rows, terms) with T_degree(encoded[column]) for each (column, degree)."""
    block = 8192  # keeps the transposed write within the processor's cache
    for column, wanted in term_places(terms).items():
        for start in range(0, len(out), block):
            x = encoded[column, start : start + block]
            values = np.polynomial.chebyshev.chebvander(x, max(wanted))
            out[start : start + block, list(wanted.values())] = values[:, list(wanted)]
    return out


def polynomial_table(
    encoded: Floats, terms: Sequence[tuple[int, int]], target: Floats, runtime: Runtime
) -> Floats:
    """Shape (rows, terms + 2): ones, the terms, and the target."""
    table = np.empty((len(target), len(terms) + 2))

    def fill(span: slice) -> None:
        table[span, 0], table[span, -1] = 1, target[span]
        polynomial_basis(encoded[:, span], terms, table[span, 1:-1])

    list(map_over_rows(fill, len(table), runtime))
    return table


def squared_distances(centers: Floats, encoded: Floats) -> Floats:
    """Shape (centers, rows), for centers (centers, columns) and encoded inputs (columns, rows)."""
    if len(encoded) == 1:
        return np.square(centers - encoded)
    distances: Floats = (-2 * centers) @ encoded
    distances += np.vecdot(centers, centers)[:, None]
    distances += np.vecdot(encoded, encoded, axis=0)
    return np.maximum(distances, 0, out=distances)


def gaussian_basis(encoded: Floats, centers: Floats, width: Floats | float) -> Floats:
    """Shape (centers, rows). `width` is one number, or a column with one for each center."""
    distances = squared_distances(centers, encoded)
    distances *= -0.5 / width**2
    return np.exp(distances, out=distances)


def apply_weights(weights: Floats, basis: Floats, *, classes: bool) -> Floats:
    """Predict from weights (outputs, 1 + columns) and a basis (columns, rows).

    The result has shape (rows,) for numbers and (rows, classes) for probabilities.
    """
    scores = weights[:, 1:] @ basis + weights[:, :1]
    if not classes:
        return np.asarray(scores[0])
    return np.asarray(special.softmax(np.vstack([np.zeros(basis.shape[1]), scores]), axis=0).T)
