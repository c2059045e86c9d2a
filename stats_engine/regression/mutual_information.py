"""Mutual information, in nats, from each row's three nearest neighbours.

Without ties these are the estimators of Ross (2014) and of Kraskov, Stoegbauer and Grassberger
(2004), as in scikit-learn. That library breaks ties with random noise, so its ranking of counts or
zero-inflated features changes with the seed and with the order of the rows. Here neither matters:
for classes, all rows strictly inside each radius are counted, tied ones included; for numbers,
ties are spread by fixed noise on sorted rows. Estimates are not clipped at zero.
"""

import functools

import numpy as np
lazy from scipy.spatial import KDTree

from stats_engine.arrays import Floats, Ints

NEIGHBOURS = 3
#: Shrinks a radius to leave out the rows on its edge, even where round-off has moved them.
_INSIDE = 1 - 1e-8


def numbers_with_classes(columns: Floats, labels: Ints) -> Floats:
    """The information between each of `columns`, shape (columns, rows), and the labels."""
    members = [np.flatnonzero(labels == label) for label in np.flatnonzero(np.bincount(labels) > 1)]
    if len(members) < 2:
        return np.zeros(len(columns))
    groups = [columns.take(rows, axis=1) for rows in members]
    for group in groups:
        group.sort()
    values = np.concatenate(groups, axis=1)
    rows = values.shape[1]
    digamma = _digamma_table(rows)
    totals = np.full(len(columns), rows * digamma[rows])
    radii = []
    for group in groups:
        radius, alike = _own_class_neighbours(group)
        radii.append(radius)
        totals += digamma.take(alike).sum(axis=1) - group.shape[1] * digamma[group.shape[1]]
    pooled = np.sort(values)
    for index, radius in enumerate(np.concatenate(radii, axis=1)):
        totals[index] -= digamma.take(_count_within(pooled[index], values[index], radius)).sum()
    return np.asarray(totals / rows)


def numbers_with_numbers(x: Floats, y: Floats) -> float:
    """The information between two standardised columns."""
    ordered, rows = np.sort(x + 1j * y), len(x)  # so that the order of the rows has no say
    if rows <= NEIGHBOURS or x.min() == x.max():
        return 0.0
    random = np.random.default_rng(0)
    points = np.column_stack([_off_grid(ordered.real, random), _off_grid(ordered.imag, random)])
    tree = KDTree(points, balanced_tree=False, compact_nodes=False)
    radius = tree.query(points, [NEIGHBOURS + 1], p=np.inf)[0][:, 0]
    digamma = _digamma_table(rows)
    information = digamma[rows] + digamma[NEIGHBOURS]
    for values in points.T:
        information -= digamma[_count_within(np.sort(values), values, radius * _INSIDE)].mean()
    return float(information)


def classes_with_classes(first: Ints, second: Ints) -> float:
    """The plug-in estimate less Miller and Madow's bias, which would favour many levels."""
    joint = first * (second.max() + 1) + second
    plug_in = entropy(first) + entropy(second) - entropy(joint)
    freedom = np.prod([np.count_nonzero(np.bincount(labels)) - 1 for labels in (first, second)])
    return float(plug_in - freedom / (2 * len(first)))


def entropy(labels: Ints) -> float:
    counts = np.bincount(labels)
    shares = np.sort(counts[counts > 0]) / len(labels)
    return float(-shares @ np.log(shares))


def _off_grid(values: Floats, random: np.random.Generator) -> Floats:
    """Spread tied or evenly spaced values over the cells that they stand for.

    Two unrelated columns on grids would otherwise seem to share up to 0.3 nats.
    """
    distinct = np.unique(values)
    gaps = np.diff(distinct)
    if len(distinct) == len(values) and np.count_nonzero(gaps * _INSIDE <= gaps.min()) == 1:
        return values
    widths = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    offsets = random.uniform(-0.5, 0.5, len(values))
    return np.asarray(values + widths[distinct.searchsorted(values)] * offsets)


def _own_class_neighbours(ordered: Floats) -> tuple[Floats, Ints]:
    """Each value's radius in its sorted row, and how many values lie inside, itself included."""
    count = ordered.shape[1]
    neighbours = min(NEIGHBOURS, count - 1)
    # A value and its nearest neighbours are a run of the row. Try each place in that run.
    radius = np.full(ordered.shape, np.inf)
    starts, ends = ordered[:, : count - neighbours], ordered[:, neighbours:]
    for place in range(neighbours + 1):
        span = slice(place, count - neighbours + place)
        reach = ends - ordered[:, span] if place < neighbours else ends - starts
        if 0 < place < neighbours:
            np.maximum(reach, ordered[:, span] - starts, out=reach)
        np.minimum(radius[:, span], reach, out=radius[:, span])
    radius *= _INSIDE
    inside = np.ones(ordered.shape, np.int8)
    for offset in range(1, neighbours):
        gaps = ordered[:, offset:] - ordered[:, :-offset]
        inside[:, offset:] += gaps <= radius[:, offset:]
        inside[:, :-offset] += gaps <= radius[:, :-offset]
    alike = inside.astype(np.intp)
    for index in np.flatnonzero(radius.min(axis=1) == 0):
        row, tied = ordered[index], np.flatnonzero(radius[index] == 0)
        alike[index, tied] = row.searchsorted(row[tied], "right") - row.searchsorted(row[tied])
    return radius, alike


def _count_within(ordered: Floats, centres: Floats, radii: Floats) -> Ints:
    """How many of the sorted values lie within each radius of its centre, which is one of them."""
    opens_run = ordered[1:] != ordered[:-1]
    starts = None
    if not opens_run.all():
        starts = np.flatnonzero(np.concatenate([[True], opens_run, [True]]))
        ordered = ordered[starts[:-1]]
    # `interp` resumes each search from the last, which for rising keys beats `searchsorted`.
    places = np.arange(float(len(ordered)))
    first = np.ceil(np.interp(centres - radii, ordered, places)).astype(np.intp)
    after = np.interp(centres + radii, ordered, places).astype(np.intp) + 1
    return np.asarray(after - first if starts is None else starts[after] - starts[first])


@functools.lru_cache(maxsize=1)  # Every feature asks for the same one.
def _digamma_table(last: int) -> Floats:
    """Digamma at 0 (unused) to `last`, plus Euler's constant, which cancels in every estimate."""
    return np.concatenate([[0, 0], (1 / np.arange(1, last)).cumsum()])
