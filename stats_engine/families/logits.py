"""Logistic regression on a basis too ill-conditioned to be used as it stands."""

from dataclasses import replace

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.blocks import ONE_THREAD
from stats_engine.regression.fit import Fit
from stats_engine.regression.least_squares import NestedFit
from stats_engine.regression.logistic import fit_logistic
from stats_engine.regression.logistic_ladder import logistic_ladder
from stats_engine.results.base import Note

SEPARATION = Note(
    code="separation",
    message="The selected model separates the classes in some rows, so no finite estimate exists."
    " Its weights classify, but its probabilities there are too sure.",
)


def fit_logits(table: Floats, nested: NestedFit, y: Floats, classes: int, counts: Ints) -> Fit:
    """The fit on `nested.columns` of `table` (rows, columns), whose first column is all ones."""
    design, change = _orthogonal(table, nested, np.arange(len(y)))
    fit = fit_logistic(design, y.astype(np.intp), classes, counts=counts.astype(float))
    covariance = None
    if fit.covariance is not None and not fit.separated:
        blocks = np.kron(np.eye(classes - 1), change)
        covariance = blocks @ fit.covariance @ blocks.T
    return replace(fit, weights=fit.weights @ change.T, covariance=covariance)


def logit_path(
    table: Floats, nested: NestedFit, sizes: Ints, y: Floats, classes: int, rows: Ints
) -> list[Floats]:
    """For each size, the weights of the fit on so many of `nested.columns`. `rows` may repeat."""
    design, change = _orthogonal(table, nested, rows)
    normalise = np.eye(len(design)) / np.sqrt(len(rows))
    fits = logistic_ladder(design, normalise, sizes, y[rows].astype(np.intp), classes, ONE_THREAD)
    return [fit.weights @ change.T for fit in fits]


def _orthogonal(table: Floats, nested: NestedFit, rows: Ints) -> tuple[Floats, Floats]:
    """Orthogonal columns, the first still all ones, and the matrix that made them."""
    change = nested.inverse / nested.inverse[0, 0]
    return change.T @ table[np.ix_(rows, nested.columns)].T, change
