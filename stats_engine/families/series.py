"""Gaussian units on a line, as Chebyshev series.

Over a feature's range, wide Gaussians equal polynomials of modest degree, to round-off. So one QR
of the Chebyshev basis reduces any network's least squares to that many rows, with the same singular
values and the same solution, and one product gives every network's predictions.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.datasets.encoding import encode
from stats_engine.families.basis import gaussian_basis, polynomial_table
from stats_engine.families.moments import ChebyshevGram
from stats_engine.regression.least_squares import quick_triangle, triangle
from stats_engine.results.models import NumberInput
from stats_engine.runtime import Runtime


class Units(NamedTuple):
    #: Shape (units, columns).
    centers: Floats
    width: float


class Series:
    """It holds where `domain` maps the feature into [-1, 1], for units no narrower than `width`."""

    def __init__(
        self, dataset: Dataset, domain: NumberInput, width: float, runtime: Runtime
    ) -> None:
        degree, x = math.ceil(12 + 9 / width), encode([domain], dataset.features)
        self.mean = float(dataset.y.mean())
        self._domain, self._is_beyond = domain, np.abs(x[0]) > 1 + 1e-9
        x[:, self._is_beyond] = 0
        terms = [(0, order) for order in range(1, degree + 1)]
        #: The basis on all rows, and last the target less its mean.
        self.table = polynomial_table(x, terms, dataset.y - self.mean, runtime)
        self._gram = ChebyshevGram(self.table)
        self._nodes = chebyshev.chebpts1(degree + 1)
        self._from_nodes = chebyshev.chebvander(self._nodes, degree).T * (2 / len(self._nodes))
        self._from_nodes[0] /= 2

    def beyond(self, rows: Ints) -> Ints:
        """The places of those rows where the series doesn't hold."""
        return np.flatnonzero(self._is_beyond.take(rows))

    def triangle(self, counts: Ints) -> Floats:
        quick = quick_triangle(self._gram(counts))
        return quick[0] if quick else triangle(self.table, counts)

    def of_units(self, own: NumberInput, layers: Sequence[Units]) -> Floats:
        """A column of coefficients for each layer's bias and units, which `own` gives inputs."""
        domain = self._domain
        nodes = (self._nodes * domain.scale + (domain.center - own.center)) / own.scale
        # A bias is a unit of infinite width.
        centers = np.concatenate([part for units in layers for part in ([[0.0]], units.centers)])
        sizes = [size for units in layers for size in (1, len(units.centers))]
        widths = np.repeat([width for units in layers for width in (np.inf, units.width)], sizes)
        return np.asarray(
            self._from_nodes @ gaussian_basis(nodes[None], centers, widths[:, None]).T
        )
