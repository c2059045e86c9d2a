"""A result's tables as CSV, with numbers at full precision."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, repeat
from typing import Any, cast

from stats_engine.errors import InputError, quote, suggest
from stats_engine.reports.wording import printable
from stats_engine.results.base import Record, Result
lazy from stats_engine.reports.pairs import pair_rows
lazy from stats_engine.results.any import AnyResult
lazy from stats_engine.results.bic import BicResult
lazy from stats_engine.results.gate import GateResult
lazy from stats_engine.results.predictions import Predictions
lazy from stats_engine.results.repeated_measures import (
    FIT_LABEL_COLUMN,
    RepeatedMeasuresResult,
    ScoreTable,
)

#: The header, and then the rows.
type Rows = Iterable[Sequence[object]]

#: A plain number, such as the class -1, is no formula.
_FORMULA = re.compile(r"[\s\u200c\u200d]*(?![-+]\d+(\.\d+)?$)[-+=@]")


def table_names(result: Result) -> list[str]:
    return list(_tables(cast("AnyResult", result)))


def table_csv(result: Result, name: str) -> str:
    tables = _tables(cast("AnyResult", result))
    if name not in tables:
        raise InputError(f"This result has no table {quote(name)}. {suggest(name, tables)}")
    return _as_csv(tables[name]())


def predictions_csv(answer: Predictions) -> str:
    header = ["prediction", *(f"p_{name}" for name in answer.classes or ()), "outside_range"]
    shares: Iterable[list[float]] = answer.probabilities or repeat([])
    rows = zip(answer.predictions, shares, answer.outside_range, strict=False)
    cells: Rows = chain([header], ([value, *each, outside] for value, each, outside in rows))
    if answer.lines:
        cells = ([*row, line] for row, line in zip(cells, ["line", *answer.lines], strict=True))
    return _as_csv(cells)


def _as_csv(rows: Rows) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _tables(result: AnyResult) -> dict[str, Callable[[], Rows]]:
    if result.kind == "gate":
        return {"models": partial(_gate_rows, result)}
    tables: dict[str, Callable[[], Rows]] = {}
    if result.kind == "bic":
        tables["models"] = partial(_bic_rows, result)
    else:
        tables["models"] = partial(_model_rows, result)
        if result.errors:
            tables["errors"] = partial(_error_rows, result, result.errors)
        if len(result.models) > 1:
            tables["pairs"] = lambda: pair_rows(result)  # naming it would load NumPy
    if coefficients := getattr(result.model, "coefficients", None):
        tables["coefficients"] = lambda: _with_header(map(_fields, coefficients))
    return tables


def _cell(value: object) -> object:
    if isinstance(value, str):
        return _inert(value)
    return "true" if value is True else "false" if value is False else value


def _inert(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) else text


def _fields(record: Record) -> dict[str, Any]:
    """One column for each field, and two for an interval."""
    columns: dict[str, Any] = {}
    for name, value in record:
        if name.endswith(("interval", "bounds")):
            columns[f"{name}_low"], columns[f"{name}_high"] = value or (None, None)
        elif isinstance(value, Record):
            columns |= {f"{name}_{part}": figure for part, figure in value}
        else:
            columns[name] = ", ".join(value) if isinstance(value, list) else value
    return columns


def _with_header(records: Iterable[dict[str, Any]]) -> Iterator[Sequence[object]]:
    """Columns that are empty in every row, such as a regression's odds ratios, are left out."""
    records = list(records)
    names = [name for name in records[0] if any(row[name] is not None for row in records)]
    yield names
    yield from ([row[name] for name in names] for row in records)


def _model_rows(result: RepeatedMeasuresResult) -> Rows:
    verdict = result.verdict
    return _with_header(
        _fields(row) | {"selected": row.name == verdict.selected, "best": row.name == verdict.best}
        for row in result.models
    )


def _bic_rows(result: BicResult) -> Rows:
    finalists = {"m1": result.m1, "m2": result.m2, "m3": result.m3}
    stepwise = [] if result.m3.name in (row.name for row in result.models) else [result.m3]
    return _with_header(
        {"name": row.name}
        | {role: model and model.name == row.name for role, model in finalists.items()}
        | _fields(row)
        for row in [*result.models, *stepwise]
    )


def _gate_rows(result: GateResult) -> Rows:
    names = {"baseline_name": result.baseline, "candidate_name": result.candidate}
    return _with_header(_fields(metric) | names for metric in result.metrics)


def _error_rows(result: RepeatedMeasuresResult, errors: ScoreTable) -> Rows:
    """The wide layout that `compare` reads. The row labels carry the design."""
    yield [FIT_LABEL_COLUMN, *(row.name for row in result.models)]
    for label, scores in zip(errors.resamples, errors.values, strict=True):
        yield [label, *scores]
