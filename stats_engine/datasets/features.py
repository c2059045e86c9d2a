"""Which columns can be features, and what is said about the others."""

import re
from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.encoding import MOST_LEVELS
from stats_engine.datasets.target import require_moderate
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.options.fit import FitOptions
from stats_engine.results.base import Note
from stats_engine.tables.roles import is_whole
from stats_engine.tables.table import Column, Table

_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|uuid)$|^(index|key|unnamed.*)$)|[a-z](Id|ID)$"
)
_TIME_NAME = re.compile(r"(?i)^[tx]$|year|month|week|day|hour|time|period|epoch|step")


def candidate_features(
    table: Table, options: FitOptions, target: Column, group: Column | None, time: Column | None
) -> list[Column]:
    """The columns in `keep` and `features`; by default, all that have no other role."""
    for option, column in (("group", group), ("time", time)):
        if column is target:
            raise InputError(f"The target {quote(target.name)} can't also be the '{option}'.")
    named = [table.column(name, "keep") for name in options.keep]
    named += [table.column(name, "features") for name in options.features or ()]
    if any(column is target for column in named):
        raise InputError(f"The target {quote(target.name)} can't also be a feature.")
    if options.features is None:
        taken = {column.name for column in (target, group, time) if column is not None}
        others = [column for column in table.columns if column.name not in taken]
        named += others if others or time is None else [time]
    if not named:
        raise InputError(f"There is no feature to predict {quote(target.name)} from.")
    return list({column.name: column for column in named}.values())


def usable_features(
    candidates: Sequence[Column], keep: set[str], *, named: bool, table_rows: int
) -> tuple[list[Column], list[Note]]:
    """Leave out constants and identifiers. `named` says that the user listed the candidates."""
    # In a column of codes, A12 among numbers is no fault.
    candidates = [
        column.as_text()
        if column.categorical or (column.fault and _IDENTIFIER_NAME.search(column.name))
        else column
        for column in candidates
    ]
    for column in candidates:
        column.require_clean()
    constant = [column.name for column in candidates if _is_constant(column)]
    if forced := keep.intersection(constant):
        raise InputError(
            f"'keep': {quote_all(sorted(forced))} never varies, so it can't be fitted."
        )
    if len(constant) == len(candidates):
        raise InputError(f"No feature varies: {quote_all(constant)} has one value, or none.")
    varying = [column for column in candidates if column.name not in constant]
    identifiers = [
        column.name
        for column in varying
        if len(varying) > 1
        and column.name not in keep
        and _is_identifier(column, table_rows, named=named)
    ]
    features = [column for column in varying if column.name not in identifiers]
    if not features:
        raise InputError(
            f"Every candidate looks like an identifier: {quote_all(identifiers)}. Name the real"
            " predictors in 'features'."
        )
    for column in features:
        if column.kind != "text":
            require_moderate(column)
    notes = []
    if constant:
        message = f"Left out {quote_all(constant)}: the value never varies."
        notes.append(Note(code="constant_feature", message=message))
    if identifiers:
        message = (
            f"Left out {quote_all(identifiers)}: it looks like an identifier, with a value of its"
            " own for most rows. To use such a column, name it in 'keep' or (numbers) 'features'."
        )
        notes.append(Note(code="identifier_feature", message=message))
    return features, notes


def missing_value_notes(features: Sequence[Column]) -> list[Note]:
    """What the encoding will do about gaps and about categories with many levels."""
    gappy = [column for column in features if np.isnan(column.values).any()]
    remedies = {
        "missing_filled": (
            [column for column in gappy if column.kind != "text"],
            "Missing values of {} were filled with the median of the training rows.",
        ),
        "missing_category": (
            [column for column in gappy if column.kind == "text"],
            "Missing values of {} count as a category of their own.",
        ),
        "levels_pooled": (
            [column for column in features if len(column.levels) > MOST_LEVELS],
            f"The {MOST_LEVELS} most frequent levels of {{}} are fitted; the rest share one.",
        ),
    }
    return [
        Note(code=code, message=text.format(quote_all((column.name for column in columns), 30)))
        for code, (columns, text) in remedies.items()
        if columns
    ]


def informative_gap_notes(features: Sequence[Column], y: Floats, *, classes: bool) -> list[Note]:
    """A median in a gap hides that the value was missing, which may be what predicts the target."""
    telling = []
    for column in features:
        gaps = np.isnan(column.values)
        if column.kind != "text" and gaps.any():
            outcomes = [y == label for label in np.unique(y)] if classes else [y]
            strength = max(abs(np.corrcoef(gaps, outcome)[0, 1]) for outcome in outcomes)
            if strength > max(0.2, 4 / np.sqrt(len(y))):
                telling.append(column.name)
    message = (
        f"Whether {quote_all(telling)} is missing is itself related to the target, and filling the"
        " gaps hides that. Add a yes/no column that says where it is missing."
    )
    return [Note(code="informative_gaps", message=message)] if telling else []


def _is_constant(column: Column) -> bool:
    values = column.values
    if np.fmax.reduce(values) > np.fmin.reduce(values):
        return False
    # A box that is ticked or left empty has one label, and still varies.
    gaps = np.isnan(values)
    return column.kind != "text" or bool(gaps.all() or not gaps.any())


def _is_identifier(column: Column, table_rows: int, *, named: bool) -> bool:
    if column.kind != "text" and (named or column.kind == "date" or not is_whole(column)):
        return False
    rows, values = len(column.values), column.values[~np.isnan(column.values)]
    if column.kind == "text":
        return len(column.levels) == rows or len(column.levels) > max(20, len(values) / 2)
    distinct = len(np.unique(values))
    if _IDENTIFIER_NAME.search(column.name):
        return distinct > len(values) / 2
    # The few counts in a mostly empty column can all differ by chance.
    all_differ = distinct == len(values) >= 0.8 * rows
    is_counter = all_differ and values.min() >= 0 and values.max() <= table_rows
    return bool(is_counter and not _TIME_NAME.search(column.name))
