"""What the engine selects among: features, or the degrees of a polynomial."""

from abc import ABC, abstractmethod

import numpy as np

from stats_engine.arrays import Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.families.ladder import Rung
from stats_engine.families.linear import FeatureLadder
from stats_engine.options.fit import FitOptions
from stats_engine.regression.features import feature_terms
from stats_engine.regression.refit import refit_features
from stats_engine.regression.terms import Terms, make_problem
from stats_engine.results.base import Note
from stats_engine.results.models import FittedModel
from stats_engine.runtime import Runtime
from stats_engine.selection.bic.stepwise import Model
lazy from stats_engine.families.polynomial import PolynomialLadder

#: A high degree can overflow on a held-out row far beyond the training range.
_HUGE = 1e100


class Subject(ABC):
    #: The complexities that the ladder should have.
    sizes: range
    #: Whether the family has rungs above those.
    can_grow: bool
    #: A rung's name is this word and its complexity.
    word: str

    def __init__(self, dataset: Dataset, options: FitOptions) -> None:
        self.dataset, self.options = dataset, options

    @abstractmethod
    def terms(self, rows: Ints, runtime: Runtime) -> Terms:
        """Learned from the training `rows` alone."""

    @abstractmethod
    def features(self, terms: Terms, chosen: range | list[int]) -> list[str]: ...

    @abstractmethod
    def refit(self, terms: Terms, model: Model, runtime: Runtime) -> tuple[FittedModel, list[Note]]:
        """The model's terms, fitted on all rows."""


class Features(Subject):
    word = "top"

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options)
        ladder = FeatureLadder(dataset, options, runtime)
        self.sizes, self.can_grow = _sizes(ladder.rungs[0], ladder.rungs[-1]), ladder.can_grow

    def terms(self, rows: Ints, runtime: Runtime) -> Terms:
        return feature_terms(self.dataset, self.options, rows, runtime)

    def features(self, terms: Terms, chosen: range | list[int]) -> list[str]:
        if isinstance(chosen, range):
            return terms.names[: len(chosen)]
        return [terms.names[term] for term in chosen]

    def refit(self, terms: Terms, model: Model, runtime: Runtime) -> tuple[FittedModel, list[Note]]:
        start = dict(zip(terms.column_names, model.fit.weights.T, strict=True))
        return refit_features(
            self.dataset,
            self.features(terms, model.terms),
            self.options.alpha,
            runtime,
            None if model.fit.separated else start,
        )


class Degrees(Subject):
    word = "degree"

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options)
        from_zero = options.model_copy(update={"min_complexity": options.min_complexity or 0})
        self._ladder = ladder = PolynomialLadder(dataset, from_zero, runtime)
        self.sizes, self.can_grow = _sizes(ladder.rungs[0], ladder.rungs[-1]), ladder.can_grow

    def terms(self, rows: Ints, runtime: Runtime) -> Terms:
        with np.errstate(over="ignore", invalid="ignore"):
            basis = self._ladder.basis_from(rows, runtime)
        design, degrees = basis.table[:, :-1], range(1, self.sizes.stop)
        return Terms(
            problem=make_problem(self.dataset, design[rows].T, rows, runtime, exact=True),
            names=[f"degree {degree}" for degree in degrees],
            blocks=[np.flatnonzero(basis.degrees == degree) for degree in degrees],
            kept=0,
            design_of=lambda others: np.nan_to_num(design[others].T).clip(-_HUGE, _HUGE),
            ordered=True,
        )

    def features(self, terms: Terms, chosen: range | list[int]) -> list[str]:
        return [column.name for column in self.dataset.features] if chosen else []

    def refit(self, terms: Terms, model: Model, runtime: Runtime) -> tuple[FittedModel, list[Note]]:
        return self._ladder.refit(Rung(f"degree {len(model.terms)}", len(model.terms)))


def _sizes(first: Rung, last: Rung) -> range:
    return range(first.complexity, last.complexity + 1)
