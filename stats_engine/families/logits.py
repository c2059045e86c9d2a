"""Logistic regression on a basis too ill-conditioned to be used as it stands."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.families.least_squares import NestedFit
from stats_engine.regression.fit import Fit
from stats_engine.regression.logistic import fit_logistic
from stats_engine.results.base import Note

SEPARATION = Note(
    code="separation",
    message="The selected model separates the classes in some rows, so no finite estimate exists."
    " Its weights classify, but its probabilities there are too sure.",
)


def nested_logits(
    table: Floats, nested: NestedFit, sizes: Iterable[int], y: Floats, classes: int, counts: Ints
) -> Iterator[Fit]:
    """For each size, the fit on that many of `nested.columns`, with weights on those columns.

    `table` has shape (rows, columns) and starts with ones; `nested` is its least-squares fit.
    """
    rows = np.flatnonzero(counts)
    change = nested.inverse / nested.inverse[0, 0]  # orthogonal columns, the first still all ones
    design = change.T @ table[np.ix_(rows, nested.columns)].T
    labels, weights = y[rows].astype(np.intp), counts[rows].astype(float)
    start = None
    for size in sizes:
        fit = fit_logistic(design[:size], labels, classes, counts=weights, start=start)
        start, back = fit.weights, change[:size, :size]
        yield replace(fit, weights=fit.weights @ back.T, covariance=_carry(fit, back))


def _carry(fit: Fit, back: Floats) -> Floats | None:
    if fit.covariance is None or fit.separated:
        return None
    blocks = np.kron(np.eye(len(fit.weights)), back)
    return np.asarray(blocks @ fit.covariance @ blocks.T)
