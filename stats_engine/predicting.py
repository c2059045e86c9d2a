"""Apply a stored model to new rows. It needs nothing but the result's JSON."""

from typing import Any

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.encoding import encode
from stats_engine.datasets.new_rows import (
    column_for,
    coverage,
    reading_for,
    skipped_lines,
    training_of,
)
from stats_engine.errors import InputError
from stats_engine.families.basis import apply_weights, gaussian_basis, polynomial_basis
from stats_engine.options.reading import ReadOptions
from stats_engine.results.base import Note, Result
from stats_engine.results.models import (
    FittedModel,
    LinearModel,
    PolynomialModel,
    RbfModel,
    Recipe,
)
from stats_engine.results.predictions import Predictions
from stats_engine.runtime import Limits
from stats_engine.tables.table import Column
lazy from stats_engine.tables.read import read_table

type StoredModel = LinearModel | PolynomialModel | RbfModel


def predict(result: Result, source: Any, options: ReadOptions, limits: Limits) -> Predictions:
    model = _stored_model(getattr(result, "model", None))
    options = reading_for(model.inputs, result.settings, options)
    table = read_table(source, options, limits, training=training_of(model.inputs, result.settings))
    columns = [column_for(item, table) for item in model.inputs]
    values = _apply(model, columns, table.row_count)
    if not (finite := np.isfinite(values).reshape(len(values), -1).all(axis=1)).all():
        raise InputError(
            f"The prediction for {table.place(int(finite.argmin()))} overflows: its inputs are too"
            " far beyond the training range."
        )
    flagged, notes = coverage(model.inputs, columns, table)
    lines = skipped_lines(table)
    if lines:
        message = "Not every line starts a row, so each prediction comes with its line's number."
        notes.append(Note(code="lines_skipped", message=message))
    classes = model.classes
    return Predictions(
        predictions=[classes[i] for i in values.argmax(axis=1)] if classes else values.tolist(),
        classes=classes,
        probabilities=values.tolist() if classes else None,
        outside_range=flagged.tolist(),
        lines=lines,
        notes=[*table.notes, *notes],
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
        rescaled = ", with the target rescaled as model says" * (model.target_scale != 1)
        raise InputError(
            f"A {model.family} model is stored as a recipe, so it can't predict here. Build it as"
            f" {model.constructor()} and fit it on your data, encoded as the result's"
            f" model.inputs describe{rescaled}."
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
