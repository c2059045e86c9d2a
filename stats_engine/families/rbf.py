"""Networks of Gaussian units and a bias: centres by k-means, weights by the pseudo-inverse."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.datasets.encoding import encode, learn_inputs
from stats_engine.families.basis import apply_weights, gaussian_basis
from stats_engine.families.kmeans import line_centers, space_centers
from stats_engine.families.ladder import Ladder, Rung, complexity_range, thinned
from stats_engine.options.fit import FitOptions
from stats_engine.regression.least_squares import nested_fit, quick_triangle, triangle
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Note
from stats_engine.results.models import Input, RbfModel
lazy from stats_engine.families.logits import SEPARATION, fit_logits

_TOP_UNITS, _TOP_UNITS_IN_SPACE, _MOST_UNITS = 25, 100, 500
#: Singular values below this share of the largest are dropped. Keeping smaller ones would give
#: weights so large that their round-off shows in the predictions.
_CUTOFF = 1e-12
#: In several dimensions the width is this many times the inputs' root-mean-square radius. The
#: usual d_max / sqrt(2k) leaves most rows beyond every unit's reach there.
_WIDTH_IN_RADII = 2


class Network(NamedTuple):
    centers: Floats
    width: float
    #: Shape (outputs, 1 + units), with the bias first.
    weights: Floats
    separated: bool = False


class RbfLadder(Ladder):
    def __init__(self, dataset: Dataset, options: FitOptions) -> None:
        super().__init__(dataset, options)
        self._on_line = dataset.curve_x is not None
        last = _TOP_UNITS
        if not self._on_line:
            last = min(max(dataset.row_count // 3, _TOP_UNITS), _TOP_UNITS_IN_SPACE)
        span = complexity_range(options, least=1, first=1, last=last, most=_MOST_UNITS)
        self._sizes = thinned(span, every_up_to=_TOP_UNITS)
        self.rungs = [Rung(f"{k} unit{'s' * (k > 1)}", k) for k in self._sizes]

    @property
    def task_size(self) -> int:
        return self.dataset.row_count * len(self.rungs) // 4

    def predict(self, split: Split) -> Floats:
        dataset = self.dataset
        inputs, networks = self._train(split, self._sizes)
        held = encode(inputs, dataset.features, split.test)
        outputs = (len(dataset.classes),) if dataset.classes else ()
        predictions = np.full((len(self.rungs), len(split.test), *outputs), np.nan)
        block = 4096  # keeps a basis within the processor's cache
        for rung, (centers, width, weights, _) in enumerate(networks):
            for start in range(0, len(split.test), block):
                rows = slice(start, start + block)
                basis = gaussian_basis(held[:, rows], centers, width)
                predictions[rung, rows] = apply_weights(weights, basis, classes=bool(outputs))
        return predictions

    def refit(self, rung: Rung) -> tuple[RbfModel, list[Note]]:
        dataset = self.dataset
        sizes = [k for k in self._sizes if k <= rung.complexity]
        inputs, networks = self._train(Split.of_all(dataset.row_count), sizes, last_only=True)
        centers, width, weights, separated = networks[-1]
        model = RbfModel(
            **dataset.model_fields,
            inputs=inputs,
            centers=centers.tolist(),
            width=width,
            weights=weights.tolist(),
        )
        return model, [SEPARATION] if separated else []

    def _train(
        self, split: Split, sizes: Sequence[int], *, last_only: bool = False
    ) -> tuple[list[Input], list[Network]]:
        """Networks for the first few sizes: as many as the training rows support."""
        dataset = self.dataset
        inputs = learn_inputs(dataset.features, split.train, to_unit_range=self._on_line)
        rows = np.flatnonzero(split.counts)
        x, counts = encode(inputs, dataset.features, rows), split.counts[rows]
        if self._on_line:
            points, places = np.unique(x[0], return_inverse=True)
            sizes = [k for k in sizes if k < len(points)]
            masses = np.bincount(places, counts).astype(np.intp)
            layers = line_centers(points, masses, sizes) if sizes else []
            widths = [2 / math.sqrt(2 * k) for k in sizes]  # d_max / sqrt(2k) on [-1, 1]
        else:
            sizes = [k for k in sizes if k < len(rows)]
            radius = math.sqrt(x.repeat(counts, axis=1).var(axis=1).sum())
            layers = space_centers(x, counts, sizes, self.options.seed) if sizes and radius else []
            widths = [_WIDTH_IN_RADII * radius] * len(layers)
        units = list(zip(layers, widths, strict=True))[-1 if last_only else 0 :]
        if units and self._on_line and not dataset.classes:
            return inputs, _fit_on_line(x[0], dataset.y[rows], counts, units)
        return inputs, [self._fit(x, rows, counts, centers, width) for centers, width in units]

    def _fit(self, x: Floats, rows: Ints, counts: Ints, centers: Floats, width: float) -> Network:
        y = self.dataset.y[rows]
        table = np.vstack([np.ones(len(y)), gaussian_basis(x, centers, width), y - y.mean()]).T
        factor = triangle(table, counts)
        if not self.dataset.classes:
            return Network(centers, width, _solve(factor[:, :-1], factor[:, -1], y.mean()))
        nested = nested_fit(factor)
        classes = len(self.dataset.classes)
        fit = fit_logits(table, nested, y, classes, counts)
        weights = np.zeros((classes - 1, 1 + len(centers)))
        weights[:, nested.columns] = fit.weights
        return Network(centers, width, weights, fit.separated)


def _solve(design: Floats, target: Floats, offset: float) -> Floats:
    weights: Floats = np.linalg.lstsq(design, target, rcond=_CUTOFF)[0]
    weights[0] += offset
    return weights[None]


def _fit_on_line(
    x: Floats, y: Floats, counts: Ints, units: Sequence[tuple[Floats, float]]
) -> list[Network]:
    """Fit every network from one pass over the rows.

    On [-1, 1] these wide Gaussians equal polynomials of modest degree, to round-off. So one QR of
    the Chebyshev basis reduces each network's problem to that many rows, with the same singular
    values and the same solution.
    """
    degree = math.ceil(12 + 9 / units[-1][1])
    nodes = chebyshev.chebpts1(degree + 1)
    to_series = chebyshev.chebvander(nodes, degree).T * (2 / len(nodes))
    to_series[0] /= 2
    table = chebyshev.chebvander(x, degree + 1)
    table[:, -1] = y - (mean := float(y.mean()))
    quick = quick_triangle(table, counts)
    factor = quick[0] if quick else triangle(table, counts)
    from_nodes = factor[:, :-1] @ to_series
    networks = []
    for centers, width in units:
        basis = np.vstack([np.ones(len(nodes)), gaussian_basis(nodes[None], centers, width)])
        networks.append(Network(centers, width, _solve(from_nodes @ basis.T, factor[:, -1], mean)))
    return networks


build = RbfLadder
