"""Information criteria, their weights, and which fits may compete."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.regression.fit import Fit
from stats_engine.results.bic import Grade

#: Raftery's (1995) bands for a posterior probability.
_GRADES: tuple[tuple[float, Grade], ...] = (
    (0.99, "very strong"),
    (0.95, "strong"),
    (0.75, "positive"),
    (0.5, "weak"),
)
_ROWS_PER_SEPARATED_SLOPE = 10


@dataclass(frozen=True)
class Criterion:
    name: Literal["bic", "aic"]
    rows: int
    #: The training rows of the rarest class; 0 for numbers.
    rarest: int
    #: The fit with the kept features alone.
    baseline: Fit

    @property
    def penalty(self) -> float:
        return parameter_price(self.name, self.rows)

    def of(self, fit: Fit) -> float:
        return criterion_of(fit, self.name, self.rows)

    def objection(self, fit: Fit, terms: int) -> Literal["separated", "saturated"] | None:
        """Why the criterion of a fit with so many candidate terms can't be trusted, if so.

        Enough columns separate any classes, or pass through any points, and the criterion then
        rewards them. A rare level that holds one class only also separates, but gains little.
        """
        if fit.rank == self.baseline.rank:
            return None
        if fit.rank > max(2, self.rows / 2):
            return "saturated"
        many = terms > 1 and fit.rank - 1 > max(1, self.rarest / _ROWS_PER_SEPARATED_SLOPE)
        flattered = fit.separated and fit.loglik > self.baseline.loglik / 2
        return "separated" if many and flattered else None


def criterion_of(fit: Fit, criterion: Literal["bic", "aic"], rows: int) -> float:
    return parameter_price(criterion, rows) * fit.parameters - 2 * fit.loglik


def parameter_price(criterion: Literal["bic", "aic"], rows: int) -> float:
    return math.log(rows) if criterion == "bic" else 2.0


def evidence_weights(criteria: Floats) -> Floats:
    """exp(-delta / 2), normalised. An infinite criterion takes no weight."""
    weights = np.exp((criteria.min() - criteria) / 2)
    return np.asarray(weights / weights.sum())


def grade(weight: float) -> Grade:
    return next((name for least, name in _GRADES if weight >= least), "uncertain")


def log_subsets(candidates: int, size: int) -> float:
    """The log of the number of ways to choose `size` of the candidates."""
    return math.lgamma(candidates + 1) - math.lgamma(size + 1) - math.lgamma(candidates - size + 1)
