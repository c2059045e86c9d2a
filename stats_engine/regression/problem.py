"""A design and its target: what the ladder and the stepwise search ask of either regression."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.blocks import gram_matrix
from stats_engine.regression.fit import Fit
from stats_engine.regression.rank import whitening
from stats_engine.runtime import Runtime

#: Up to this many columns, the products of all pairs are worth computing at once.
WHOLE_GRAM_COLUMNS = 1000


class Surroundings(NamedTuple):
    """A fit, and the shape of the log-likelihood around it over a pool of columns.

    The arrays are flat: column by column, and within that outcome by outcome.
    """

    fit: Fit
    pool: Ints
    gradient: Floats
    #: It may be that of a fit nearby.
    information: Floats


class Problem(ABC):
    """Every fit has a weight for each column of the design, zero for those it leaves out."""

    def __init__(self, design: Floats, y: Floats, outcomes: int, runtime: Runtime) -> None:
        self.design, self.y, self.outcomes, self.runtime = design, y, outcomes, runtime
        self.rows = len(y)

    @abstractmethod
    def ladder(self, columns: Ints, sizes: Ints) -> list[Fit]:
        """One fit for each of the rising `sizes`, on so many of the first `columns`."""

    @abstractmethod
    def fit(self, columns: Ints, start: Fit | None = None) -> Fit: ...

    @abstractmethod
    def surroundings(self, fit: Fit, pool: Ints, near: Surroundings | None = None) -> Surroundings:
        """It may borrow the information of `near`, which has the same pool."""

    def fit_near(self, here: Surroundings, columns: Ints, needed: float) -> Fit | None:
        """The fit on columns of the pool that all add rank.

        It may give up, with None, once the log-likelihood plainly won't reach what is `needed`.
        """
        return self.fit(columns, here.fit)

    @abstractmethod
    def null_weights(self) -> Floats:
        """Those of the intercept-only model."""

    @abstractmethod
    def targets(self) -> Floats:
        """Shape (outcomes, rows): the numbers, or an indicator of each class after the first."""

    @abstractmethod
    def residuals(self, fit: Fit) -> Floats:
        """The targets less their fitted values."""

    @abstractmethod
    def p_value(self, smaller: Fit, larger: Fit) -> float:
        """The likelihood-ratio test of two nested fits."""

    def gram(self, columns: Ints) -> Floats:
        if len(self.design) <= WHOLE_GRAM_COLUMNS:
            return self._whole_gram[columns][:, columns]
        return gram_matrix(self.design[columns], self.runtime)

    def independent(self, columns: Ints) -> Ints:
        """Those of `columns` that add rank, taken in order."""
        return columns[whitening(self.gram(columns))[0]]

    def widen(self, weights: Floats, columns: Ints) -> Floats:
        wide = np.zeros((*weights.shape[:-1], len(self.design)))
        wide[..., columns] = weights
        return wide

    @cached_property
    def _whole_gram(self) -> Floats:
        return gram_matrix(self.design, self.runtime)
