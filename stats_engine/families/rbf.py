"""Networks of Gaussian units and a bias: centres by k-means, weights by the pseudo-inverse."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.datasets.encoding import encode, learn_inputs
from stats_engine.families.basis import apply_weights, gaussian_basis
from stats_engine.families.kmeans import line_centers, space_centers
from stats_engine.families.ladder import BlockLadder, Rung, complexity_range, in_blocks, thinned
from stats_engine.families.series import Series, Units
from stats_engine.options.fit import FitOptions
from stats_engine.regression.blocks import ONE_THREAD
from stats_engine.regression.least_squares import nested_fit, triangle
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Note
from stats_engine.results.models import Input, NumberInput, RbfModel
from stats_engine.runtime import Runtime
lazy from stats_engine.families.logits import SEPARATION, fit_logits

_TOP_UNITS, _TOP_UNITS_IN_SPACE, _MOST_UNITS = 25, 100, 500
#: Singular values below this share of the largest are dropped. Keeping smaller ones would give
#: weights so large that their round-off shows in the predictions.
_CUTOFF = 1e-12
#: In several dimensions the width is this many times the inputs' root-mean-square radius. The
#: usual d_max / sqrt(2k) leaves most rows beyond every unit's reach there.
_WIDTH_IN_RADII = 2
#: Resamples that span this share of all rows' range can use one series.
_SHARED_SPAN = 0.9


class Network(NamedTuple):
    units: Units
    #: Shape (outputs, 1 + units), with the bias first.
    weights: Floats
    separated: bool = False


class RbfLadder(BlockLadder):
    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        last = _TOP_UNITS
        if dataset.curve_x is None:
            last = min(max(dataset.row_count // 3, _TOP_UNITS), _TOP_UNITS_IN_SPACE)
        span = complexity_range(options, least=1, first=1, last=last, most=_MOST_UNITS)
        self._sizes = thinned(span, every_up_to=_TOP_UNITS)
        self.rungs = [Rung(f"{k} unit{'s' * (k > 1)}", k) for k in self._sizes]

    @property
    def task_size(self) -> int:
        return self.dataset.row_count * len(self.rungs) // 4

    def predict_in_blocks(self, split: Split) -> Iterator[Floats]:
        inputs, layers = self._place_units(split, self._sizes)
        networks = self._fit(inputs, split, layers)
        yield np.concatenate(
            [self._outputs(inputs, networks, rows) for rows in in_blocks(split.test)], axis=1
        )

    def refit(self, rung: Rung) -> tuple[RbfModel, list[Note]]:
        dataset, split = self.dataset, Split.of_all(self.dataset.row_count)
        inputs, layers = self._place_units(split, [k for k in self._sizes if k <= rung.complexity])
        ((units, weights, separated),) = self._fit(inputs, split, layers[-1:])
        model = RbfModel(
            **dataset.model_fields,
            inputs=inputs,
            centers=units.centers.tolist(),
            width=units.width,
            weights=weights.tolist(),
        )
        return model, [SEPARATION] if separated else []

    def _place_units(self, split: Split, sizes: Sequence[int]) -> tuple[list[Input], list[Units]]:
        """Units for the first few sizes: as many as the training rows support."""
        inputs = learn_inputs(self.dataset.features, split.train)
        rows = np.flatnonzero(split.counts)
        x, counts = encode(inputs, self.dataset.features, rows), split.counts[rows]
        sizes = [k for k in sizes if k < len(rows)]
        radius = math.sqrt(x.repeat(counts, axis=1).var(axis=1).sum())
        layers = space_centers(x, counts, sizes, self.options.seed) if sizes and radius else []
        return inputs, [Units(centers, _WIDTH_IN_RADII * radius) for centers in layers]

    def _fit(self, inputs: list[Input], split: Split, layers: list[Units]) -> list[Network]:
        rows, classes = np.flatnonzero(split.counts), len(self.dataset.classes or ())
        x = encode(inputs, self.dataset.features, rows)
        y, counts = self.dataset.y[rows], split.counts[rows]

        def fit(units: Units) -> Network:
            table = np.vstack([np.ones(len(y)), gaussian_basis(x, *units), y - y.mean()]).T
            factor = triangle(table, counts)
            if not classes:
                return Network(units, _solve(factor[:, :-1], factor[:, -1], y.mean()))
            nested = nested_fit(factor)
            logits = fit_logits(table, nested, y, classes, counts)
            weights = np.zeros((classes - 1, 1 + len(units.centers)))
            weights[:, nested.columns] = logits.weights
            return Network(units, weights, logits.separated)

        return list(map(fit, layers))

    def _outputs(self, inputs: list[Input], networks: list[Network], rows: Ints) -> Floats:
        held, classes = encode(inputs, self.dataset.features, rows), self.dataset.classes
        shape = (len(self.rungs), len(rows), *([len(classes)] if classes else []))
        outputs = np.full(shape, np.nan)
        for output, (units, weights, _) in zip(outputs, networks, strict=False):
            output[:] = apply_weights(weights, gaussian_basis(held, *units), classes=bool(classes))
        return outputs


class LineLadder(RbfLadder):
    """For a single feature, whose training range is mapped onto [-1, 1]."""

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        assert dataset.curve_x is not None
        (whole,) = learn_inputs(dataset.features, to_unit_range=True)
        assert isinstance(whole, NumberInput)
        self._whole = whole
        self._points, self._places = np.unique(dataset.curve_x, return_inverse=True)

    def _place_units(self, split: Split, sizes: Sequence[int]) -> tuple[list[Input], list[Units]]:
        masses = np.bincount(self._places, split.counts)
        (drawn,) = (masses > 0).nonzero()
        points = self._points.take(drawn)
        low, high = points[[0, -1]].tolist()
        center, scale = (low + high) / 2, (high - low) / 2 or 1.0
        own = self._whole.model_copy(update={"center": center, "scale": scale})
        sizes = [k for k in sizes if k < len(points)]
        layers = line_centers((points - center) / scale, masses.take(drawn), sizes) if sizes else []
        return [own], [Units(centers, _line_width(len(centers))) for centers in layers]


class CurveLadder(LineLadder):
    """For numbers against a single feature, where one pass over the rows serves every network."""

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        self._narrowest = _line_width(min(self._sizes[-1], len(self._points)))
        self._shared = Series(dataset, self._whole, self._narrowest * _SHARED_SPAN, self.runtime)

    def predict_in_blocks(self, split: Split) -> Iterator[Floats]:
        (own,), layers = self._place_units(split, self._sizes)
        assert isinstance(own, NumberInput)
        series = self._shared
        if own.scale < _SHARED_SPAN * self._whole.scale:
            series = Series(self.dataset, own, self._narrowest, ONE_THREAD)
        networks, curves = _fit_series(series, own, split, layers)
        coefficients = np.full((len(self.rungs), series.table.shape[1]), np.nan)
        coefficients[: len(curves)] = curves
        for rows in in_blocks(split.test):
            outputs = coefficients @ series.table.take(rows, axis=0).T
            if len(beyond := series.beyond(rows)):
                outputs[:, beyond] = self._outputs([own], networks, rows[beyond])
            yield outputs

    def _fit(self, inputs: list[Input], split: Split, layers: list[Units]) -> list[Network]:
        """Only the refit comes here, on all rows."""
        return _fit_series(self._shared, self._whole, split, layers)[0]


def _fit_series(
    series: Series, own: NumberInput, split: Split, layers: list[Units]
) -> tuple[list[Network], Floats]:
    """The networks, and each one's coefficients for the columns of the series' table."""
    networks, curves = [], np.zeros((len(layers), series.table.shape[1]))
    if not layers:
        return [], curves
    factor, basis = series.triangle(split.counts), series.of_units(own, layers)
    design, start = factor[:, :-1] @ basis, 0
    for curve, units in zip(curves, layers, strict=True):
        columns = slice(start, start := start + 1 + len(units.centers))
        weights = _solve(design[:, columns], factor[:, -1], series.mean)
        networks.append(Network(units, weights))
        curve[:-1] = basis[:, columns] @ weights[0]
    return networks, curves


def _solve(design: Floats, target: Floats, offset: float) -> Floats:
    weights: Floats = np.linalg.lstsq(design, target, rcond=_CUTOFF)[0]
    weights[0] += offset
    return weights[None]


def _line_width(units: int) -> float:
    """d_max / sqrt(2k) on [-1, 1]."""
    return 2 / math.sqrt(2 * units)


def build(dataset: Dataset, options: FitOptions, runtime: Runtime) -> RbfLadder:
    on_line = LineLadder if dataset.classes else CurveLadder
    return (RbfLadder if dataset.curve_x is None else on_line)(dataset, options, runtime)
