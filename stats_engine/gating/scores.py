"""Two models' scores on one metric, from one table or from two."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stats_engine.datasets.target import require_computable
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.gating.columns import Scores, is_one_of_several, metric_column, score_column
from stats_engine.gating.pairing import ROLES, pair_by_label, pair_by_position
from stats_engine.options.base import Better
from stats_engine.options.gate import GateOptions
from stats_engine.runtime import Limits
from stats_engine.tables.exports import caret_columns
from stats_engine.tables.matrix import read_matrix
from stats_engine.tables.metric_names import direction_of, find_metric
from stats_engine.tables.roles import METRIC, MODEL, require_times
from stats_engine.tables.scales import check_scales
from stats_engine.tables.scores import ScoreMatrix
from stats_engine.tables.table import Table, find_name


def read_pair(tables: Sequence[Table], options: GateOptions, limits: Limits) -> ScoreMatrix:
    """The matrix of `options.metric`, with the baseline's column first."""
    if len(tables) == 1:
        matrix = _from_one_table(tables[0], options, limits)
    else:
        pair = [
            _from_own_file(t, role, options, limits) for t, role in zip(tables, ROLES, strict=True)
        ]
        matrix = _joined(pair[0], pair[1], options)
    refuse_wrong_direction(matrix.reading.metric, matrix.reading.better, matrix.implied)
    require_computable(matrix.values, "the scores")
    return matrix


def refuse_wrong_direction(metric: str | None, better: Better, implied: Better | None) -> None:
    if implied not in (None, better):
        raise InputError(
            f"'better' is {better}, but for {quote(metric or 'score')}, as written here, {implied}"
            f" is better: a worse candidate would pass. Set 'better' to {implied}, or rename the"
            " metric."
        )


def require_same_metric(metrics: Sequence[str | None], betters: Sequence[Better | None]) -> None:
    """Each pair is the baseline's, then the candidate's."""
    first, second = metrics
    if betters[0] != betters[1] or (first and second and not find_metric(first, [second])):
        baseline, candidate = (
            quote(metric or "scores")
            + (f" ({better} is better)" if betters[0] != betters[1] else "")
            for metric, better in zip(metrics, betters, strict=True)
        )
        raise InputError(
            f"The baseline's scores are {baseline}, the candidate's {candidate}. Write the same"
            " metric in both."
        )


def lacks_metric(options: GateOptions) -> InputError:
    return InputError(
        f"The table doesn't show which scores are {quote(options.metric)}. For several metrics,"
        " name the columns like v1_auc and v2_auc, or add a column 'metric', or give each model a"
        " file with a column for each metric. If the columns hold predictions, set 'target'."
    )


def _from_one_table(table: Table, options: GateOptions, limits: Limits) -> ScoreMatrix:
    names = [str(options.baseline), str(options.candidate)]
    found = [scores for name in names if (scores := metric_column(table, name, options.metric))]
    if len(found) == 2 and not caret_columns(table):
        metrics = [str(scores.metric) for scores in found]
        require_same_metric(metrics, [direction_of(metric) for metric in metrics])
        return replace(_read_columns(table, found, options, limits), models=tuple(names))
    if options.time is not None:
        time = table.column(options.time, "time")
        require_times(time)
        options = options.model_copy(update={"row_column": time.name})
    matrix = read_matrix(table, options, limits, only=names)
    if is_one_of_several(options) and not matrix.metrics:
        raise lacks_metric(options)
    if options.time is not None and time.kind == "number":  # the reader puts dates in order
        moments = dict(zip(time.labels(), time.values.tolist(), strict=True))
        order = np.argsort([moments.get(label, 0) for label in matrix.row_labels or ()])
        return replace(matrix, values=matrix.values[order], row_labels=None)
    return matrix


def _read_columns(
    table: Table, found: Sequence[Scores], options: GateOptions, limits: Limits
) -> ScoreMatrix:
    metric = found[0].metric or options.metric
    as_wide = options.model_copy(update={"layout": "wide", "metric": metric})
    return read_matrix(table, as_wide, limits, only=[scores.column.name for scores in found])


def _from_own_file(table: Table, role: str, options: GateOptions, limits: Limits) -> ScoreMatrix:
    name = getattr(options, role)
    is_long = options.layout not in (None, "wide") or any(
        column.kind == "text" and (MODEL.fullmatch(column.name) or METRIC.fullmatch(column.name))
        for column in table.columns
    )
    try:
        found = None if is_long or caret_columns(table) else score_column(table, name, options)
        if found:
            return _read_columns(table, [found], options, limits)
        matrix = read_matrix(table, options, limits)
        if is_one_of_several(options) and not matrix.metrics:
            raise lacks_metric(options)
        if len(matrix.models) > 1 and name is not None:
            return read_matrix(table, options, limits, only=[name])
    except InputError as error:
        raise type(error)(f"In the {role}'s file: {error}") from None
    if len(matrix.models) > 1:
        raise InputError(
            f"The {role}'s file has scores for {quote_all(matrix.models)}. Name the model with"
            f" '{role}' or, if these are metrics, choose with 'metric' or 'metrics'."
        )
    other = options.candidate if role == "baseline" else options.baseline
    if other not in (None, name) and find_name(str(other), matrix.models) is not None:
        raise InputError(
            f"The {role}'s file holds the other model, {quote(other)}. Give the baseline's first."
        )
    return matrix


def _joined(baseline: ScoreMatrix, candidate: ScoreMatrix, options: GateOptions) -> ScoreMatrix:
    first, second = baseline.reading, candidate.reading
    require_same_metric((first.metric, second.metric), (first.better, second.better))
    if baseline.percent != candidate.percent:
        raise InputError("Only one file's scores are in percent. Write both the same way.")
    notes = (*baseline.notes, *candidate.notes)
    if baseline.row_labels and candidate.row_labels:
        may_drop = options.missing == "drop_rows"
        pairing = pair_by_label(baseline.row_labels, candidate.row_labels, may_drop=may_drop)
    elif any(note.code == "rows_dropped" for note in notes):
        raise InputError(
            "Some scores are missing, and no row labels pair the rest. Add a column of labels to"
            " both files."
        )
    else:
        pairing = pair_by_position([first.rows, second.rows])
    values = np.hstack([baseline.values[pairing.rows[0]], candidate.values[pairing.rows[1]]])
    metric = first.metric or second.metric
    scale_notes = check_scales(values, ROLES, metric, first.better, percent=baseline.percent)
    return replace(
        baseline,
        values=values,
        models=(*baseline.models, *candidate.models),
        row_labels=None,
        reading=first.model_copy(update={"rows": len(values)}),
        notes=(*notes, *pairing.notes, *scale_notes),
        implied=baseline.implied or candidate.implied,
    )
