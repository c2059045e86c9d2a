"""Mid-ranks that can treat round-off as a tie, which SciPy's `rankdata` can't."""

from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats

#: Relative differences up to this are round-off. R and spreadsheets write 15 digits.
ROUND_OFF = 1e-14


class Ranking(NamedTuple):
    ranks: Floats
    #: The values, with each run of ties set to its smallest member.
    snapped: Floats
    #: Per row, the sum of t^3 - t over its runs of t ties.
    tie_term: Floats


def rank_rows(values: Floats, *, relative: float = 0.0, absolute: Floats | float = 0.0) -> Ranking:
    """Rank each row of a 2-D array from 1 up. Neighbours within the tolerance share a mid-rank."""
    rows, width = values.shape
    order = (values.argsort(axis=1) + np.arange(0, values.size, width)[:, None]).ravel()
    ordered = values.ravel()[order].reshape(rows, width)
    opens_run = np.ones(values.shape, dtype=bool)
    steps = ordered[:, 1:] - ordered[:, :-1]
    opens_run[:, 1:] = steps > relative * np.abs(ordered[:, 1:]) + absolute
    ranks = np.empty(values.size)
    if opens_run.all():
        ranks[order.reshape(rows, width)] = np.arange(1.0, width + 1)
        return Ranking(ranks.reshape(rows, width), values, np.zeros(rows))
    starts = np.flatnonzero(opens_run)
    lengths = np.diff(starts, append=values.size)
    ranks[order] = np.repeat(starts % width + (lengths + 1) / 2, lengths)
    snapped = np.empty(values.size)
    snapped[order] = np.repeat(ordered.ravel()[starts], lengths)
    tie_term = np.bincount(starts // width, lengths**3.0 - lengths, rows).astype(float)
    return Ranking(ranks.reshape(rows, width), snapped.reshape(rows, width), tie_term)
