"""Apply a stored model to new rows. It needs nothing but the result's JSON."""

from dataclasses import replace
from typing import Any

import numpy as np

from stats_engine.arrays import Floats, Mask
from stats_engine.datasets.encoding import encode, level_codes
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.families.basis import apply_weights, gaussian_basis, polynomial_basis
from stats_engine.options.reading import ReadOptions
from stats_engine.results.base import Note, Result
from stats_engine.results.models import (
    CategoryInput,
    FittedModel,
    Input,
    LinearModel,
    PolynomialModel,
    RbfModel,
    Recipe,
)
from stats_engine.results.predictions import Predictions
from stats_engine.runtime import Limits
from stats_engine.tables.table import Column, Table, folded
lazy from stats_engine.tables.read import read_table

type StoredModel = LinearModel | PolynomialModel | RbfModel


def predict(result: Result, source: Any, options: ReadOptions, limits: Limits) -> Predictions:
    model = _stored_model(getattr(result, "model", None))
    table = read_table(source, options, limits)
    columns = [_column_for(item, table) for item in model.inputs]
    values = _apply(model, columns, table.row_count)
    if not (finite := np.isfinite(values).reshape(len(values), -1).all(axis=1)).all():
        raise InputError(
            f"The prediction for {table.place(int(finite.argmin()))} overflows: its inputs are too"
            " far beyond the training range."
        )
    outside = {item.name: _outside(item, c) for item, c in zip(model.inputs, columns, strict=True)}
    flagged = np.logical_or.reduce([np.zeros(table.row_count, bool), *outside.values()])
    notes = list(table.notes)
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
    if model.classes is None:
        return Predictions(predictions=values.tolist(), outside_range=flagged.tolist(), notes=notes)
    return Predictions(
        predictions=[model.classes[index] for index in values.argmax(axis=1).tolist()],
        classes=model.classes,
        probabilities=values.tolist(),
        outside_range=flagged.tolist(),
        notes=notes,
    )


def curve(model: FittedModel, x: Floats) -> Floats:
    """A one-feature model at `x`: numbers, the positive class's probability, or every class's."""
    columns = [Column(item.name, "number", np.asarray(x, float)) for item in model.inputs]
    values = _apply(_stored_model(model), columns, len(x))
    return values[:, 1] if model.classes and len(model.classes) == 2 else values


def _stored_model(model: FittedModel | None) -> StoredModel:
    if model is None:
        raise InputError("Only a fit has a model to predict with.")
    if isinstance(model, Recipe):
        arguments = ", ".join(f"{name}={value!r}" for name, value in model.parameters.items())
        raise InputError(
            f"A {model.family} model is stored as a recipe, so it can't predict here. Build it as"
            f" {model.estimator}({arguments}) and fit it on your data, encoded as the result's"
            " model.inputs describe."
        )
    return model


def _apply(model: StoredModel, columns: list[Column], rows: int) -> Floats:
    weights, block = np.array(model.weights), 65_536  # bounds the basis' memory
    parts = []
    with np.errstate(over="ignore", invalid="ignore"):
        for start in range(0, rows, block):
            chosen = slice(start, min(start + block, rows))
            count = chosen.stop - start
            basis = encode(model.inputs, columns, chosen) if columns else np.empty((0, count))
            if isinstance(model, PolynomialModel):
                basis = polynomial_basis(basis, model.terms, np.empty((count, len(model.terms)))).T
            elif isinstance(model, RbfModel):
                basis = gaussian_basis(basis, np.array(model.centers), model.width)
            parts.append(apply_weights(weights, basis, classes=model.classes is not None))
    return np.concatenate(parts)


def _column_for(item: Input, table: Table) -> Column:
    column = table.column(item.name, "model")
    if isinstance(item, CategoryInput):
        return _as_category(column, item)
    column.require_clean()
    if column.kind != item.kind and not np.isnan(column.values).all():
        raise InputError(
            f"Column {quote(item.name)} held {item.kind}s in training, but holds"
            f" {'text' if column.kind == 'text' else column.kind + 's'} here."
        )
    return replace(column, kind=item.kind)


def _as_category(column: Column, item: CategoryInput) -> Column:
    """The column as text, with its labels spelled as in training, whatever their letter case."""
    column = column.as_text()  # a few rows of a category can look like numbers
    known = {level for level in item.levels + item.pooled if level is not None}
    spelling = {folded(level): level for level in sorted(known)}
    levels = (text if text in known else spelling.get(folded(text), text) for text in column.levels)
    return replace(column, levels=tuple(levels))


def _outside(item: Input, column: Column) -> Mask:
    if isinstance(item, CategoryInput):
        known = {*item.levels, *item.pooled}
        return np.array([level not in known for level in (*column.levels, None)])[
            level_codes(column)
        ]
    return (column.values < item.low) | (column.values > item.high)
