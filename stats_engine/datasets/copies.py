"""Repeated rows. A copy on each side of a split would reward the model that memorises."""

from dataclasses import replace

import numpy as np

from stats_engine.datasets.dataset import Dataset
from stats_engine.results.base import Note

_FEWEST_COPIES, _FEWEST_DISTINCT = 0.02, 20
#: Coarse features also repeat by chance, but then often with another target. Classes often agree
#: by chance too, so for them this is a share of the disagreements under a shuffled target.
_MOST_DISAGREEING = 0.05
#: Where one class is rare, fewer disagreements than this may well be absent by chance.
_FEWEST_EXPECTED = 5


def group_copies(dataset: Dataset) -> Dataset:
    """The data set with each row and its copies as a group, if the repeats look like copies."""
    rows, fingerprints = dataset.row_count, np.zeros(dataset.row_count, np.uint64)
    distinct = 0
    for seen, column in enumerate(dataset.features, 1):
        fingerprints = _mixed(fingerprints, column.values)
        # A few columns usually tell the rows apart.
        if seen.bit_count() == 1 or seen == len(dataset.features):
            distinct = _distinct(fingerprints)
            if rows - distinct < _FEWEST_COPIES * rows:
                return dataset
    whole = _mixed(fingerprints, dataset.y)
    disagreeing = _distinct(whole) - distinct
    if distinct < _FEWEST_DISTINCT or disagreeing > _MOST_DISAGREEING * (rows - distinct):
        return dataset
    if dataset.classes:
        shuffled = np.random.default_rng(0).permuted(dataset.y)
        by_chance = _distinct(_mixed(fingerprints, shuffled)) - distinct
        if by_chance < _FEWEST_EXPECTED or disagreeing > _MOST_DISAGREEING * by_chance:
            return dataset
    _, firsts, groups = np.unique(whole, return_index=True, return_inverse=True)
    message = (
        f"{rows - len(firsts):,} of the {rows:,} rows repeat another row. Copies were kept on one"
        " side of every split."
    )
    notes = (*dataset.notes, Note(code="copies_grouped", message=message))
    # Groups are numbered as they first appear, so that the columns' units can't change a split.
    return replace(dataset, groups=firsts.argsort().argsort()[groups], notes=notes)


def _mixed(fingerprints: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A 64-bit hash of each row so far and its next value."""
    mixed = (fingerprints ^ (values + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(mixed ^ (mixed >> np.uint64(29)))


def _distinct(fingerprints: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(fingerprints)))) + 1
