"""Polynomials of rising degree, additive in the features.

The fit works in Chebyshev polynomials of inputs mapped onto [-1, 1]; raw powers of years or
timestamps would lose every digit. Degrees are nested, so one QR serves them all.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from stats_engine.arrays import Floats, Ints, distinct_up_to
from stats_engine.datasets.dataset import Dataset
from stats_engine.datasets.encoding import (
    ALL_ROWS,
    MOST_LEVELS,
    Rows,
    column_names,
    encode,
    learn_inputs,
)
from stats_engine.errors import LimitError
from stats_engine.families.basis import apply_weights, polynomial_table
from stats_engine.families.ladder import BlockLadder, Rung, complexity_range, in_blocks
from stats_engine.families.moments import ChebyshevGram
from stats_engine.families.powers import power_coefficients
from stats_engine.options.fit import FitOptions
from stats_engine.regression.blocks import ONE_THREAD
from stats_engine.regression.least_squares import (
    NestedFit,
    nested_fit,
    quick_triangle,
    tall_triangle,
    triangle,
    weighted_gram,
)
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Note
from stats_engine.results.models import Input, NumberInput, PolynomialModel
from stats_engine.runtime import Runtime
lazy from stats_engine.families.logits import SEPARATION, fit_logits, logit_path

_TOP_DEGREE, _MOST_DEGREE = 25, 100
_MOST_TERMS = 4000


@dataclass(frozen=True)
class Basis:
    inputs: list[Input]
    #: (encoded column, degree), by rising degree.
    terms: list[tuple[int, int]]
    #: Shape (rows, terms + 2): ones, the terms, and the target less its mean.
    table: Floats
    #: The degree of the intercept and of each term.
    degrees: Ints


class PolynomialLadder(BlockLadder):
    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        numbers = sum(column.kind != "text" for column in dataset.features)
        last = _usual_top_degree(dataset, numbers)
        degrees = complexity_range(options, least=0, first=1, last=last, most=_MOST_DEGREE)
        self.rungs = [Rung(f"degree {degree}", degree) for degree in degrees]
        self._degrees = np.array(degrees)
        self._y_mean = float(dataset.y.mean())
        #: On all rows. Scaling doesn't change a polynomial's span, so resamples may share it.
        self.basis = self.basis_from(ALL_ROWS, runtime)
        reaches_top = bool(self.basis.degrees[-1] == degrees[-1])
        self.can_grow = bool(numbers) and reaches_top
        self._learns_inputs = any(
            np.isnan(column.values).any() or len(column.levels) > MOST_LEVELS
            for column in dataset.features
        )
        self._gram: Callable[[Ints], Floats] | None = None
        if reaches_top and not (dataset.classes or self._learns_inputs):
            table = self.basis.table
            gram = (
                partial(weighted_gram, table) if dataset.curve_x is None else ChebyshevGram(table)
            )
            if quick_triangle(gram(np.ones(len(table), np.intp))):
                self._gram = gram

    def basis_from(self, training_rows: Rows, runtime: Runtime) -> Basis:
        features, y = self.dataset.features, self.dataset.y
        inputs = learn_inputs(features, training_rows, to_unit_range=True)
        encoded = encode(inputs, features)
        is_number = [isinstance(item, NumberInput) for item in inputs for _ in column_names(item)]
        # A polynomial through d distinct points needs no more than degree d - 1.
        top = self.rungs[-1].complexity
        reach = [
            distinct_up_to(values, top + 1) - 1 if number else 1
            for values, number in zip(encoded, is_number, strict=True)
        ]
        terms = [
            (column, degree)
            for degree in range(1, top + 1)
            for column, most in enumerate(reach)
            if degree <= most
        ]
        if len(terms) > _MOST_TERMS:
            raise LimitError(
                f"The top polynomial has {len(terms):,} terms; the limit is {_MOST_TERMS:,}. Lower"
                " 'max_complexity', or name fewer 'features'."
            )
        table = polynomial_table(encoded, terms, y - self._y_mean, runtime)
        return Basis(inputs, terms, table, np.array([0, *(degree for _, degree in terms)]))

    def predict_in_blocks(self, split: Split) -> Iterator[Floats]:
        basis = self.basis_from(split.train, ONE_THREAD) if self._learns_inputs else self.basis
        if self.dataset.classes:
            yield self._probabilities(basis, *self._nested(basis, split), split)
            return
        weights = self._weights(basis, split)
        weights[:, 0] += self._y_mean
        for rows in in_blocks(split.test):
            yield weights @ basis.table.take(rows, axis=0).T

    def _weights(self, basis: Basis, split: Split) -> Floats:
        """Shape (rungs, columns of the table)."""
        if self._gram and (quick := quick_triangle(self._gram(split.counts))):
            # Every column adds rank, so the partial sums need only be picked out.
            factor, inverse = quick
            return np.asarray(
                (inverse.T * factor[:, -1:]).cumsum(axis=0)[self._last_columns(basis)]
            )
        fit, sizes = self._nested(basis, split)
        weights = np.zeros((len(sizes), basis.table.shape[1]))
        weights[:, fit.columns] = fit.weights(sizes)
        weights[sizes == 0] = np.nan
        return weights

    def _nested(self, basis: Basis, split: Split) -> tuple[NestedFit, Ints]:
        """The fit, and how many of its columns each rung has: 0 if the rows can't support it."""
        fit = nested_fit(triangle(basis.table, split.counts))
        fitted_degrees = basis.degrees[fit.columns]
        sizes = fitted_degrees.searchsorted(self._degrees, side="right")
        supported = fitted_degrees[sizes - 1] == self._degrees
        supported &= self._last_columns(basis) < np.count_nonzero(split.counts)
        return fit, sizes * supported

    def _last_columns(self, basis: Basis) -> Ints:
        return basis.degrees.searchsorted(self._degrees, side="right") - 1

    def _probabilities(self, basis: Basis, fit: NestedFit, sizes: Ints, split: Split) -> Floats:
        assert self.dataset.classes
        held = basis.table[np.ix_(split.test, fit.columns[1:])].T
        shape = (len(self.rungs), len(split.test), len(self.dataset.classes))
        probabilities, rungs = np.full(shape, np.nan), np.flatnonzero(sizes)
        if len(rungs):
            y, train = self.dataset.y, split.train
            path = logit_path(basis.table, fit, sizes[rungs], y, shape[2], train)
            for rung, weights in zip(rungs, path, strict=True):
                probabilities[rung] = apply_weights(weights, held, classes=True)
        return probabilities

    def refit(self, rung: Rung) -> tuple[PolynomialModel, list[Note]]:
        basis, dataset = self.basis, self.dataset
        size = int(basis.degrees.searchsorted(rung.complexity, side="right"))
        counts = np.ones(dataset.row_count, np.intp)
        columns = [*range(size), -1]
        fit = nested_fit(
            tall_triangle(lambda span: basis.table[span, columns], len(counts), self.runtime)
        )
        size = len(fit.columns)
        terms = [basis.terms[column - 1] for column in fit.columns[1:]]
        if dataset.classes:
            classes = len(dataset.classes)
            logits = fit_logits(basis.table, fit, dataset.y, classes, counts)
            weights, covariance, df = logits.weights, logits.covariance, None
            notes = [SEPARATION] if logits.separated else []
        else:
            weights, df, notes = fit.weights(np.array([size])), dataset.row_count - size, []
            weights[0, 0] += self._y_mean
            covariance = fit.inverse @ fit.inverse.T * (fit.rss / df) if df else None
        coefficients = power_coefficients(
            basis.inputs, terms, weights, covariance, dataset.classes, self.options.alpha, df
        )
        model = PolynomialModel(
            **dataset.model_fields,
            inputs=basis.inputs,
            degree=rung.complexity,
            terms=terms,
            weights=weights.tolist(),
            rss=None if dataset.classes else fit.rss,
            coefficients=[] if notes else coefficients,
        )
        return model, notes


def _usual_top_degree(dataset: Dataset, numbers: int) -> int:
    """With several numeric features, stop where terms outrun what the rows could ever support."""
    if numbers < 2:
        return _TOP_DEGREE if numbers else 1
    terms = min(400, dataset.row_count // 2)
    if dataset.classes:
        terms = min(100, int(np.bincount(dataset.y.astype(np.intp)).min()) // 2)
    return min(_TOP_DEGREE, max(2, terms // numbers))


build = PolynomialLadder
