"""Least squares on subsets of a design's columns."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from stats_engine.arrays import Floats, Ints
from stats_engine.metrics import round_off_variance
from stats_engine.regression.fit import Fit
from stats_engine.regression.least_squares import (
    NestedFit,
    nested_fit,
    plain_triangle,
    tall_triangle,
)
from stats_engine.regression.problem import Problem, Surroundings
from stats_engine.runtime import Runtime


class LinearProblem(Problem):
    """With `exact`, only a dependence within round-off makes a column redundant.

    That suits a computed basis. Measured columns are often rounded copies of one another.
    """

    def __init__(self, design: Floats, y: Floats, runtime: Runtime, *, exact: bool = False) -> None:
        super().__init__(design, y, 1, runtime)
        self._exact, self._mean = exact, float(y.mean())
        self._least_rss = self.rows * round_off_variance(y)

        def table(span: slice) -> Floats:
            block = np.empty((span.stop - span.start, len(design) + 1))
            block[:, :-1], block[:, -1] = design[:, span].T, y[span] - self._mean
            return block

        # The R of [design | y] has the same sums of products, so it stands in for the rows.
        if self.rows > 2 * len(design):
            self._table = tall_triangle(table, self.rows, runtime)
        else:
            self._table = table(slice(0, self.rows))

    def gram(self, columns: Ints) -> Floats:
        chosen = self._table[:, columns]
        return np.asarray(chosen.T @ chosen)

    def ladder(self, columns: Ints, sizes: Ints) -> list[Fit]:
        used, nested = self._nested(columns)
        ranks = np.isin(columns, used).cumsum()[sizes - 1]
        left = np.append(np.square(nested.effects)[::-1].cumsum()[::-1], 0) + nested.rss
        weights = self.widen(nested.weights(ranks), used)
        weights[:, 0] += self._mean
        return [
            Fit(row[None], self._loglik(left[rank]), rank)
            for row, rank in zip(weights, ranks.tolist(), strict=True)
        ]

    def fit(self, columns: Ints, start: Fit | None = None) -> Fit:
        used, nested = self._nested(columns)
        weights = self.widen(nested.inverse @ nested.effects, used)
        weights[0] += self._mean
        return Fit(weights[None], self._loglik(nested.rss), len(used))

    def estimate(self) -> tuple[Fit, float]:
        """The fit on all columns, with its covariance; and the residual sum of squares."""
        columns = np.arange(len(self.design))
        fit, (used, nested) = self.fit(columns), self._nested(columns)
        if self.rows == fit.rank:
            return fit, nested.rss
        root = self.widen(nested.inverse.T, used)
        covariance = root.T @ root * (nested.rss / (self.rows - fit.rank))
        return replace(fit, covariance=covariance), nested.rss

    def surroundings(self, fit: Fit, pool: Ints, near: Surroundings | None = None) -> Surroundings:
        slopes = np.append(-fit.weights, 1)
        slopes[0] += self._mean
        variance = math.exp(-2 * fit.loglik / self.rows - 1) / (2 * math.pi)
        gradient = (self._table @ slopes @ self._table)[pool] / variance
        if near is None:
            return Surroundings(fit, pool, gradient, self.gram(pool) / variance)
        shrinkage = math.exp(2 * (fit.loglik - near.fit.loglik) / self.rows)
        return Surroundings(fit, pool, gradient, near.information * shrinkage)

    def null_weights(self) -> Floats:
        return self.widen(np.array([[self._mean]]), np.array([0]))

    def targets(self) -> Floats:
        return self.y[None]

    def residuals(self, fit: Fit) -> Floats:
        return np.asarray(self.y - fit.weights @ self.design)

    def p_value(self, smaller: Fit, larger: Fit) -> float:
        """The F test, in its form as a beta distribution of the ratio of the sums of squares."""
        ratio = min(math.exp(2 * (smaller.loglik - larger.loglik) / self.rows), 1)
        added, left = larger.rank - smaller.rank, self.rows - larger.rank
        return float(special.betainc(left / 2, added / 2, ratio)) if added and left else 1.0

    def _nested(self, columns: Ints) -> tuple[Ints, NestedFit]:
        if not self._exact:
            columns = self.independent(columns)
        nested = nested_fit(plain_triangle(self._table[:, np.append(columns, -1)]))
        return columns[nested.columns], nested

    def _loglik(self, rss: float) -> float:
        variance = max(rss, self._least_rss) / self.rows
        return -self.rows / 2 * (math.log(2 * math.pi * variance) + 1)
