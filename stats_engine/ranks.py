"""Mid-ranks that can treat round-off as a tie, which SciPy's `rankdata` can't."""

from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats, Ints, Mask

#: Relative differences up to this are round-off. R and spreadsheets write 15 digits.
ROUND_OFF = 1e-14


class Ranking(NamedTuple):
    ranks: Floats
    #: The values, with each run of ties set to its smallest member.
    snapped: Floats
    #: Per row, the sum of t^3 - t over its runs of t ties.
    tie_term: Floats


def rank_rows(values: Floats, *, relative: float = 0.0) -> Ranking:
    """Rank each row of a 2-D array from 1 up. Neighbours within the tolerance share a mid-rank."""
    rows, width = values.shape
    order = values.argsort(axis=1)
    order += np.arange(0, values.size, width)[:, None]
    ordered = values.take(order)
    ranks, tie_term = np.empty(values.size), np.zeros(rows)
    ranks[order] = np.arange(1.0, width + 1)
    ties = ordered[:, 1:] - ordered[:, :-1] <= (
        relative * np.abs(ordered[:, 1:]) if relative else 0
    )
    if not ties.any():
        return Ranking(ranks.reshape(rows, width), values, tie_term)
    tied = np.flatnonzero(ties.any(axis=1))
    starts, lengths, mid_ranks = runs_of_ties(ties[tied])
    places, snapped = order[tied].ravel(), values.flatten()
    ranks[places] = mid_ranks.repeat(lengths)
    snapped[places] = ordered[tied].take(starts).repeat(lengths)
    tie_term[tied] = np.bincount(starts // width, lengths * (lengths * lengths - 1.0))
    return Ranking(ranks.reshape(rows, width), snapped.reshape(rows, width), tie_term)


def runs_of_ties(ties: Mask) -> tuple[Ints, Ints, Floats]:
    """Each run's flat start, length and mid-rank, given which sorted values tie with the next."""
    opens_run = np.ones((len(ties), ties.shape[1] + 1), dtype=bool)
    np.logical_not(ties, out=opens_run[:, 1:])
    edges = np.flatnonzero(np.append(opens_run, True))
    starts, lengths = edges[:-1], edges[1:] - edges[:-1]
    width = opens_run.shape[1]
    return starts, lengths, starts - starts // width * width + (lengths + 1) / 2
