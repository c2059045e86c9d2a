"""Logistic regression on subsets of a design's columns."""

import math
from dataclasses import replace

import numpy as np
from scipy import special

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.fit import Fit
from stats_engine.regression.likelihood import (
    Likelihood,
    flat_places,
    flatten,
    indicators,
    to_probabilities,
    unflatten,
)
from stats_engine.regression.logistic import fit_logistic
from stats_engine.regression.logistic_ladder import ARRIVED, logistic_ladder
from stats_engine.regression.problem import Problem, Surroundings
from stats_engine.regression.rank import inverse_factor, whitening
from stats_engine.runtime import Runtime

#: A borrowed Hessian serves while each step promises under this share of the one before.
_FAST_ENOUGH = 0.2
#: A move that changes the log-likelihood by more gets a Hessian of its own.
_FAR = 10


class LogisticProblem(Problem):
    def __init__(self, design: Floats, y: Floats, classes: int, runtime: Runtime) -> None:
        super().__init__(design, y, classes - 1, runtime)
        self._labels, self._classes = y.astype(np.intp), classes
        self._members = indicators(self._labels, classes)

    def ladder(self, columns: Ints, sizes: Ints) -> list[Fit]:
        kept, transform = whitening(self.gram(columns))
        transform, ranks = self.widen(transform, columns), kept.searchsorted(sizes)
        return logistic_ladder(
            self.design, transform, ranks, self._labels, self._classes, self.runtime
        )

    def fit(self, columns: Ints, start: Fit | None = None) -> Fit:
        fit = fit_logistic(
            self.design[columns],
            self._labels,
            self._classes,
            start=None if start is None else start.weights[:, columns],
            runtime=self.runtime,
        )
        return replace(fit, weights=self.widen(fit.weights, columns), covariance=None)

    def surroundings(self, fit: Fit, pool: Ints, near: Surroundings | None = None) -> Surroundings:
        likelihood, weights = self._likelihood(pool), flatten(fit.weights[:, pool])
        gradient = likelihood.evaluate(weights[None])[1][0]
        if near is None or near.fit.separated or abs(fit.loglik - near.fit.loglik) > _FAR:
            return Surroundings(fit, pool, gradient, likelihood.information(weights))
        return Surroundings(fit, pool, gradient, near.information)

    def fit_near(self, here: Surroundings, columns: Ints, needed: float) -> Fit | None:
        """Take Newton steps with the Hessian at hand, while they shrink fast.

        On the way to a separation they don't, so a fit found this way is not separated.
        """
        if here.fit.separated:
            return self.fit(columns, here.fit)
        likelihood = self._likelihood(columns)
        free = flat_places(here.pool.searchsorted(columns), self.outcomes)
        rows = here.information[free]
        factor = inverse_factor(rows[:, free], likelihood.jitter)
        before = flatten(here.fit.weights[:, here.pool])
        weights = factor @ (here.gradient[free] + rows @ before) @ factor
        before[free] -= weights
        last = float(before @ here.information @ before)  # the squared length of that move
        while True:
            values, gradients = likelihood.evaluate(weights[None])
            slope = factor @ gradients[0]
            promise = float(slope @ slope)
            if promise > max(_FAST_ENOUGH * last, likelihood.tolerance):
                return self.fit(columns, here.fit)
            if values[0] + 2 * promise < needed:
                return None
            weights += slope @ factor
            # The promise is wrong by about the rate at which the steps shrink.
            if promise < ARRIVED / 10 or promise * math.sqrt(promise / last) < ARRIVED / 10:
                wide = self.widen(unflatten(weights, self.outcomes), columns)
                return Fit(wide, float(values[0]) + promise / 2, len(columns))
            last = promise

    def null_weights(self) -> Floats:
        intercept = np.array([0])
        return self.widen(self._likelihood(intercept).null_log_odds()[:, None], intercept)

    def targets(self) -> Floats:
        return self._members

    def residuals(self, fit: Fit) -> Floats:
        shares = fit.weights @ self.design
        to_probabilities(shares)
        return np.asarray(self.targets() - shares)

    def p_value(self, smaller: Fit, larger: Fit) -> float:
        added = larger.parameters - smaller.parameters
        gain = max(larger.loglik - smaller.loglik, 0)
        return float(special.chdtrc(added, 2 * gain)) if added else 1.0

    def _likelihood(self, columns: Ints) -> Likelihood:
        is_whole = len(columns) == len(self.design) and (columns[1:] > columns[:-1]).all()
        design = self.design if is_whole else self.design[columns]
        return Likelihood(design, self._members, self.runtime)
