"""M3: from M1, add or drop one feature at a time while the criterion falls.

Score and Wald statistics estimate what every move would gain. Only the promising moves are
fitted, best first, and a move is made only on its exact criterion.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.fit import Fit
from stats_engine.regression.likelihood import flat_places, flatten
from stats_engine.regression.problem import WHOLE_GRAM_COLUMNS, Surroundings
from stats_engine.regression.rank import inverse_factor
from stats_engine.regression.terms import MOST_PARAMETERS, Terms
from stats_engine.results.bic import Step
from stats_engine.selection.bic.criterion import Criterion, log_subsets

#: A move is fitted unless it would lose even if its statistic were wrong by this factor.
_DOUBT = 2.0
_MOST_TRIES = 20
#: A smaller fall of the criterion may be the solver's error.
_LEAST_FALL = 1e-4
#: Relative to a column's own information. It makes that of a redundant column count as none.
_RIDGE = 1e-10


class Model(NamedTuple):
    #: Indices into the terms, rising.
    terms: list[int]
    fit: Fit


@dataclass
class Search:
    """After `run`, `model` is M3."""

    terms: Terms
    criterion: Criterion
    model: Model
    #: The numbers of features that a model may have.
    sizes: range
    steps: list[Step] = field(default_factory=list)
    #: For the moves from `model` that were fitted: how far each would raise the criterion.
    rises: dict[int, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._problem = self.terms.problem
        self._columns = self._problem.independent(self.terms.columns(self.model.terms))
        self._candidates = len(self.terms.names) - self.terms.kept
        #: Among so many features, plain BIC would go on adding noise until the fit is perfect.
        self.extended = self._candidates > max(self._problem.rows / 2, 10)

    def run(self) -> None:
        self._drop_redundant()
        moved = self._candidates > 0
        # The information goes stale as the model moves, so only a round with no move is final.
        while moved:
            self._choose_pool()
            here = self._problem.surroundings(self.model.fit, self._pool)
            moved = False
            while (there := self._move(here)) is not None:
                here, moved = there, True

    def _value(self, model: Model) -> float:
        return self.criterion.of(model.fit) + self._subset_price(len(model.terms))

    def _subset_price(self, size: int) -> float:
        """Chen and Chen's (2008) extension of BIC, with gamma = 1."""
        chosen = min(max(size - self.terms.kept, 0), self._candidates // 2)
        return 2 * log_subsets(self._candidates, chosen) if self.extended else 0.0

    def _take(self, term: int, model: Model) -> None:
        self.model, self.rises = model, {}
        self.steps.append(
            Step(
                action="add" if term in model.terms else "drop",
                feature=self.terms.names[term],
                criterion=self._value(model),
            )
        )

    def _drop_redundant(self) -> None:
        used = set(self._columns.tolist())
        for term in self.model.terms[self.terms.kept :]:
            rest = [other for other in self.model.terms if other != term]
            if used.isdisjoint(self.terms.blocks[term].tolist()) and len(rest) in self.sizes:
                self._take(term, Model(rest, self.model.fit))

    def _choose_pool(self) -> None:
        """This round may use all features or, of very many, those nearest the residuals."""
        problem, blocks = self._problem, self.terms.blocks
        pooled = [term for term, block in enumerate(blocks) if len(block)]
        room = WHOLE_GRAM_COLUMNS // problem.outcomes
        if len(problem.design) > room:
            products = np.square(problem.residuals(self.model.fit) @ problem.design.T).sum(axis=0)
            merit = products / np.maximum(np.vecdot(problem.design, problem.design), 1)
            pooled = sorted(set(pooled) - set(self.model.terms))
            pooled.sort(key=lambda term: -merit[blocks[term]].max())
            count = np.cumsum([len(blocks[term]) for term in pooled]).searchsorted(room) + 1
            pooled = pooled[:count] + self.model.terms
        self._pool = np.sort(self.terms.columns(pooled))
        by_width = defaultdict(list)
        for term in pooled:
            if term >= self.terms.kept and len(blocks[term]):
                by_width[len(blocks[term])].append(term)
        self._groups = [
            (np.array(alike), self._places(np.array([blocks[term] for term in alike])))
            for alike in by_width.values()
        ]

    def _places(self, columns: Ints) -> Ints:
        return flat_places(self._pool.searchsorted(columns), self._problem.outcomes)

    def _move(self, here: Surroundings) -> Surroundings | None:
        """Make the first move on the shortlist that helps."""
        value = self._value(self.model)
        for term in self._shortlist(here):
            terms = sorted({term}.symmetric_difference(self.model.terms))
            columns = self._problem.independent(self.terms.columns(terms))
            if len(columns) * self._problem.outcomes > MOST_PARAMETERS:
                continue
            there = here.move_to(columns)
            model = Model(terms, there.fit)
            if self.criterion.objection(model.fit, len(terms) - self.terms.kept):
                continue
            self.rises[term] = self._value(model) - value
            # A feature whose levels another one covers can go at no cost.
            free = term not in terms and model.fit.rank == self.model.fit.rank
            if free or self.rises[term] < -_LEAST_FALL:
                self._columns = columns
                self._take(term, model)
                return there
        return None

    def _shortlist(self, here: Surroundings) -> list[int]:
        size, fit, information = len(self.model.terms), here.fit, here.information
        inside = self._places(self._columns)
        own = information[inside][:, inside]
        scales = np.sqrt(np.maximum(own.diagonal(), 1e-20 * own.max() + 1e-300))
        factor = inverse_factor(own / np.outer(scales, scales), 1e-15) / scales
        explained = factor @ information[inside]
        gradient = here.gradient - factor @ here.gradient[inside] @ explained
        roots = np.zeros((len(inside), len(information)))
        roots[:, inside] = factor
        weights = flatten(fit.weights[:, self._pool])
        member = np.zeros(len(self.terms.names), bool)
        member[self.model.terms] = True
        # Wald's statistic says nothing where weights run off, or where features overlap.
        trusted = not fit.separated and fit.rank == len(self.terms.columns(self.model.terms))
        price_up = self._subset_price(size + 1) - self._subset_price(size)
        price_down = self._subset_price(size) - self._subset_price(size - 1)
        moves: list[tuple[float, int]] = []
        for terms, places in self._groups:
            held = member[terms]
            if size + 1 in self.sizes and not held.all() and not fit.complete:
                at = places[~held]
                whole = information[at[:, :, None], at[:, None, :]]
                scores, freedom = _statistics(gradient[at], whole - _products(explained, at), whole)
                prices = self.criterion.penalty * freedom + price_up
                hopeful = (freedom > 0) & (scores * _DOUBT > prices)
                moves += zip((prices - scores)[hopeful], terms[~held][hopeful], strict=True)
            if size - 1 in self.sizes and held.any():
                at = places[held]
                covariance = _products(roots, at)
                walds, freedom = _statistics(weights[at], covariance, covariance)
                prices = self.criterion.penalty * freedom + price_down
                hopeful = (walds < prices * _DOUBT) | (not trusted)
                moves += zip((walds - prices)[hopeful], terms[held][hopeful], strict=True)
        return [int(term) for _, term in sorted(moves)[: _MOST_TRIES + size * (not trusted)]]


def _products(matrix: Floats, places: Ints) -> Floats:
    """For each row of `places`, that diagonal block of `matrix.T @ matrix`."""
    chosen = matrix.T[places]
    return np.asarray(chosen @ chosen.mT)


def _statistics(vectors: Floats, matrices: Floats, wholes: Floats) -> tuple[Floats, Ints]:
    """Each v' M^+ v and the rank of M, which is what is left of a matrix in `wholes`."""
    sizes = np.maximum(wholes.trace(axis1=1, axis2=2), 1e-300)[:, None]
    if vectors.shape[1] == 1:
        values, along = matrices[:, 0], vectors
    else:
        values, axes = np.linalg.eigh(matrices)
        along = np.vecmat(vectors, axes)
    real = values > _RIDGE * sizes
    return (np.square(along) / np.where(real, values, np.inf)).sum(axis=1), real.sum(axis=1)
