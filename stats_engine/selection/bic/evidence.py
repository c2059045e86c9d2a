"""Whether there is evidence for any candidate feature, after allowing for the search among them.

BIC charges for a parameter, not for the number of features that were tried, so among 45 useless
features it finds one about half the time. A held-out part catches most of those, but with few
rows it also rejects many true findings. This test of "no candidate helps" uses every row.
"""

import math
from operator import attrgetter

import numpy as np
from scipy import special

from stats_engine.arrays import Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.regression.problem import WHOLE_GRAM_COLUMNS
from stats_engine.regression.rank import whitening
from stats_engine.results.bic import Validation
from stats_engine.selection.bic.criterion import log_subsets
from stats_engine.selection.bic.procedure import Selection
from stats_engine.selection.bic.validation import HeldOut

#: Bonferroni's shares of the level: a few strong features, or many weak ones.
_FEW, _MANY = 0.6, 0.4
#: The share that a cross-validation takes from both.
_CROSS_VALIDATED = 0.15
#: Below this there is no call to look for a smaller bound.
_SETTLED = 1e-6
_MOST_SUBSETS = 5
#: Generous, because a missed dependence makes the evidence look stronger than it is.
_DEPENDENT = 0.1


def evidence_p(
    selection: Selection, held_out: HeldOut | None, m3: Validation | None, *, independent: bool
) -> float:
    """An upper bound on the p-value, from the training rows and the held-out ones."""
    if len(selection.m3.terms) == selection.terms.kept:
        return _all_features_p(selection) if independent else 1.0
    if held_out is None:
        return _training_p(selection)
    # With kept features, M3's validation may show only that those predict.
    if selection.terms.kept:
        checked = held_out.p_of_gain_on_baseline()
    else:
        checked = m3.p if m3 else held_out.association_p(attrgetter("m3"))
    if not independent:  # the tests on the training rows would be too eager
        return checked
    fitted = _training_p(selection)
    if not held_out.single:
        return min(fitted / (1 - _CROSS_VALIDATED), checked / _CROSS_VALIDATED, 1.0)
    product = max(fitted * checked, 1e-300)  # Fisher's rule: the two parts share no row
    return product * (1 - math.log(product))


def look_independent(dataset: Dataset, selection: Selection, rows: Ints) -> bool:
    """False if the training rows' residuals cluster by group, or follow one another in time."""
    problem, doubts = selection.terms.problem, [1.0]
    if dataset.groups is not None:
        # The baseline's, since a few features that are constant in each group would absorb them.
        residuals = problem.residuals(selection.criterion.baseline)
        groups = np.unique(dataset.groups[rows], return_inverse=True)[1]
        sizes = np.bincount(groups)
        for values in residuals:
            between = np.square(np.bincount(groups, values)) @ (1 / sizes)
            statistic = len(rows) * between / max(values @ values, 1e-300)
            doubts.append(special.chdtrc(len(sizes) - 1, statistic) if len(sizes) > 1 else 0)
    if dataset.periods is not None:
        residuals = problem.residuals(selection.m3.fit)
        lagged = np.vdot(residuals[:, 1:], residuals[:, :-1])
        correlation = lagged / max(np.vdot(residuals, residuals), 1e-300)
        doubts.append(special.ndtr(-correlation * math.sqrt(len(rows))))
    return bool(min(doubts) > _DEPENDENT)


def _training_p(selection: Selection) -> float:
    few = min(_subset_p(selection) / _FEW, 1.0)
    return few if few <= _SETTLED else min(few, _all_features_p(selection) / _MANY)


def _subset_p(selection: Selection) -> float:
    """The likelihood-ratio test of M3, or of its best few terms, times the subsets of that size.

    Size k takes a share of the level in proportion to 1 / (k (k + 1)).
    """
    terms, baseline = selection.terms, selection.criterion.baseline
    problem, candidates = terms.problem, len(terms.names) - terms.kept

    def adjusted(p: float, size: int) -> float:
        ways = 0.0 if terms.ordered else log_subsets(candidates, size)
        shares = size * (size + 1) * candidates / (candidates + 1)
        return math.exp(min(math.log(max(p, 1e-300) * shares) + ways, 0))

    chosen, left = list(range(terms.kept)), selection.m3.terms[terms.kept :]
    best = adjusted(problem.p_value(baseline, selection.m3.fit), len(left))
    while best > _SETTLED and len(left) > 1 and not terms.ordered:
        # Noise that came in beside a true feature multiplies the subsets more than it adds.
        fits = {term: problem.fit(terms.columns([*chosen, term])) for term in left}
        p, term = min((problem.p_value(baseline, fit), term) for term, fit in fits.items())
        chosen.append(term)
        left = [other for other in left if other != term]
        best = min(best, adjusted(p, len(chosen) - terms.kept))
        if len(chosen) - terms.kept == _MOST_SUBSETS:
            break
    return best


def _all_features_p(selection: Selection) -> float:
    """Pillai's test of the linear regression of the target, or its indicators, on all columns.

    For numbers it is the F test. Unlike a likelihood ratio it keeps its level with few events.
    """
    terms, problem = selection.terms, selection.terms.problem
    if terms.ordered or len(problem.design) > min(WHOLE_GRAM_COLUMNS, problem.rows - 2):
        return 1.0
    columns = terms.columns(range(len(terms.names)))
    _, transform = whitening(problem.gram(columns))
    base = selection.criterion.baseline.rank
    targets = problem.targets()
    targets = targets - targets.mean(axis=1, keepdims=True)
    effects = (targets @ problem.design.T)[:, columns] @ transform.T
    total = targets @ targets.T - effects[:, :base] @ effects[:, :base].T
    outcomes, added = int(np.linalg.matrix_rank(total)), len(transform) - base
    if not (smaller := min(outcomes, added)) or problem.rows - base <= max(outcomes, added):
        return 1.0
    trace = np.trace(np.linalg.pinv(total) @ effects[:, base:] @ effects[:, base:].T)
    first, whole = outcomes * added, smaller * (problem.rows - base)
    share = min(max(1 - trace / smaller, 0), 1)
    return float(special.betainc((whole - first) / 2, first / 2, share))
