"""M3: from M1, add or drop one feature at a time while the criterion falls.

Score and Wald statistics estimate what every move would gain. Only the promising moves are
fitted, best first, and a move is made only on its exact criterion. When no single move helps,
one swap of several features is tried.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.fit import Fit
from stats_engine.regression.likelihood import flat_places, flatten
from stats_engine.regression.problem import WHOLE_GRAM_COLUMNS, Surroundings
from stats_engine.regression.terms import MOST_PARAMETERS, Terms
from stats_engine.results.bic import Step
from stats_engine.selection.bic.criterion import Criterion, log_subsets
from stats_engine.selection.bic.moves import Estimates

#: A move is fitted unless it would lose even if its statistic were wrong by this factor.
_DOUBT = 2.0
_MOST_TRIES = 20
#: A smaller fall of the criterion may be the solver's error.
_LEAST_FALL = 1e-4
#: A difference in the criterion that Raftery (1995) calls weak evidence.
CLOSE_CALL = 2.0

#: The features that enter or leave.
type Move = set[int]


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
    #: The features whose entry or exit would raise the criterion by under `CLOSE_CALL`.
    close_calls: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._problem = self.terms.problem
        self._columns = self._problem.independent(self.terms.columns(self.model.terms))
        self._widths = np.array([len(block) for block in self.terms.blocks])
        self._is_fresh = False
        self._candidates = len(self.terms.names) - self.terms.kept
        #: Among so many features, plain BIC would go on adding noise until the fit is perfect.
        self.extended = self._candidates > max(self._problem.rows / 2, 10)

    def run(self) -> None:
        self._drop_redundant()
        # The information goes stale as the model moves, so only a round with no move is final.
        while self._candidates and not self._is_fresh:
            self._choose_pool()
            here: Surroundings | None = self._problem.surroundings(self.model.fit, self._pool)
            self._is_fresh = True
            while here is not None:
                here = self._move(here)

    def _value(self, model: Model) -> float:
        return self.criterion.of(model.fit) + self._subset_price(len(model.terms))

    def _subset_price(self, size: int) -> float:
        """Chen and Chen's (2008) extension of BIC, with gamma = 1."""
        chosen = min(max(size - self.terms.kept, 0), self._candidates // 2)
        return 2 * log_subsets(self._candidates, chosen) if self.extended else 0.0

    def _take(self, move: Move, model: Model) -> None:
        added = [self.terms.names[term] for term in model.terms if term in move]
        dropped = [self.terms.names[term] for term in self.model.terms if term in move]
        self.model, self.close_calls, self._is_fresh = model, [], False
        self.steps.append(
            Step(
                action="swap" if added and dropped else "add" if added else "drop",
                added=added,
                dropped=dropped,
                criterion=self._value(model),
            )
        )

    def _drop_redundant(self) -> None:
        used = set(self._columns.tolist())
        for term in self.model.terms[self.terms.kept :]:
            rest = [other for other in self.model.terms if other != term]
            if used.isdisjoint(self.terms.blocks[term].tolist()) and len(rest) in self.sizes:
                self._take({term}, Model(rest, self.model.fit))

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
        value, size = self._value(self.model), len(self.model.terms)
        for move in self._shortlist(here):
            terms = sorted(move.symmetric_difference(self.model.terms))
            columns = self._independent(terms)
            if len(columns) * self._problem.outcomes > MOST_PARAMETERS:
                continue
            price = self.criterion.penalty * len(columns) * self._problem.outcomes
            needed = (price + self._subset_price(len(terms)) - value - CLOSE_CALL) / 2
            fit = self._problem.fit_near(here, columns, needed)
            if fit is None or self.criterion.objection(fit, len(terms) - self.terms.kept):
                continue
            model = Model(terms, fit)
            rise = self._value(model) - value
            # A feature whose levels another one covers can go at no cost.
            if rise < -_LEAST_FALL or (len(terms) < size and fit.rank == here.fit.rank):
                self._columns = columns
                self._take(move, model)
                return self._problem.surroundings(fit, self._pool, here)
            if len(move) == 1 and rise < CLOSE_CALL:
                self.close_calls.append(move.pop())
        return None

    def _independent(self, terms: list[int]) -> Ints:
        columns = self.terms.columns(terms)
        if self._has_full_rank() and set(terms) <= set(self.model.terms):
            return columns
        return self._problem.independent(columns)

    def _has_full_rank(self) -> bool:
        return len(self._columns) == 1 + self._widths[self.model.terms].sum()

    def _shortlist(self, here: Surroundings) -> Iterator[Move]:
        size, fit = len(self.model.terms), here.fit
        weights = flatten(fit.weights[:, self._pool])
        estimates = Estimates(here, self._places(self._columns))
        member = np.zeros(len(self.terms.names), bool)
        member[self.model.terms] = True
        # Wald's statistic says nothing where weights run off, or where features overlap.
        trusted = not fit.separated and self._has_full_rank()
        price_up = self._subset_price(size + 1) - self._subset_price(size)
        price_down = self._subset_price(size) - self._subset_price(size - 1)
        moves: list[tuple[float, int]] = []
        for terms, places in self._groups:
            held = member[terms]
            if size + 1 in self.sizes and not held.all() and not fit.complete:
                gains, added = estimates.gains(places[~held])
                prices = self.criterion.penalty * added + price_up
                hopeful = (added > 0) & (gains * _DOUBT > prices)
                moves += zip((prices - gains)[hopeful], terms[~held][hopeful], strict=True)
            if size - 1 in self.sizes and held.any():
                losses, saved = estimates.losses(weights, places[held])
                prices = self.criterion.penalty * saved + price_down
                hopeful = (losses < prices * _DOUBT) | (not trusted)
                moves += zip((losses - prices)[hopeful], terms[held][hopeful], strict=True)
        moves = sorted(moves)[: _MOST_TRIES + size * (not trusted)]
        # Long shots wait for fresh information, which the last round has.
        yield from ({int(term)} for rise, term in moves if rise < 0 or self._is_fresh)
        if self._is_fresh and not fit.separated and size > self.terms.kept:
            yield from self._regrow(here, weights)

    def _regrow(self, here: Surroundings, weights: Floats) -> Iterator[Move]:
        """The move to where a forward search ends, on the likelihood's quadratic approximation.

        Among correlated features a model can need each of its own, though fewer others would do.
        """
        at_zero = here._replace(gradient=here.gradient + here.information @ weights)
        chosen = list(range(self.terms.kept))
        columns = self._independent(chosen)
        while len(chosen) < len(self.model.terms):
            estimates = Estimates(at_zero, self._places(columns))
            price = self._subset_price(len(chosen) + 1) - self._subset_price(len(chosen))
            options = []
            for terms, places in self._groups:
                gains, added = estimates.gains(places)
                rises = np.where(added, self.criterion.penalty * added - gains, np.inf)
                best = rises.argmin()
                options.append((rises[best] + price, terms[best], added[best] == places.shape[1]))
            rise, term, whole = min(options)
            if rise >= 0:
                break
            chosen.append(int(term))
            columns = np.append(columns, self.terms.blocks[term])
            if not whole:
                columns = self._problem.independent(columns)
        move = set(chosen).symmetric_difference(self.model.terms)
        if len(move) > 1 and len(chosen) in self.sizes:
            yield move
