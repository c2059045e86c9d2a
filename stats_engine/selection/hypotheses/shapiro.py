"""The Shapiro-Wilk test by Royston's approximation (Applied Statistics 44, 1995, AS R94).

SciPy's version spends longer on its weights than the rest of a comparison takes.
"""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from stats_engine.arrays import Floats
from stats_engine.ranks import ROUND_OFF

_END_WEIGHTS = (
    (0.0, 0.221157, -0.147981, -2.071190, 4.434685, -2.706056),
    (0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


def _polynomial(x: float, coefficients: tuple[float, ...]) -> float:
    return sum([coefficient * x**power for power, coefficient in enumerate(coefficients)])


@lru_cache(maxsize=8)
def _weights(n: int) -> Floats:
    scores: Floats = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights: Floats = scores / math.sqrt(scores @ scores)
    if n == 3:
        return weights
    ends = 2 if n > 5 else 1
    outer = [weights[-1 - end] + _polynomial(n**-0.5, _END_WEIGHTS[end]) for end in range(ends)]
    inner = weights[ends:-ends]
    inner *= math.sqrt((1 - 2 * sum(weight**2 for weight in outer)) / (inner @ inner))
    for end, weight in enumerate(outer):
        weights[end], weights[-1 - end] = -weight, weight
    return weights


def shapiro_p(samples: Floats) -> Floats:
    """The p-value for each row of `samples`; NaN for a constant row or under three values."""
    n = samples.shape[1]
    if n < 3:
        return np.full(len(samples), np.nan)
    ordered = np.sort(samples, axis=1)
    spread = ordered[:, -1] - ordered[:, 0]
    spread[spread <= ROUND_OFF * np.abs(ordered[:, -1])] = np.nan
    ordered -= ordered.sum(axis=1, keepdims=True) / n
    ordered /= spread[:, None]
    w = np.minimum((ordered @ _weights(n)) ** 2 / np.vecdot(ordered, ordered), 1 - 1e-16)
    if n == 3:
        return np.asarray(np.maximum(6 / math.pi * (np.arcsin(np.sqrt(w)) - math.pi / 3), 0))
    statistic = np.log1p(-w)
    if n <= 11:
        statistic = -np.log(np.maximum(0.459 * n - 2.273 - statistic, 1e-99))
        mean = _polynomial(n, (0.544, -0.39978, 0.025054, -6.714e-4))
        log_sd = _polynomial(n, (1.3822, -0.77857, 0.062767, -0.0020322))
    else:
        mean = _polynomial(math.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
        log_sd = _polynomial(math.log(n), (-0.4803, -0.082676, 0.0030302))
    return np.asarray(special.ndtr((mean - statistic) / math.exp(log_sd)))
