"""Pair the rows of the baseline's file with those of the candidate's."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Ints
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.results.base import Note

ROLES = ("baseline", "candidate")


class Pairing(NamedTuple):
    #: For each file, its rows in paired order.
    rows: tuple[Ints, Ints]
    notes: list[Note]


def pair_by_position(counts: Sequence[int]) -> Pairing:
    if counts[0] != counts[1]:
        raise InputError(
            f"The baseline's file has {counts[0]:,} rows and the candidate's {counts[1]:,}, with no"
            " labels to pair them by. Add a column of row labels to both, and name it in"
            " 'row_column'."
        )
    message = (
        "The two files share no labels that tell the rows apart, so these were paired in the order"
        " written. If that may differ, add a column of labels to both."
    )
    rows = np.arange(counts[0])
    return Pairing((rows, rows), [Note(code="paired_by_position", message=message)])


def pair_by_label(baseline: Sequence[str], candidate: Sequence[str], *, may_drop: bool) -> Pairing:
    """The rows that both files have, in the baseline's order."""
    if baseline == candidate:
        rows = np.arange(len(baseline))
        return Pairing((rows, rows), [])
    positions = [{label: row for row, label in enumerate(side)} for side in (baseline, candidate)]
    for role, labels, position in zip(ROLES, (baseline, candidate), positions, strict=True):
        if len(position) < len(labels):
            label, count = Counter(labels).most_common(1)[0]
            raise InputError(
                f"The {role}'s file has {count:,} rows labelled {quote(label)}, so they can't be"
                " paired with the other file's. List every column that tells the rows apart in"
                " 'row_column'."
            )
    partners = np.array([positions[1].get(label, -1) for label in baseline])
    shared = np.flatnonzero(partners >= 0)
    if len(shared) == len(baseline) == len(candidate):
        return Pairing((shared, partners), [])
    lacks = [
        f"The {role}'s file lacks row{'s' * (len(lacking) > 1)} {quote_all(lacking, 20)}."
        for role, own, other in zip(ROLES, positions, (candidate, baseline), strict=True)
        if (lacking := [label for label in other if label not in own])
    ]
    if len(shared) < 2:
        raise InputError(
            f"{' '.join(lacks)} Score both models on the same rows, and label them the same way."
        )
    if not may_drop:
        raise InputError(
            f"{' '.join(lacks)} Score both models on the same rows, or set 'missing' to drop_rows"
            f" to use the {len(shared):,} that both have."
        )
    message = f"Only the {len(shared):,} rows that both files have were used. {' '.join(lacks)}"
    return Pairing((shared, partners[shared]), [Note(code="rows_dropped", message=message)])
