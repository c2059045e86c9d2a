"""Friedman's test and Nemenyi's comparisons of mean ranks."""

import math
from functools import lru_cache

import numpy as np
from scipy import special

from stats_engine.arrays import Floats
from stats_engine.results.repeated_measures import Friedman


def friedman(mean_ranks: Floats, rows: int, tie_term: float) -> Friedman:
    """The tie-corrected test. `tie_term` is the sum of t^3 - t over all runs of t ties."""
    k = len(mean_ranks)
    rank_variation = rows * (k**3 - k) - tie_term
    if rank_variation <= 0:
        return Friedman(chi2=0, p=1)
    deviations = mean_ranks - (k + 1) / 2
    chi2 = 12 * rows**2 * (k - 1) * float(deviations @ deviations) / rank_variation
    return Friedman(chi2=chi2, p=special.chdtrc(k - 1, chi2))


def nemenyi_p(rank_gaps: Floats, models: int, rows: int) -> Floats:
    """The p-value of each difference between two mean ranks."""
    return _range_tail(np.abs(rank_gaps) / _rank_error(models, rows), models)


def critical_difference(models: int, rows: int, alpha: float) -> float:
    return _range_quantile(models, alpha) * _rank_error(models, rows)


def _rank_error(models: int, rows: int) -> float:
    return math.sqrt(models * (models + 1) / (12 * rows))


@lru_cache(maxsize=32)
def _largest_normal(k: int) -> tuple[Floats, Floats, Floats]:
    """Nodes z, Phi(z) and quadrature weights for the largest of k standard normal values."""
    z = np.arange(-8, 10, 0.2 if k <= 30 else 0.1)
    below = special.ndtr(z)
    weights = np.exp(-(z**2) / 2) * below ** (k - 1)
    weights /= weights.sum()
    used = weights > 1e-16
    return z[used], below[used], weights[used]


def _range_tail(q: Floats, k: int) -> Floats:
    """P(the range of k standard normal values > q), to about 1e-12.

    Given the largest value z, the range is at most q if the other k - 1 lie above z - q. The
    trapezoid rule converges geometrically on this integral, where SciPy's `studentized_range`
    runs an adaptive quadrature for each q.
    """
    z, below, weights = _largest_normal(k)
    inside = 1 - special.ndtr(z - q[:, None]) / below
    return np.asarray(np.where(q == 0, 1, np.minimum((1 - inside ** (k - 1)) @ weights, 1)))


@lru_cache(maxsize=32)
def _range_quantile(k: int, alpha: float) -> float:
    low, high = 0.0, 16.0
    for _ in range(42):
        middle = (low + high) / 2
        above = _range_tail(np.array([middle]), k)[0] > alpha
        low, high = (middle, high) if above else (low, middle)
    return low
