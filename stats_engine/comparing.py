"""The `compare` job: a table of scores in, a verdict out."""

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.options.compare import CompareOptions
from stats_engine.results.base import Provenance
from stats_engine.results.repeated_measures import FIT_LABEL_COLUMN, RepeatedMeasuresResult
from stats_engine.runtime import Runtime
from stats_engine.selection.designs import (
    Design,
    may_be_two_folds,
    refuse_unknown_folds,
    resolve_design,
)
from stats_engine.selection.repeated_measures import Contest, check_margin, select
from stats_engine.tables.complexity import complexity_of
from stats_engine.tables.matrix import read_matrix
from stats_engine.tables.read import read_table
from stats_engine.tables.scores import ScoreMatrix
lazy from stats_engine.parallel import single_threaded_blas

#: Leaves room for gaps and their intervals below the largest float.
_LARGEST_SCORE = 1e290
#: BLAS starts no threads for a matrix this small, so it needn't be told not to.
_UNTHREADED_CELLS = 1000


def run_compare(source: Any, options: CompareOptions, runtime: Runtime) -> RepeatedMeasuresResult:
    table = read_table(source, options, runtime.limits)
    return compare_matrix(read_matrix(table, options, runtime.limits), options, table.sha256)


def compare_matrix(
    matrix: ScoreMatrix, options: CompareOptions, sha256: str
) -> RepeatedMeasuresResult:
    check_margin(options)
    if len(matrix.models) < 2:
        raise InputError(
            f"A comparison needs at least 2 models; the table has only {quote_all(matrix.models)}."
        )
    if max(matrix.values.max(), -matrix.values.min()) > _LARGEST_SCORE:
        row, model = np.argwhere(np.abs(matrix.values) > _LARGEST_SCORE)[0]
        raise InputError(
            f"Model {quote(matrix.models[model])} scores {matrix.values[row, model]:.3g} in row"
            f" {row + 1}, which is too large to compute with. If the model failed, remove it."
        )
    complexity = complexity_of(matrix, options.complexity)
    design, design_notes = resolve_design(matrix, options, may_assume=options.margin is None)
    reading = matrix.reading
    contest = Contest(
        scores=matrix.values,
        names=matrix.models,
        complexity=complexity.values,
        better=reading.better,
        design=design,
        metric=reading.metric,
        percent=matrix.percent,
        from_fit=reading.label_column == FIT_LABEL_COLUMN,
    )
    with single_threaded_blas() if matrix.values.size > _UNTHREADED_CELLS else nullcontext():
        selection = select(contest, options)
        if options.margin is not None and may_be_two_folds(len(matrix.values), design_notes):
            cautious = select(replace(contest, design=Design("kfold", folds=2)), options)
            if cautious.verdict.selected != selection.verdict.selected:
                refuse_unknown_folds(design)
    resolved = {"better": reading.better, "metric": reading.metric, "layout": reading.layout}
    return RepeatedMeasuresResult(
        verdict=selection.verdict,
        **selection.fields,
        table=reading,
        complexity_from=complexity.source,
        settings=options.model_dump() | resolved | design.settings,
        notes=[*matrix.notes, *complexity.notes, *design_notes, *selection.notes],
        provenance=Provenance(input_sha256=sha256),
    )
