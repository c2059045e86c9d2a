"""Repeated rows. A copy on each side of a split would reward the model that memorises."""

from dataclasses import replace

import numpy as np

from stats_engine.datasets.dataset import Dataset
from stats_engine.results.base import Note

_FEWEST_COPIES, _FEWEST_DISTINCT = 0.02, 20
#: Coarse features also repeat by chance, but then often with another target.
_MOST_DISAGREEING = 0.05


def group_copies(dataset: Dataset) -> Dataset:
    """The data set with each row and its copies as a group, if the repeats look like copies."""
    rows, fingerprints = dataset.row_count, np.zeros(dataset.row_count, np.uint64)
    for column in dataset.features:
        fingerprints = _mixed(fingerprints, column.values)
    distinct = np.count_nonzero(np.diff(np.sort(fingerprints))) + 1
    if distinct < _FEWEST_DISTINCT or rows - distinct < _FEWEST_COPIES * rows:
        return dataset
    _, firsts, groups = np.unique(
        _mixed(fingerprints, dataset.y), return_index=True, return_inverse=True
    )
    if len(firsts) - distinct > _MOST_DISAGREEING * (rows - distinct):
        return dataset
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
