"""From weights on scaled Chebyshev terms to weights on plain powers of the original inputs."""

from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.encoding import column_names
from stats_engine.regression.coefficients import INTERCEPT
from stats_engine.results.models import Input, NumberInput


def term_places(terms: Sequence[tuple[int, int]]) -> dict[int, dict[int, int]]:
    """Where each (column, degree) stands among the terms, by column and then by degree."""
    places: dict[int, dict[int, int]] = {}
    for place, (column, degree) in enumerate(terms):
        places.setdefault(column, {})[degree] = place
    return places


def change_of_basis(
    inputs: Sequence[Input], terms: Sequence[tuple[int, int]]
) -> tuple[list[str], Floats]:
    """The powers' names, and the matrix that takes the terms' weights to theirs."""
    columns = [(name, item) for item in inputs for name in column_names(item)]
    names, blocks = [INTERCEPT], [np.eye(1, 1 + len(terms))]
    for column, own in sorted(term_places(terms).items()):
        top = max(own)
        name, item = columns[column]
        shift = (item.center, item.scale) if isinstance(item, NumberInput) else (0, 1)
        powers = _chebyshev_powers(top, *shift)
        block = np.zeros((top + 1, 1 + len(terms)))
        for degree, place in own.items():
            block[:, 1 + place] = powers[degree]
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
