"""Nested logistic regressions, many at a time.

Newton's method spends its time on one Hessian for each rung and iteration. Here neighbouring rungs
climb together, so that a pass over the rows is two matrix products for all of them. They share one
Hessian, whose Cholesky factor holds that of every smaller rung, and L-BFGS learns what differs.
"""

import math
from bisect import bisect_left

import numpy as np

from stats_engine.arrays import Floats, Ints, Mask
from stats_engine.regression.blocks import combine, in_single_precision
from stats_engine.regression.fit import Fit
from stats_engine.regression.likelihood import SEPARATED_LOGLIK, Likelihood, indicators, unflatten
from stats_engine.regression.logistic import Summit, is_flat, newton
from stats_engine.regression.rank import inverse_factor
from stats_engine.runtime import Runtime

#: A rung has arrived when its next step promises less. That step is still taken, which leaves the
#: log-likelihood good to a few millionths.
ARRIVED = 1e-5
_ROUNDS, _STEPS_PER_ROUND = 4, 12
#: The rungs that share a Hessian: more once it is costly, and fewer near a separation, where
#: neighbours differ widely.
_BATCH, _WIDE_BATCH, _BATCH_NEAR_SEPARATION = 16, 32, 12
#: Separation is near when minus the log-likelihood falls under this for each parameter.
_NEAR_SEPARATION = 0.8
#: From this many numbers in the design, time goes to arithmetic and no longer to calls.
_LARGE = 100_000


def logistic_ladder(
    design: Floats, transform: Floats, ranks: Ints, y: Ints, classes: int, runtime: Runtime
) -> list[Fit]:
    """One fit for each of `ranks`, on so many leading rows of the orthonormal `transform @ design`.

    The weights apply to the whole of `design`.
    """
    transform = transform[: ranks[-1]] * math.sqrt(len(y))
    likelihood = Likelihood(combine(transform, design, runtime), indicators(y, classes), runtime)
    distinct, positions = np.unique(ranks, return_inverse=True)
    sizes = distinct * likelihood.outcomes
    summits = _climb_all(likelihood, sizes)
    _mark_separation(likelihood, summits)
    flat = np.zeros((len(summits), sizes[-1]))
    for row, summit in zip(flat, summits, strict=True):
        row[: len(summit.weights)] = summit.weights
    stacked = unflatten(flat, likelihood.outcomes).reshape(-1, len(transform))
    weights = (stacked @ transform).reshape(len(summits), likelihood.outcomes, -1)
    return [
        Fit(weights[at], summits[at].loglik, rank, summits[at].separated, summits[at].converged)
        for at, rank in zip(positions.tolist(), ranks.tolist(), strict=True)
    ]


def _climb_all(exact: Likelihood, sizes: Ints) -> list[Summit]:
    """A large design is climbed in single precision, which suits all but the final heights."""
    large = exact.design.size > _LARGE
    guide = exact
    if large:
        single = in_single_precision(exact.design, exact.runtime)
        guide = Likelihood(single, exact.members, exact.runtime)
    summits: list[Summit] = []
    below, width = exact.null_log_odds(), _BATCH
    while left := len(sizes) - len(summits):
        batch = sizes[len(summits) :][: math.ceil(left / math.ceil(left / width))]
        weights = np.zeros((len(batch), batch[-1]))
        weights[:, : len(below)] = below
        logliks, arrived = _climb_together(guide, weights, batch, rough=guide is not exact)
        if guide is not exact:
            logliks = exact.evaluate(weights, gradients=False)[0]
        near = large and logliks[-1] > -_NEAR_SEPARATION * batch[-1]
        width = _WIDE_BATCH if batch[-1] > 2 * _WIDE_BATCH else _BATCH
        width = _BATCH_NEAR_SEPARATION if near else width
        if not (near or arrived.all()):
            guide = exact
        for row, loglik, has_arrived, size in zip(weights, logliks, arrived, batch, strict=True):
            summit = Summit(row[:size], float(loglik))
            if not has_arrived:
                starts = np.stack([row[:size], np.pad(below, (0, size - len(below)))])
                summit = newton(exact, starts)
            summits.append(summit)
            if summit.complete:
                return summits + [summit] * (len(sizes) - len(summits))
            below = summit.weights
        exact.runtime.progress(len(summits) / len(sizes))
    return summits


def _climb_together(
    likelihood: Likelihood, weights: Floats, sizes: Ints, *, rough: bool
) -> tuple[Floats, Mask]:
    """Improve `weights`, whose rows start out equal, in place.

    Returns the log-likelihoods and which rows have arrived. A `rough` likelihood gives up early.
    """
    value, gradient = likelihood.evaluate(weights[:1])
    logliks, gradients = value.repeat(len(sizes)), gradient.repeat(len(sizes), axis=0)
    arrived, active = np.zeros(len(sizes), bool), np.arange(len(sizes))
    for step in range(_ROUNDS * _STEPS_PER_ROUND):
        if step % _STEPS_PER_ROUND == 0:
            width = sizes[active[-1]]
            information = likelihood.information(weights[active[0], :width])
            factor = inverse_factor(information, likelihood.jitter)
            if rough and is_flat(likelihood, factor):
                break
            free = np.arange(width) < sizes[active, None]
            slopes = gradients[active, :width].astype(factor.dtype) @ factor.T * free
            history: list[tuple[Floats, Floats, Floats]] = []
            reach = np.ones((len(active), 1))
        directions = _quasi_newton(slopes, history)
        promises = np.vecdot(directions, slopes)
        directions *= reach
        trials = weights[active, :width] + directions @ factor
        done = promises < ARRIVED
        # The rungs above a completely separated one are separated too, and need no climb.
        going = ~done & ~np.logical_or.accumulate(logliks[active] > SEPARATED_LOGLIK)
        if not going.all():
            landed = active[done]
            weights[landed, :width] = trials[done]
            logliks[landed] += promises[done] / 2
            arrived[landed] = logliks[landed] < SEPARATED_LOGLIK
            if not going.any():
                break
            active, free, slopes, reach, directions, trials = (
                array[going] for array in (active, free, slopes, reach, directions, trials)
            )
            history = [(move[going], turn[going], dual[going]) for move, turn, dual in history]
        values, found = likelihood.evaluate(trials)
        new_slopes = found.astype(factor.dtype) @ factor.T * free
        turns = slopes - new_slopes
        bends = np.vecdot(directions, turns, keepdims=True)
        history.append((directions, turns, 1 / np.where(bends > 0, bends, np.inf)))
        rose = values > logliks[active] - likelihood.tolerance
        risen = active[rose]
        weights[risen, :width], gradients[risen, :width] = trials[rose], found[rose]
        logliks[risen], slopes[rose] = values[rose], new_slopes[rose]
        reach = np.where(rose[:, None], 1, reach / 2)
    return logliks, arrived


def _quasi_newton(slopes: Floats, history: list[tuple[Floats, Floats, Floats]]) -> Floats:
    """The two-loop recursion of L-BFGS (Nocedal 1980), for every row at once."""
    directions, shares = slopes.copy(), []
    for move, turn, dual in reversed(history):
        shares.append(np.vecdot(move, directions, keepdims=True) * dual)
        directions -= shares[-1] * turn
    for move, turn, dual in history:
        directions += (shares.pop() - np.vecdot(turn, directions, keepdims=True) * dual) * move
    return directions


def _mark_separation(likelihood: Likelihood, summits: list[Summit]) -> None:
    """Find the first separated rung, and finish it and those above by Newton's method.

    Every rung above a separated one is separated, so most ladders need only their top checked.
    """

    def is_separated(index: int) -> bool:
        summit = summits[index]
        if summit.factor is None and not summit.complete:
            summits[index] = newton(likelihood, summit.weights[None])
        return summits[index].separated

    top = bisect_left(summits, True, key=lambda summit: summit.complete) - 1
    claimed = summits[top].loglik
    separated = top >= 0 and is_separated(top)
    if summits[top].loglik > claimed + 10 * ARRIVED:
        # A wild outlier can hide a long, gentle slope from L-BFGS, here and in the rungs below.
        for index in range(top):
            is_separated(index)
    if separated:
        for index in range(bisect_left(range(top), True, key=is_separated), top):
            is_separated(index)
            summits[index] = summits[index]._replace(separated=True)
