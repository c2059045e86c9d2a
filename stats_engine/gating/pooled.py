"""Scores of single examples, pooled over the groups or periods that they form."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from stats_engine.datasets.target import require_computable
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.gating.columns import (
    Scores,
    find_column,
    is_one_of_several,
    metric_column,
    score_column,
)
from stats_engine.gating.evidence import Evidence, weigh_pooled_scores
from stats_engine.gating.examples import Examples, Side, units_of
from stats_engine.gating.pairing import ROLES
from stats_engine.gating.scores import (
    lacks_metric,
    read_pair,
    refuse_wrong_direction,
    require_same_metric,
)
from stats_engine.options.gate import GateOptions
from stats_engine.results.base import Note
from stats_engine.runtime import Limits
from stats_engine.tables.direction import settle_direction
from stats_engine.tables.draft import Request, stacked
from stats_engine.tables.layouts import narrow_to_metric
from stats_engine.tables.roles import MODEL, is_detail, is_metric, stated_columns
from stats_engine.tables.row_labels import joined_labels
from stats_engine.tables.scales import check_scales
from stats_engine.tables.table import Column, Table, find_name


class Pooled(NamedTuple):
    metric: str
    evidence: Evidence
    notes: list[Note]


def pool_columns(tables: Sequence[Table], options: GateOptions, limits: Limits) -> Pooled:
    """From a column of scores for each model, in one file or two."""
    requests = [Request(table, options, limits, None) for table in tables]
    for request, role in zip(requests, ROLES, strict=False):
        narrow_to_metric(request, apart_from=options.group)
        if len(tables) == 2:
            _narrow_to_model(request, role, options)
    examples = Examples([request.table for request in requests], options)
    requests = [replace(requests[0]), requests[-1]]  # in one table too, each column has its metric
    sides = list(zip(examples.sides, requests, strict=True))
    found = [_scores_of(side, request, options) for side, request in sides]
    examples.keep_complete([[scores.column] for scores in found])
    units = examples.units()
    values, percent = stacked(
        [side.take(scores.column) for side, scores in zip(examples.sides, found, strict=True)]
    )
    require_computable(values, "the scores")

    is_shared = found[0].column.name == found[1].column.name
    for (side, request), (column, metric) in zip(sides, found, strict=True):
        if metric:
            request.choose_metric([metric])
        elif _names_metric(side, column, is_shared=is_shared) and not request.metric:
            request.choose_metric([column.name])
    first, second = (settle_direction(request, values) for request in requests)
    require_same_metric((first.metric, second.metric), (first.better, second.better))
    metric, better = first.metric or second.metric, first.better
    refuse_wrong_direction(metric, better, first.implied or second.implied)
    names = [side.name or side.role for side in examples.sides]
    notes = [*examples.notes, *requests[0].notes, *requests[1].notes]
    notes += check_scales(values.T, names, metric, better, percent=percent)
    evidence = weigh_pooled_scores(values[0], values[1], better, units)
    return Pooled(metric or "score", replace(evidence, percent=percent), notes)


def _narrow_to_model(request: Request, role: str, options: GateOptions) -> None:
    """Keep the rows of the one model that a file stands for, if a column names the models."""
    table, name = request.table, getattr(options, role)
    for column in table.columns:
        is_unit = column.name in (options.group, options.time)
        if column.kind != "text" or is_unit or not MODEL.fullmatch(column.name):
            continue
        if name is not None and (code := find_name(name, column.levels)) is not None:
            rest = replace(table, columns=tuple(c for c in table.columns if c is not column))
            request.table = rest.take(np.flatnonzero(column.values == code))
            return
        if len(column.levels) > 1:
            raise InputError(
                f"The {role}'s file has scores for {quote_all(column.levels)}. Name the model with"
                f" '{role}' or, if these are not models, rename column {quote(column.name)}."
            )


def _scores_of(side: Side, request: Request, options: GateOptions) -> Scores:
    if side.has_own_file:
        found = score_column(side.table, side.name, options)
    else:
        found = metric_column(side.table, side.name, options.metric)
    if found is None and is_one_of_several(options) and not request.metrics:
        raise lacks_metric(options)
    return found or Scores(side.output(), None)


def _names_metric(side: Side, column: Column, *, is_shared: bool) -> bool:
    """Whether a column is called after what it measures, rather than after its model."""
    if not side.has_own_file or column is find_column(side.table, side.name):
        return False
    return is_shared or is_metric(column) or is_detail(column)


def pool_long_table(table: Table, options: GateOptions, limits: Limits) -> Pooled:
    """From a row for each model and example, with a column that gives the example's group."""
    group = table.column(str(options.group), "group").as_text()
    if (gaps := np.isnan(group.values)).any():
        place = table.place(int(gaps.argmax()))
        raise InputError(f"Column {quote(group.name)} has no value in {place}. Fill it in.")
    matrix = read_pair([table], options, limits)
    reading = matrix.reading
    if reading.layout != "long" or reading.export or not matrix.row_labels:
        raise InputError(
            "With 'group', the scores must be those of single examples: in a column named after"
            " each model, or in a long table with a row for each model and example."
        )
    labels = joined_labels(stated_columns(table, reading.label_column, "row_column"))
    groups: dict[str, float] = {}
    for row, (label, code) in enumerate(zip(labels, group.values.tolist(), strict=True)):
        if groups.setdefault(label, code) != code:
            raise InputError(
                f"Row {quote(label)} has one {quote(group.name)} in"
                f" {table.place(labels.index(label))} and another in {table.place(row)}. Correct"
                " it, or list every column that tells the examples apart in 'row_column'."
            )
    units = units_of("group", group.name, np.array([groups[one] for one in matrix.row_labels]))
    baseline, candidate = matrix.values.T.copy()
    evidence = weigh_pooled_scores(baseline, candidate, reading.better, units)
    evidence = replace(evidence, percent=matrix.percent)
    return Pooled(reading.metric or "score", evidence, list(matrix.notes))
