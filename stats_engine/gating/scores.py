"""Two models' scores on one metric, from one table or from two."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.gating.columns import find_column, metric_column
from stats_engine.gating.evidence import Evidence, weigh_pooled_scores
from stats_engine.gating.examples import Examples, Side, require_computable, require_times
from stats_engine.gating.pairing import ROLES, pair_by_label, pair_by_position
from stats_engine.options.gate import GateOptions
from stats_engine.runtime import Limits
from stats_engine.tables.draft import stacked
from stats_engine.tables.matrix import read_matrix
from stats_engine.tables.metric_names import direction_of, find_metric
from stats_engine.tables.roles import METRIC, MODEL
from stats_engine.tables.scales import check_scales
from stats_engine.tables.scores import ScoreMatrix
from stats_engine.tables.table import Column, Table, find_name


def read_pair(tables: Sequence[Table], options: GateOptions, limits: Limits) -> ScoreMatrix:
    """The matrix of `options.metric`, with the baseline's column first."""
    if len(tables) == 1:
        matrix = _from_one_table(tables[0], options, limits)
    else:
        pair = [
            _from_own_file(t, role, options, limits) for t, role in zip(tables, ROLES, strict=True)
        ]
        matrix = _joined(pair[0], pair[1], options)
    reading = matrix.reading
    is_known = reading.export == "scikit-learn" or direction_of(reading.metric or "")
    if is_known and any(note.code == "direction_doubtful" for note in matrix.notes):
        raise _wrong_direction(reading.metric or "score", reading.better)
    require_computable(matrix.values, "the scores")
    return matrix


def _wrong_direction(metric: str, better: str) -> InputError:
    other = "lower" if better == "higher" else "higher"
    return InputError(
        f"'better' is {better}, but for {quote(metric)}, as written here, {other} is better: a"
        f" worse candidate would pass. Set 'better' to {other}, or rename the metric."
    )


def _lacks_metric(options: GateOptions) -> InputError:
    return InputError(
        f"The table doesn't show which scores are {quote(options.metric)}. For several metrics,"
        " name the columns like v1_auc and v2_auc, or add a column 'metric', or give each model a"
        " file with a column for each metric. If the columns hold predictions, set 'target'."
    )


def _is_one_of_several(options: GateOptions) -> bool:
    return len(options.metrics or ()) > 1


def _from_one_table(table: Table, options: GateOptions, limits: Limits) -> ScoreMatrix:
    names = [str(options.baseline), str(options.candidate)]
    columns = [column for name in names if (column := metric_column(table, name, options.metric))]
    if len(columns) == 2:
        return replace(_read_columns(table, columns, options, limits), models=tuple(names))
    if options.time is not None:
        time = table.column(options.time, "time")
        require_times(time)
        options = options.model_copy(update={"row_column": time.name})
    matrix = read_matrix(table, options, limits, only=names)
    if _is_one_of_several(options) and not matrix.metrics:
        raise _lacks_metric(options)
    if options.time is not None and time.kind == "number":  # the reader puts dates in order
        moments = dict(zip(time.labels(), time.values.tolist(), strict=True))
        order = np.argsort([moments.get(label, 0) for label in matrix.row_labels or ()])
        return replace(matrix, values=matrix.values[order], row_labels=None)
    return matrix


def _read_columns(
    table: Table, columns: Sequence[Column], options: GateOptions, limits: Limits
) -> ScoreMatrix:
    as_wide = options.model_copy(update={"layout": "wide"})
    return read_matrix(table, as_wide, limits, only=[column.name for column in columns])


def _score_column(table: Table, model: str | None, options: GateOptions) -> Column | None:
    """In a model's own file, the column that its name or the metric's points to."""
    if column := metric_column(table, model, options.metric):
        return column
    if not _is_one_of_several(options) and (column := find_column(table, model)):
        return column
    names = [column.name for column in table.columns]
    return find_column(table, find_metric(options.metric, names)) if options.metric else None


def _from_own_file(table: Table, role: str, options: GateOptions, limits: Limits) -> ScoreMatrix:
    name = getattr(options, role)
    is_long = options.layout not in (None, "wide") or any(
        column.kind == "text" and (MODEL.fullmatch(column.name) or METRIC.fullmatch(column.name))
        for column in table.columns
    )
    try:
        if not is_long and (column := _score_column(table, name, options)):
            if options.metric and find_metric(options.metric, [column.name]):
                # The column's own name has the sign: neg_mse is found by mse.
                options = options.model_copy(update={"metric": column.name})
            return _read_columns(table, [column], options, limits)
        matrix = read_matrix(table, options, limits)
        if _is_one_of_several(options) and not matrix.metrics:
            raise _lacks_metric(options)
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
    if first.better != second.better or (
        first.metric and second.metric and not find_metric(first.metric, [second.metric])
    ):
        raise InputError(
            f"The baseline's file holds {quote(first.metric or 'scores')} ({first.better} is"
            f" better), the candidate's {quote(second.metric or 'scores')} ({second.better} is"
            " better). Write the same metric in both."
        )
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
    )


def weigh_pooled(examples: Examples, each: Sequence[GateOptions]) -> Iterator[tuple[str, Evidence]]:
    """Each metric's name and evidence, from columns of scores whose rows form groups or periods."""
    columns = [[_pooled_column(side, options) for options in each] for side in examples.sides]
    examples.keep_complete(columns)
    units = examples.units()
    for options, *pair in zip(each, *columns, strict=True):
        taken = [side.take(column) for side, column in zip(examples.sides, pair, strict=True)]
        values, percent = stacked(taken)
        require_computable(values, "the scores")
        metric = options.metric or (pair[0].name if pair[0].name == pair[1].name else "")
        # Negative errors may have been negated, so their name settles nothing.
        implied = direction_of(metric) if values.max() > 0 or not values.any() else None
        better = options.better or implied
        if better is None:
            raise InputError(
                "Which scores are better? Set 'better' to lower (errors, losses) or higher"
                " (accuracy, AUC). If the columns hold predictions, set 'target'."
            )
        if implied not in (None, better):
            raise _wrong_direction(metric, better)
        names = [side.name or side.role for side in examples.sides]
        examples.notes += check_scales(values.T, names, metric or None, better, percent=percent)
        evidence = weigh_pooled_scores(values[0], values[1], better, units)
        yield metric or "score", replace(evidence, percent=percent)


def _pooled_column(side: Side, options: GateOptions) -> Column:
    if side.has_own_file:
        column = _score_column(side.table, side.name, options)
    else:
        column = metric_column(side.table, side.name, options.metric)
    if column is None and _is_one_of_several(options):
        raise _lacks_metric(options)
    return column or side.output()
