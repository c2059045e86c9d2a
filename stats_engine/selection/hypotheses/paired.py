"""Paired tests of each model against the best one, and Holm's adjustment."""

from functools import lru_cache

import numpy as np
from scipy import special

from stats_engine.arrays import Floats
from stats_engine.ranks import rank_rows

_MOST_ROWS_FOR_EXACT_TEST = 50


def t_test_p(gaps: Floats, errors: Floats, df: int) -> Floats:
    """Two-sided p-values. With no spread, a zero gap is a tie and any other gap is certain."""
    t = np.divide(np.abs(gaps), errors, out=np.where(gaps == 0, 0, np.inf), where=errors > 0)
    return np.asarray(2 * special.stdtr(df, -t))


def signed_rank_p(differences: Floats, noise: Floats) -> Floats:
    """Wilcoxon's two-sided p-value for each row whose differences lean positive, and else 1.

    A model that ranks better than the best is not worse, however small its two-sided p is.
    Zeros are dropped. Sizes within `noise` of each other tie. Up to 50 non-zero differences the
    test is exact, given the ties; above that it uses the normal approximation.
    """
    differences = np.where(np.abs(differences) > noise[:, None], differences, 0)
    zeros = np.count_nonzero(differences == 0, axis=1)
    ranks = rank_rows(np.abs(differences), absolute=noise[:, None]).ranks - zeros[:, None]
    ranks[differences == 0] = 0
    statistic = np.vecdot(ranks, differences > 0)
    spread = np.sqrt(np.maximum(np.vecdot(ranks, ranks) / 4, 1e-300))
    upper_tail = special.ndtr((ranks.sum(axis=1) / 2 - statistic) / spread)
    counts = differences.shape[1] - zeros
    exact = np.flatnonzero(counts <= _MOST_ROWS_FOR_EXACT_TEST)
    doubled = np.sort(2 * ranks[exact], axis=1).astype(np.intp)
    for row, row_ranks in zip(exact.tolist(), doubled, strict=True):
        tail = _exact_upper_tail(row_ranks[zeros[row] :].tobytes())
        upper_tail[row] = tail[int(2 * statistic[row])]
    return np.asarray(np.minimum(2 * upper_tail, 1))


@lru_cache(maxsize=256)
def _exact_upper_tail(doubled_ranks: bytes) -> Floats:
    """P(sum of a random subset of the ranks >= s) for each s. Doubling makes mid-ranks whole."""
    ranks = np.frombuffer(doubled_ranks, np.intp).tolist()
    ways = np.zeros(sum(ranks) + 1)
    ways[0] = 1
    for rank in ranks:
        ways[rank:] = ways[rank:] + ways[:-rank]
    return np.asarray(ways[::-1].cumsum()[::-1] / 2 ** len(ranks))


def holm(p: Floats, best: int) -> Floats:
    """Adjust the comparisons with the best model. Its own entry is no comparison, and becomes 1."""
    ranked = p.copy()
    ranked[best] = np.inf
    order = ranked.argsort()[:-1]
    adjusted = np.ones(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
