"""Features as numbers: learned from training rows, and applied to any rows."""

from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.results.models import CategoryInput, Input, NumberInput
from stats_engine.tables.table import Column

MOST_LEVELS = 50
ALL_ROWS = slice(None)

type Rows = Ints | slice


def learn_inputs(
    features: Sequence[Column], rows: Rows = ALL_ROWS, *, to_unit_range: bool = False
) -> list[Input]:
    """Learn fills, scales and levels from `rows`, which may repeat.

    Numbers are standardised, or with `to_unit_range` mapped onto [-1, 1].
    """
    return [
        _learn_category(column, rows)
        if column.kind == "text"
        else _learn_number(column, rows, to_unit_range)
        for column in features
    ]


def _learn_number(column: Column, rows: Rows, to_unit_range: bool) -> NumberInput:
    values = column.values[rows]
    gaps = np.isnan(values)
    present = np.sort(values[~gaps]) if not gaps.all() else np.zeros(1)
    fill = (present[len(present) // 2] + present[(len(present) - 1) // 2]) / 2
    low, high = present[0], present[-1]
    if to_unit_range or low == high:
        center, scale = (low + high) / 2, (high - low) / 2
    else:
        filled = np.where(gaps, fill, values)
        center, scale = filled.mean(), filled.std()
    return NumberInput(
        name=column.name,
        kind="date" if column.kind == "date" else "number",
        fill=fill,
        center=center,
        scale=scale or 1.0,
        low=low,
        high=high,
        unit=column.unit,
        decimal_mark=column.notation.mark if column.notation else None,
        separator=column.notation.separator if column.notation else None,
    )


def _learn_category(column: Column, rows: Rows) -> CategoryInput:
    labels = (*column.levels, None)
    counts = np.bincount(level_codes(column, rows), minlength=len(labels))
    # Ties go by name, so that the order of the rows can't choose the reference level.
    seen = sorted(np.flatnonzero(counts), key=lambda code: (-counts[code], labels[code] or ""))
    levels = [labels[code] for code in seen]
    return CategoryInput(name=column.name, levels=levels[:MOST_LEVELS], pooled=levels[MOST_LEVELS:])


def level_codes(column: Column, rows: Rows = ALL_ROWS) -> Ints:
    """Indices into a text column's levels; a missing value is one past the last."""
    return np.nan_to_num(column.values[rows], nan=len(column.levels)).astype(np.intp)


def column_names(feature: Input) -> list[str]:
    """The names of the columns that one input becomes."""
    if isinstance(feature, NumberInput):
        return [feature.name]
    levels = ["(missing)" if level is None else level for level in feature.levels[1:]]
    return [f"{feature.name}={level}" for level in levels + ["(other)"] * bool(feature.pooled)]


def encode(inputs: Sequence[Input], features: Sequence[Column], rows: Rows = ALL_ROWS) -> Floats:
    """The encoded columns, shape (columns, rows): each one is contiguous. `inputs` is not empty."""
    widths = [len(column_names(feature)) for feature in inputs]
    encoded = np.empty((sum(widths), len(features[0].values[rows])))
    start = 0
    for feature, column, width in zip(inputs, features, widths, strict=True):
        if isinstance(feature, NumberInput):
            values = column.values[rows]
            filled = np.where(np.isnan(values), feature.fill, values)
            encoded[start] = (filled - feature.center) / feature.scale
        else:
            slot = dict.fromkeys(feature.pooled, len(feature.levels))
            slot.update((level, index) for index, level in enumerate(feature.levels))
            slots = np.array([slot.get(level, 0) for level in (*column.levels, None)])
            dummies = np.arange(1, width + 1)[:, None]
            encoded[start : start + width] = slots[level_codes(column, rows)] == dummies
        start += width
    return encoded
