"""A table in, a matrix of scores out."""

from collections.abc import Sequence

import numpy as np

from stats_engine.errors import InputError
from stats_engine.options.reading import MatrixOptions
from stats_engine.results.reading import MatrixReading
from stats_engine.runtime import Limits
from stats_engine.tables.metric_names import direction_of
from stats_engine.tables.scores import ScoreMatrix, ShownDesign
from stats_engine.tables.table import Table


def read_matrix(
    table: Table, options: MatrixOptions, limits: Limits, *, only: Sequence[str] | None = None
) -> ScoreMatrix:
    labels = [c for c in table.columns if c.kind == "text" or c.name in ("", "fold")]
    models = [c for c in table.columns if not any(c is label for label in labels)]
    if only:
        models = [table.column(name, "model") for name in only]
    better = options.better or direction_of(options.metric or "")
    if better is None:
        raise InputError("Set 'better' to lower or higher.")
    values = np.column_stack([model.values for model in models])
    if len(values) < 2 or not np.isfinite(values).all():
        raise InputError("At least 2 rows are needed, with no missing score.")
    reading = MatrixReading(
        layout="wide",
        label_column=labels[0].name if labels else None,
        rows=len(values),
        metric=options.metric,
        better=better,
        better_from="the options",
    )
    names = tuple(model.name for model in models)
    return ScoreMatrix(values, names, None, ShownDesign(), False, reading, ())
