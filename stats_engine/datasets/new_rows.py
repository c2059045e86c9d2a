"""New rows, read as the training rows were. No row's reading may depend on the others."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from stats_engine.arrays import Mask
from stats_engine.datasets.encoding import level_codes
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.options.reading import ReadOptions
from stats_engine.results.base import Note
from stats_engine.results.models import CategoryInput, Input
from stats_engine.tables.numbers import MISSING_VALUES
from stats_engine.tables.table import Column, Notation, Table, Training, folded, gist, text_column


def reading_for(
    inputs: Sequence[Input], fit_settings: Mapping[str, Any], options: ReadOptions
) -> ReadOptions:
    """A few rows can't show what a category's NA or 02 means, so the model says."""
    categories = [item.name for item in inputs if isinstance(item, CategoryInput)]
    inherited = {
        "text_columns": [*options.text_columns, *categories],
        "missing_values": options.missing_values or fit_settings["missing_values"],
        "date_order": options.date_order or fit_settings["date_order"],
    }
    return options.model_copy(update=inherited)


def training_of(inputs: Sequence[Input], fit_settings: Mapping[str, Any]) -> Training:
    stated = ReadOptions(decimal=fit_settings["decimal"]).decimal_mark
    levels, notations = {}, {}
    for item in inputs:
        if isinstance(item, CategoryInput):
            levels[folded(item.name)] = set(map(gist, _labels(item)))
        elif mark := item.decimal_mark or stated:  # a stored model may have only the option
            notations[folded(item.name)] = Notation(mark, item.separator)
    return Training(levels, notations)


def _labels(item: CategoryInput) -> list[str]:
    return [level for level in item.levels + item.pooled if level is not None]


def column_for(item: Input, table: Table) -> Column:
    column = table.column(item.name, "features")
    if isinstance(item, CategoryInput):
        return _spelled_as_in_training(column.as_text(), item)
    column.require_clean()
    if np.isnan(column.values).all():
        return Column(column.name, item.kind, column.values)
    if column.kind != item.kind:
        row = int(np.isnan(column.values).argmin())
        raise InputError(
            f"Column {quote(item.name)} held {item.kind}s in training, but holds"
            f" {'text' if column.kind == 'text' else column.kind + 's'} here, such as"
            f" {quote(column.labels()[row])} in {table.place(row)}."
        )
    # A bare number is taken to be in the training unit, but 0.1 and 10 could both mean 10%.
    if column.unit != item.unit and (
        column.percent or item.unit == "%" or (column.unit and item.unit)
    ):
        trained, given = (quote(unit) if unit else "no unit" for unit in (item.unit, column.unit))
        raise InputError(
            f"Column {quote(item.name)} had {trained} in training, but has {given} here. Write it"
            " as it was in training."
        )
    return column


def _spelled_as_in_training(column: Column, item: CategoryInput) -> Column:
    by_gist: dict[str | float, list[str]] = {}
    for level in _labels(item):
        by_gist.setdefault(gist(level), []).append(level)

    def spelled(label: str) -> str:
        matches = by_gist.get(gist(label), [])
        if len(matches) == 1:
            return matches[0]
        return "" if not matches and label.lower() in MISSING_VALUES else label

    return text_column(column.name, level_codes(column), [*map(spelled, column.levels), ""])


def coverage(
    inputs: Sequence[Input], columns: Sequence[Column], table: Table
) -> tuple[Mask, list[Note]]:
    """Which rows the training data doesn't cover, with notes on those and on gaps."""
    outside = {item.name: _outside(item, c) for item, c in zip(inputs, columns, strict=True)}
    flagged: Mask = np.logical_or.reduce([np.zeros(table.row_count, bool), *outside.values()])
    notes = []
    if flagged.any():
        message = (
            f"{flagged.sum():,} of {len(flagged):,} rows lie outside the training data in"
            f" {quote_all(name for name, rows in outside.items() if rows.any())}, the first in"
            f" {table.place(int(flagged.argmax()))}. The verdict doesn't cover them."
        )
        notes.append(Note(code="outside_training_range", message=message))
    if gappy := [c.name for c in columns if c.kind != "text" and np.isnan(c.values).any()]:
        message = f"Missing values of {quote_all(gappy)} were filled with the training median."
        notes.append(Note(code="missing_filled", message=message))
    return flagged, notes


def _outside(item: Input, column: Column) -> Mask:
    if isinstance(item, CategoryInput):
        known = {*item.levels, *item.pooled}
        unseen: Mask = np.array([level not in known for level in (*column.levels, None)])
        return unseen[level_codes(column)]
    x = column.values
    outside = (x < item.low) | (x > item.high)
    for low, high in item.swings:
        outside |= (low < x) & (x < high)
    return outside


def skipped_lines(table: Table) -> list[int] | None:
    """Each row's line number, if lines were skipped before or between the rows."""
    if not table.places:
        return None
    numbers = table.places.numbers
    start = table.places.start or numbers[0]
    return None if numbers[-1] - start == len(numbers) - 1 else list(map(int, numbers))
