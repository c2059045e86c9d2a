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


class LogisticProblem(Problem):
    def __init__(self, design: Floats, y: Floats, classes: int, runtime: Runtime) -> None:
        super().__init__(design, y, classes - 1, runtime)
        self._labels, self._classes = y.astype(np.intp), classes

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

    def surroundings(self, fit: Fit, pool: Ints) -> Surroundings:
        design = self.design if len(pool) == len(self.design) else self.design[pool]
        likelihood = Likelihood(design, self._labels, self._classes, runtime=self.runtime)
        information = likelihood.information(flatten(fit.weights[:, pool]))

        def around(fit: Fit, gradient: Floats | None = None) -> Surroundings:
            weights = flatten(fit.weights[:, pool])
            if gradient is None:
                gradient = likelihood.evaluate(weights[None])[1][0]

            def move_to(columns: Ints) -> Surroundings:
                free = flat_places(pool.searchsorted(columns), self.outcomes)
                if not fit.separated and (
                    found := _climb_nearby(likelihood, information, weights, gradient, free)
                ):
                    moved = self.widen(unflatten(found[0], self.outcomes), pool)
                    return around(Fit(moved, found[1], len(columns)), found[2])
                return self.surroundings(self.fit(columns, fit), pool)

            return Surroundings(fit, gradient, information, move_to)

        return around(fit)

    def null_weights(self) -> Floats:
        log_odds = Likelihood(self.design, self._labels, self._classes).null_log_odds()
        return self.widen(log_odds[:, None], np.array([0]))

    def targets(self) -> Floats:
        return np.asarray(self._labels == np.arange(1, self._classes)[:, None], float)

    def residuals(self, fit: Fit) -> Floats:
        shares = fit.weights @ self.design
        to_probabilities(shares)
        return np.asarray(self.targets() - shares)

    def p_value(self, smaller: Fit, larger: Fit) -> float:
        added = larger.parameters - smaller.parameters
        gain = max(larger.loglik - smaller.loglik, 0)
        return float(special.chdtrc(added, 2 * gain)) if added else 1.0


def _climb_nearby(
    likelihood: Likelihood, information: Floats, weights: Floats, gradient: Floats, free: Ints
) -> tuple[Floats, float, Floats] | None:
    """The weights, log-likelihood and gradient at the maximum where only `free` may be non-zero.

    It takes Newton steps with a borrowed Hessian, and gives up if they slow down, as they do on
    the way to a separation.
    """
    factor = inverse_factor(information[free][:, free], likelihood.jitter)
    removed = weights.copy()
    removed[free] = 0
    weights, pull = weights - removed, information @ removed
    slope = factor @ (gradient + pull)[free]
    # The squared length of the first move, as the Hessian measures it.
    before = float(slope @ slope + removed @ pull - 2 * slope @ factor @ pull[free])
    weights[free] += slope @ factor
    while True:
        values, gradients = likelihood.evaluate(weights[None])
        slope = factor @ gradients[0, free]
        promise, step = float(slope @ slope), slope @ factor
        weights[free] += step
        if promise > max(_FAST_ENOUGH * before, likelihood.tolerance):
            return None
        # The promise is wrong by about the rate at which the steps shrink.
        if promise < ARRIVED or promise * math.sqrt(promise / before) < ARRIVED:
            return weights, float(values[0]) + promise / 2, gradients[0] - step @ information[free]
        before = promise
