"""Paired tests of each model against the best one, and Holm's adjustment."""

from functools import lru_cache

import numpy as np
from scipy import special

from stats_engine.arrays import Floats
from stats_engine.ranks import runs_of_ties

_MOST_ROWS_FOR_EXACT_TEST = 50
#: Differences ranked at a time, so that they stay in the processor's cache.
_BLOCK_CELLS = 50_000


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
    step = max(1, _BLOCK_CELLS // differences.shape[1])
    blocks = (slice(start, start + step) for start in range(0, len(differences), step))
    tails = [_signed_rank_tails(differences[block], noise[block, None]) for block in blocks]
    return np.asarray(np.minimum(2 * np.concatenate(tails), 1))


def _signed_rank_tails(differences: Floats, noise: Floats) -> Floats:
    sizes = np.abs(differences)
    sizes[sizes <= noise] = 0
    zeros = np.count_nonzero(sizes == 0, axis=1)
    # The sign rides in each size's last bit, since a plain sort is far quicker than an argsort.
    bits = sizes.view(np.int64)
    bits &= -2
    bits |= differences > noise
    sizes.sort(axis=1)
    positive = bits & 1
    bits &= -2
    _, lengths, mid_ranks = runs_of_ties(sizes[:, 1:] - sizes[:, :-1] <= noise)
    ranks = np.maximum(mid_ranks.repeat(lengths).reshape(sizes.shape) - zeros[:, None], 0)
    statistic = np.vecdot(ranks, positive)
    spread = np.sqrt(np.maximum(np.vecdot(ranks, ranks) / 4, 1e-300))
    tails: Floats = special.ndtr((ranks.sum(axis=1) / 2 - statistic) / spread)
    for row in np.flatnonzero(sizes.shape[1] - zeros <= _MOST_ROWS_FOR_EXACT_TEST).tolist():
        doubled = (2 * ranks[row, zeros[row] :]).astype(np.intp)
        tails[row] = _exact_upper_tail(doubled.tobytes())[int(2 * statistic[row])]
    return tails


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
