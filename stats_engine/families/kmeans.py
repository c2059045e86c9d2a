"""k-means centres for every k of a ladder at once.

scikit-learn spends about a millisecond on each k before it computes anything, and a fit needs
750 of them.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.families.basis import squared_distances

_MOST_LINE_STEPS = 30
#: A line's centres have settled when none moves by more than this share of its length.
_SETTLED = 1e-3
#: In several dimensions each k starts from the centres of the k before, so few steps are needed.
_STEPS_PER_SIZE = 4
#: Centres of wide units need no more points than this to be well placed.
_MOST_POINTS = 4000


def line_centers(points: Floats, weights: Floats, sizes: Sequence[int]) -> list[Floats]:
    """Centres of shape (k, 1) for each k in `sizes`. `points` is sorted, distinct and weighted.

    On a line a cluster is a run of points, so Lloyd's step needs only prefix sums, and the
    centres of all sizes can take it together in one array.
    """
    ks = np.array(sizes)
    stops = ks.cumsum()
    starts = stops - ks
    # The best centres are spread like the cube root of the density, so the search starts there.
    spacing = np.cbrt(np.square(np.diff(points)) * (weights[1:] + weights[:-1]))
    spread = np.concatenate([[0], spacing.cumsum()])
    shares = (np.arange(stops[-1]) - starts.repeat(ks) + 0.5) / ks.repeat(ks)
    centers = np.interp(shares * spread[-1], spread, points)

    sums = np.zeros((2, len(points) + 1))
    weights.cumsum(out=sums[0, 1:])
    (weights * points).cumsum(out=sums[1, 1:])
    settled = np.zeros(len(ks), bool)
    ends, begins = np.empty(len(centers), np.intp), np.empty(len(centers), np.intp)
    for _ in range(_MOST_LINE_STEPS):
        begins[1:] = ends[:-1] = points.searchsorted((centers[1:] + centers[:-1]) / 2)
        begins[starts], ends[stops - 1] = 0, len(points)
        mass, moment = sums.take(ends, axis=1) - sums.take(begins, axis=1)
        # A size that has settled stays put, so its centres don't depend on the other sizes.
        moving = (mass > 0) & ~settled.repeat(ks)
        moved = np.divide(moment, mass, out=centers.copy(), where=moving)
        shifts = np.maximum.reduceat(np.abs(moved - centers), starts)
        centers, settled = moved, shifts <= _SETTLED * (points[-1] - points[0])
        if settled.all():
            break
    return [centers[start:stop, None] for start, stop in zip(starts, stops, strict=True)]


def space_centers(points: Floats, weights: Ints, sizes: Sequence[int], seed: int) -> list[Floats]:
    """Centres of shape (k, columns) for each k in `sizes`, from `points` (columns, rows).

    Each size adds centres to those of the size before, as k-means++ would, and takes Lloyd's
    steps. The list stops early if the distinct points run out.
    """
    random = np.random.default_rng(seed)
    if len(weights) > _MOST_POINTS:
        chosen = random.choice(len(weights), _MOST_POINTS, replace=False)
        points, weights = points[:, chosen], weights[chosen]
    weighted, columns = (points * weights).T, np.arange(len(weights))
    centers = weighted.sum(axis=0, keepdims=True) / weights.sum()
    nearest = squared_distances(centers, points)[0]
    spent = 1e-12 * (weights @ nearest)
    found = [centers] if sizes[0] == 1 else []
    for before, size in itertools.pairwise(sorted({1, *sizes})):
        for _ in range(size - before):
            chances = (weights * nearest).cumsum()
            if chances[-1] <= spent:
                return found
            added = points[:, chances.searchsorted(random.random() * chances[-1])][None]
            nearest = np.minimum(nearest, squared_distances(added, points)[0])
            centers = np.concatenate([centers, added])
        for _ in range(_STEPS_PER_SIZE):
            # |c|^2 / 2 - c.x orders the centres as the distance does.
            closeness = points.T @ centers.T - np.vecdot(centers, centers) / 2
            members = np.zeros((size, len(weights)))
            members[closeness.argmax(axis=1), columns] = 1
            mass = (members @ weights)[:, None]
            centers = np.divide(members @ weighted, mass, out=centers.copy(), where=mass > 0)
        nearest = squared_distances(centers, points).min(axis=0)
        found.append(centers)
    return found
