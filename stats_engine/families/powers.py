"""A polynomial in Chebyshev form, rewritten in plain powers of the original inputs."""

from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.encoding import column_names
from stats_engine.families.coefficients import INTERCEPT, coefficient_table
from stats_engine.results.models import Coefficient, Input, NumberInput


def power_coefficients(
    inputs: Sequence[Input],
    terms: Sequence[tuple[int, int]],
    weights: Floats,
    covariance: Floats | None,
    classes: Sequence[str] | None,
    alpha: float,
    df: int | None,
) -> list[Coefficient]:
    """The table for `weights` (outputs, 1 + terms); `covariance` is that of `weights.ravel()`."""
    table, size = [], weights.shape[1]
    with np.errstate(all="ignore"):  # high powers of huge inputs overflow, and are left null
        names, change = _change_of_basis(inputs, terms)
        for output, row in enumerate(weights):
            own = slice(output * size, (output + 1) * size)
            table += coefficient_table(
                names,
                change @ row,
                None if covariance is None else change @ covariance[own, own] @ change.T,
                alpha=alpha,
                df=df,
                outcome=classes[output + 1] if classes and len(classes) > 2 else None,
            )
    return table


def _change_of_basis(
    inputs: Sequence[Input], terms: Sequence[tuple[int, int]]
) -> tuple[list[str], Floats]:
    """The powers' names, and the matrix that takes the terms' weights to theirs."""
    columns = [(name, item) for item in inputs for name in column_names(item)]
    names, blocks = [INTERCEPT], [np.eye(1, 1 + len(terms))]
    for column, top in sorted(dict(terms).items()):
        name, item = columns[column]
        shift = (item.center, item.scale) if isinstance(item, NumberInput) else (0, 1)
        powers = _chebyshev_powers(top, *shift)
        block = np.zeros((top + 1, 1 + len(terms)))
        for place, (owner, degree) in enumerate(terms, start=1):
            if owner == column:
                block[:, place] = powers[degree]
        blocks[0] += block[:1]
        blocks.append(block[1:])
        names += [name, *(f"{name}^{power}" for power in range(2, top + 1))]
    return names, np.concatenate(blocks)


def _chebyshev_powers(top: int, center: float, scale: float) -> Floats:
    """Row d holds the coefficients of 1, x, x^2, ... in T_d((x - center) / scale)."""
    powers = np.zeros((top + 1, top + 1))
    powers[0, 0] = 1
    for degree in range(1, top + 1):
        times_input = powers[degree - 1] * (-center / scale)
        times_input[1:] += powers[degree - 1, :-1] / scale
        powers[degree] = times_input if degree == 1 else 2 * times_input - powers[degree - 2]
    return powers
