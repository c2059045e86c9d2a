"""One logistic regression by Newton's method, which also tells whether an estimate exists."""

import math
from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.blocks import ONE_THREAD, combine, gram_matrix, map_over_rows
from stats_engine.regression.fit import Fit
from stats_engine.regression.likelihood import (
    SEPARATED_LOGLIK,
    Likelihood,
    flatten,
    indicators,
    to_probabilities,
    unflatten,
)
from stats_engine.regression.rank import inverse_factor, whitening
from stats_engine.runtime import Runtime

_MOST_ITERATIONS = 100
_MOST_HALVINGS = 50


class Summit(NamedTuple):
    """Where a climb ended. The weights are flat, as in `Likelihood`."""

    weights: Floats
    loglik: float
    separated: bool = False
    converged: bool = True
    #: The inverse Cholesky factor of the information, if it was computed here.
    factor: Floats | None = None

    @property
    def complete(self) -> bool:
        """Whether every row is separated, so that no further column can improve the fit."""
        return self.loglik == 0


def fit_logistic(
    design: Floats,
    y: Ints,
    classes: int,
    *,
    counts: Floats | None = None,
    start: Floats | None = None,
    ridge: float = 0.0,
    runtime: Runtime = ONE_THREAD,
) -> Fit:
    """Maximise the log-likelihood, less `ridge` / 2 times the sum of the squared slopes.

    Parameters
    ----------
    design : shape (columns, rows)
        The first column is all ones. The others may be collinear.
    y : shape (rows,)
        Class indices below `classes`.
    counts : shape (rows,), optional
        How many times each row counts: whole numbers.
    start : shape (classes - 1, at most columns), optional
        Weights to start from, such as those of a model on the first few columns.

    Returns
    -------
    Fit
        Its weights are log-odds against the first class, and its `loglik` has no penalty.
    """
    if counts is not None:
        drawn = np.flatnonzero(counts)
        design, y, counts = design[:, drawn], y[drawn], counts[drawn]
    outcomes, slopes = classes - 1, np.arange(1, len(design))
    gram = gram_matrix(design, runtime)
    gram[slopes, slopes] += ridge
    transform = whitening(gram)[1] * math.sqrt(len(y))
    likelihood = Likelihood(
        combine(transform, design, runtime), indicators(y, classes), runtime, counts
    )

    starts = np.zeros((1 if start is None else 2, outcomes, len(design)))
    starts[0, :, 0] = likelihood.null_log_odds()
    if start is not None:
        starts[1, :, : start.shape[1]] = start
    penalty = None
    if ridge:
        penalty = np.kron(ridge * transform[:, 1:] @ transform[:, 1:].T, np.eye(outcomes))
    summit = newton(likelihood, flatten(starts @ gram @ transform.T / len(y)), penalty)

    covariance = None
    if summit.factor is not None:
        root = (unflatten(summit.factor, outcomes) @ transform).reshape(len(summit.factor), -1)
        covariance = root.T @ root
    weights = unflatten(summit.weights, outcomes) @ transform
    loglik = summit.loglik + ridge / 2 * float(np.square(weights[:, 1:]).sum())
    return Fit(weights, loglik, len(transform), summit.separated, summit.converged, covariance)


def newton(likelihood: Likelihood, starts: Floats, penalty: Floats | None = None) -> Summit:
    """Climb from the best row of `starts`. The design's columns are orthogonal, of variance 1."""

    def evaluate(points: Floats) -> tuple[Floats, Floats]:
        values, gradients = likelihood.evaluate(points)
        if penalty is None:
            return values, gradients
        pull = points @ penalty
        return values - np.vecdot(pull, points) / 2, gradients - pull

    values, gradients = evaluate(starts)
    best = values.argmax()
    weights, value, gradient = starts[best], float(values[best]), gradients[best]
    for _ in range(_MOST_ITERATIONS):
        if penalty is None and value > SEPARATED_LOGLIK:
            return Summit(weights, 0.0, separated=True)
        information = likelihood.information(weights)
        if penalty is not None:
            information += penalty
        factor = inverse_factor(information, likelihood.jitter)
        step = factor @ gradient @ factor
        if (promise := float(step @ gradient)) < likelihood.tolerance:
            if penalty is None and _escapes(likelihood, weights, step, factor):
                return Summit(weights, value, separated=True, factor=factor)
            return Summit(weights + step, value + promise / 2, factor=factor)
        for _ in range(_MOST_HALVINGS):
            values, gradients = evaluate((weights + step)[None])
            if values[0] > value - likelihood.tolerance:
                break
            step /= 2
        else:
            break
        weights, value, gradient = weights + step, float(values[0]), gradients[0]
    separated = penalty is None and _escapes(likelihood, weights, step, factor)
    return Summit(weights, value, separated, converged=False, factor=factor)


def _escapes(likelihood: Likelihood, weights: Floats, step: Floats, factor: Floats) -> bool:
    """Whether the likelihood, though it has stopped rising, has its maximum at infinity.

    An estimate exists if and only if some positive weights on the rows' wrong classes balance
    the design (Stiemke's lemma). The probabilities after a linearised Newton step balance it, and
    they are positive unless the step lowers some log-probability by 1 or more. So a short step
    proves existence, with no linear programme. It proves nothing along a direction so flat that
    the jitter set the step; only rows that are fitted with certainty vary there.
    """
    if is_flat(likelihood, factor):
        return True
    both = unflatten(np.stack([weights, step]), likelihood.outcomes)

    def escapes_in(span: slice) -> bool:
        shares, moves = both @ likelihood.design[: both.shape[-1], span]
        first = np.exp(-to_probabilities(shares))
        moves = np.vstack([np.zeros(len(first)), moves]) - np.vecdot(shares, moves, axis=0)
        # A wild outlier moves far with any step, but has no part in the balance.
        return bool(((moves < -0.4) & (np.vstack([first, shares]) > 1e-14)).any())

    return any(list(map_over_rows(escapes_in, likelihood.rows, likelihood.runtime)))


def is_flat(likelihood: Likelihood, factor: Floats) -> bool:
    """Whether the curvature along some direction is too slight for the likelihood's precision."""
    return bool(np.vecdot(factor, factor).max() * likelihood.jitter > 0.01)
