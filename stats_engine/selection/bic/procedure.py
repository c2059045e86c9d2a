"""The selection on one set of training rows: the ladder, M1 and M3."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import InputError
from stats_engine.options.fit import FitOptions
from stats_engine.regression.fit import Fit
from stats_engine.regression.terms import MOST_PARAMETERS, Terms
from stats_engine.results.bic import Exclusion
from stats_engine.selection.bic.criterion import Criterion, evidence_weights, parameter_price
from stats_engine.selection.bic.plan import class_counts
from stats_engine.selection.bic.stepwise import Model, Search

#: Rungs up to this size are cheap, and are reported even if they can't win.
_CHEAP_PARAMETERS = 600


@dataclass(frozen=True)
class Selection:
    terms: Terms
    criterion: Criterion
    #: The number of terms in each rung; the lists below run alongside.
    sizes: range
    fits: list[Fit]
    exclusions: list[Exclusion]
    weights: Floats
    #: M1's place among the rungs.
    first: int
    m3: Model
    #: None for degrees, which can't be dropped one by one: M3 is then M1.
    search: Search | None


def select(
    dataset: Dataset, options: FitOptions, terms: Terms, rows: Ints, wanted: range
) -> Selection:
    """`wanted` holds the numbers of terms that the rungs should have."""
    climbed = terms.ladder(wanted[-1], _parameters_worth_fitting(dataset, options, rows))
    rarest = int(class_counts(dataset, rows).min()) if dataset.classes else 0
    criterion = Criterion(options.criterion, len(rows), rarest, climbed[0])
    fits = climbed[wanted[0] - terms.kept :]
    sizes = wanted[: len(fits)]
    exclusions: list[Exclusion] = [
        "redundant"
        if place and fit.rank == fits[place - 1].rank
        else criterion.objection(fit, size - terms.kept)
        for place, (size, fit) in enumerate(zip(sizes, fits, strict=True))
    ]
    if terms.ordered and "redundant" in exclusions:  # what higher degrees add is round-off
        start = exclusions.index("redundant")
        exclusions[start:] = ["redundant"] * (len(fits) - start)
    if all(exclusions):
        raise InputError(
            f"{len(rows):,} training rows can't support a model of complexity {wanted[0]}. Lower"
            " 'min_complexity', or add rows."
        )
    criteria = np.array([criterion.of(fit) for fit in fits])
    criteria[[exclusion is not None for exclusion in exclusions]] = np.inf
    first = int(criteria.argmin())
    m3, search = Model(list(range(sizes[first])), fits[first]), None
    if not terms.ordered:
        search = Search(terms, criterion, m3, wanted)
        search.run()
        m3 = search.model
    weights = evidence_weights(criteria)
    return Selection(terms, criterion, sizes, fits, exclusions, weights, first, m3, search)


def _parameters_worth_fitting(dataset: Dataset, options: FitOptions, rows: Ints) -> float:
    """More parameters than this cost more than a perfect classifier could gain."""
    if not dataset.classes or options.min_complexity:
        return MOST_PARAMETERS
    shares = class_counts(dataset, rows) / len(rows)
    deviance = 2 * len(rows) * float(special.entr(shares).sum())
    return max(deviance / parameter_price(options.criterion, len(rows)), _CHEAP_PARAMETERS)
