"""A polynomial in Chebyshev form, rewritten in plain powers of the original inputs."""

from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.regression.coefficients import coefficient_table
from stats_engine.regression.original_units import change_of_basis
from stats_engine.results.models import Coefficient, Input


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
        names, change = change_of_basis(inputs, terms)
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
