"""Nested logistic regressions, many at a time.

Newton's method spends its time on one Hessian for each rung and iteration. Here neighbouring rungs
climb together, so that a pass over the rows is two matrix products for all of them. They share one
Hessian, whose Cholesky factor holds that of every smaller rung, and L-BFGS learns what differs.
"""

import math
from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from stats_engine.arrays import Floats, Ints, Mask
from stats_engine.regression.blocks import combine
from stats_engine.regression.fit import Fit
from stats_engine.regression.likelihood import SEPARATED_LOGLIK, Likelihood, unflatten
from stats_engine.regression.logistic import Summit, newton
from stats_engine.regression.rank import inverse_factor
from stats_engine.runtime import Runtime

#: A rung has arrived when its next step promises less. That step is still taken, and its gain
#: added, which leaves the log-likelihood good to about 1e-6.
ARRIVED = 1e-6
_ROUNDS = 3
_STEPS_PER_ROUND = 12
_BATCH = 16


def logistic_ladder(
    design: Floats, transform: Floats, ranks: Ints, y: Ints, classes: int, runtime: Runtime
) -> list[Fit]:
    """One fit for each of `ranks`, on so many leading rows of the orthonormal `transform @ design`.

    The weights apply to the whole of `design`.
    """
    transform = transform[: ranks[-1]] * math.sqrt(len(y))
    likelihood = Likelihood(combine(transform, design, runtime), y, classes, runtime=runtime)
    distinct, positions = np.unique(ranks, return_inverse=True)
    sizes = distinct * likelihood.outcomes
    summits = _climb_all(likelihood, sizes, runtime.progress)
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


def _climb_all(
    likelihood: Likelihood, sizes: Ints, progress: Callable[[float], None]
) -> list[Summit]:
    summits: list[Summit] = []
    below = likelihood.null_log_odds()
    for batch in np.array_split(sizes, math.ceil(len(sizes) / _BATCH)):
        weights = np.zeros((len(batch), batch[-1]))
        weights[:, : len(below)] = below
        logliks, arrived = _climb_together(likelihood, weights, batch)
        for row, loglik, has_arrived, size in zip(weights, logliks, arrived, batch, strict=True):
            summit = Summit(row[:size], float(loglik))
            if not has_arrived:
                starts = np.stack([row[:size], np.pad(below, (0, size - len(below)))])
                summit = newton(likelihood, starts)
            summits.append(summit)
            if summit.complete:
                return summits + [summit] * (len(sizes) - len(summits))
            below = summit.weights
        progress(len(summits) / len(sizes))
    return summits


def _climb_together(likelihood: Likelihood, weights: Floats, sizes: Ints) -> tuple[Floats, Mask]:
    """Improve `weights`, whose rows start out equal, in place; and say which rows have arrived."""
    value, gradient = likelihood.evaluate(weights[:1])
    logliks, gradients = value.repeat(len(sizes)), gradient.repeat(len(sizes), axis=0)
    arrived = np.zeros(len(sizes), bool)
    active = np.arange(len(sizes))
    for _ in range(_ROUNDS):
        width = sizes[active[-1]]
        information = likelihood.information(weights[active[len(active) // 2], :width])
        factor = inverse_factor(information, likelihood.jitter)
        free = np.arange(width) < sizes[active, None]
        slopes = gradients[active, :width] @ factor.T * free
        history: list[tuple[Floats, Floats, Floats]] = []
        reach = np.ones((len(active), 1))
        for _ in range(_STEPS_PER_ROUND):
            directions = _quasi_newton(slopes, history)
            promises = np.vecdot(directions, slopes)
            directions *= reach
            trials = weights[active, :width] + directions @ factor
            done = promises < ARRIVED
            # The rungs above a completely separated one are separated too, and need no climb.
            going = ~done & ~np.logical_or.accumulate(logliks[active] > SEPARATED_LOGLIK)
            if not going.all():
                weights[active[done], :width] = trials[done]
                logliks[active[done]] += promises[done] / 2
                arrived[active[done]] = logliks[active[done]] < SEPARATED_LOGLIK
                if not going.any():
                    return logliks, arrived
                active, free, slopes, reach, directions, trials = (
                    array[going] for array in (active, free, slopes, reach, directions, trials)
                )
                history = [(move[going], turn[going], dual[going]) for move, turn, dual in history]
            values, found = likelihood.evaluate(trials)
            new_slopes = found @ factor.T * free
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
    if top >= 0 and is_separated(top):
        for index in range(bisect_left(range(top), True, key=is_separated), top):
            is_separated(index)
            summits[index] = summits[index]._replace(separated=True)
