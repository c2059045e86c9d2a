"""Columns that would pass for models and win, or for resamples and sway the verdict."""

import re
from collections.abc import Sequence

import numpy as np

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.tables.draft import Request, means_only
from stats_engine.tables.metric_names import find_metric
from stats_engine.tables.roles import TRUTH, is_metric, is_whole, numbered_stem
from stats_engine.tables.table import Column

_IF_A_MODEL = "If it is a model, set 'layout' to wide."
_PARAMETER = re.compile(
    r"(?i)threshold|learning.?rate|batch.?size|max.?depth|n.?(?:estimators|neighbors)|epochs?"
    r"|(?:n.?|num.?)?layers|depth|degree"
)
_HELD_OUT = frozenset({"test", "val", "valid", "validation", "cv", "oob", "holdout"})
_SCORE = _HELD_OUT | {"mean", "avg", "score"}
_ASIDE = frozenset({"train", "training", "std", "sd", "stdev", "stddev", "time"})
#: These also name variants of a model, such as `resnet_se`, so they count only beside `*_mean`.
_ASIDE_OF_A_MEAN = _ASIDE | {"se", "sem", "stderr", "var", "ci", "min", "max", "lower", "upper"}
_MAY_HAVE_PARTS = re.compile(rf"(?<![a-z])(?:{'|'.join(_SCORE | _ASIDE)})(?![a-z])")


def refuse_predictions(scores: Sequence[Column], labels: Sequence[Column]) -> None:
    # Models may be called x, y and z, and a column 'label' may name the rows.
    are_letters = all(len(column.name) == 1 for column in scores)
    suspects = [c for c in scores if not are_letters or is_whole(c)]
    suspects += [c for c in labels if len(labels) == 1 and 0 < 2 * len(c.levels) < len(c.values)]
    for column in suspects:
        if TRUTH.fullmatch(column.name):
            raise InputError(
                f"Column {quote(column.name)} suggests that the table holds predictions, not"
                f" scores. Score them, or use the gate with 'target'. {_IF_A_MODEL}"
            )


def refuse_runs(columns: Sequence[Column], metric: str | None) -> None:
    """A log of runs has a column for the metric and for each parameter, and none for a model."""
    names = [column.name for column in columns]
    stray = next(filter(_PARAMETER.fullmatch, names), None)
    if stray is None and metric and len(names) <= 100 and not numbered_stem(names):
        stray = find_metric(metric, [column.name for column in columns if is_metric(column)])
    if stray and len(names) > 1:
        raise InputError(
            f"Column {quote(stray)} is named like a parameter or a metric, not like a model. If"
            " each row is one run, name the columns with 'model_column', 'row_column' and"
            f" 'value_column'; otherwise remove it. {_IF_A_MODEL}"
        )


def without_asides(request: Request, columns: list[Column]) -> list[Column]:
    """Leave out `rf_train` beside `rf_test`, and `rf_std` beside `rf_mean`."""
    if not _MAY_HAVE_PARTS.search(" ".join([column.name for column in columns]).lower()):
        return columns
    words = {c: re.findall(r"[^\W_]+", c.name[:200].lower()) for c in columns}
    stems = {c: tuple(w for w in words[c] if w not in _SCORE | _ASIDE_OF_A_MEAN) for c in columns}
    plain = [column for column in columns if _ASIDE_OF_A_MEAN.isdisjoint(words[column])]
    scored: dict[tuple[str, ...], Column] = {}
    for column in (column for column in plain if not _SCORE.isdisjoint(words[column])):
        first = scored.setdefault(stems[column], column)
        if first is not column and not _HELD_OUT.isdisjoint(words[column]):
            raise InputError(
                f"Columns {quote_all([first.name, column.name])} seem to score one model on two"
                " sets of rows. Keep one for each model. If both are models, set 'layout' to wide."
            )
    asides = {column for column in set(columns).difference(plain) if stems[column] in scored}
    starts = {stems[c][:length] for c in plain for length in range(1, len(stems[c]) + 1)}
    for column in columns:
        if column not in asides and stems[column] in starts and _ASIDE.intersection(words[column]):
            raise InputError(
                f"Column {quote(column.name)} seems to hold another model's training score, spread"
                f" or time. Remove it. {_IF_A_MODEL}"
            )
    request.ignore(
        [column for column in columns if column in asides],
        "a training score, a spread or a time is not a model",
    )
    return [column for column in columns if column not in asides]


def refuse_counts(columns: Sequence[Column]) -> None:
    """A column of sizes or seeds among the scores would be the best model, or the worst."""
    if column := _count_among(columns):
        raise InputError(
            f"Column {quote(column.name)} holds whole numbers far from the other scores, like a"
            f" count or an identifier. Remove it, or name it in 'row_column'. {_IF_A_MODEL}"
        )


def refuse_non_resamples(columns: Sequence[Column]) -> None:
    """With a row for each model, a metric or a parameter would count as one more resample."""
    if numbered_stem([column.name for column in columns]):
        return
    metrics = [column.name for column in columns if is_metric(column)]
    if metrics and not (len(metrics) > 1 and numbered_stem(metrics)):  # f1 and f2 may be folds
        raise means_only(
            f"Columns such as {quote_all(metrics, 3)} name metrics. If they are folds or data"
            " sets, set 'layout' to transposed."
        )
    named = (column for column in columns if _PARAMETER.fullmatch(column.name))
    if column := next(named, None) or _count_among(columns):
        raise InputError(
            f"Column {quote(column.name)} seems to describe the models, like a parameter or a"
            " count, rather than to score them. Remove it, or name it in compare's 'complexity'."
            " If it is a fold or a data set, set 'layout' to transposed."
        )


def _count_among(columns: Sequence[Column]) -> Column | None:
    whole = [c for c in columns if c.kind == "number" and c.values[0].is_integer() and is_whole(c)]
    whole = [column for column in whole if not column.unit and not column.fault]
    if not whole or 2 * len(whole) > len(columns):
        return None
    largest = max(np.nan_to_num(np.abs(c.values)).max() for c in set(columns).difference(whole))
    for column in whole:
        low, high = np.nanmin(column.values), np.nanmax(column.values)
        if largest and 1 < high < 1e12 and (low / 20 > largest or (largest <= 1 and low < high)):
            return column
    return None
