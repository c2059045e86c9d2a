"""Tell wide, transposed and long tables apart, and read the transposed ones."""

import re
from dataclasses import replace

import numpy as np

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.tables.draft import Draft, Request, means_only, names_from, stacked, varied
from stats_engine.tables.long import read_long
from stats_engine.tables.metric_names import direction_of
from stats_engine.tables.not_models import refuse_non_resamples
from stats_engine.tables.roles import (
    METRIC,
    MODEL,
    REPEAT,
    ROW,
    VALUE,
    is_detail,
    is_label,
    is_metric,
    is_resample_name,
    is_summary,
    names_resamples,
    numbered_stem,
    repeats,
    stated_columns,
)
from stats_engine.tables.row_labels import joined_labels
from stats_engine.tables.table import Column, text_column
from stats_engine.tables.wide import read_wide

_FAMILIAR_MODEL = re.compile(
    r"(?i)forest|boost|xgb|lgbm|tree|logistic|logreg|regression|lasso|ridge|bayes|bert|resnet"
    r"|\b(?:sv[mcr]|k-?nn|rf|gbm|glm|lda|qda|mlp|cnn|lstm|baseline)\b"
)


def read_layout(request: Request) -> Draft:
    options = request.options
    narrow_to_metric(request)
    table = request.table
    if options.layout == "long" or (options.layout is None and options.value_column):
        return read_long(request)
    named_rows = stated_columns(table, options.row_column, "row_column")
    named_models = stated_columns(table, options.model_column, "model_column")
    labels = list(table.index)
    scores: list[Column] = []
    for column in table.columns:
        is_named = column in named_rows or column in named_models
        (labels if is_named or is_label(column) else scores).append(column)
    if not scores:
        raise InputError(
            "No column holds scores. Each cell must be one number, such as a model's error on one"
            f" fold, but the columns {quote_all(c.name for c in labels)} hold labels or other text."
        )
    models = named_models or [c for c in labels if MODEL.fullmatch(c.name) and c not in named_rows]
    layout = options.layout or _recognise(request, labels, scores, models)
    if layout == "long":
        return read_long(request)
    if layout == "transposed":
        return _transposed(request, labels, scores, models)

    return read_wide(request, labels, scores, named_rows)


def narrow_to_metric(request: Request, *, apart_from: str | None = None) -> None:
    """If a column says which metric each row holds, keep one metric's rows, without that column."""
    stated = (request.options.model_column, request.options.row_column, apart_from)
    if metrics := _metric_column(request, stated):
        request.keep_one_metric(metrics)
        rest = tuple(c for c in request.table.columns if c.name != metrics.name)
        request.table = replace(request.table, columns=rest or request.table.columns)


def _metric_column(request: Request, stated: tuple[str | None, ...]) -> Column | None:
    for column in request.table.index + request.table.columns:
        if column.kind == "text" and METRIC.fullmatch(column.name) and column.name not in stated:
            return column
        if column.name == "variable" and any(map(direction_of, column.levels)):  # from melt
            return column
    return None


def _recognise(
    request: Request, labels: list[Column], scores: list[Column], models: list[Column]
) -> str:
    names = [column.name for column in scores]
    first_and_middle = names[:1] + names[len(names) // 2 :][:2]
    if (
        any(map(is_resample_name, first_and_middle))
        and sum(map(is_resample_name, names)) > 1
        and not any(ROW.fullmatch(c.name) and c.name != "index" for c in labels)
    ):
        return "transposed"
    if not labels:
        return "wide"
    has_value = any(is_metric(column) or VALUE.fullmatch(column.name) for column in scores)
    if models and len(set(joined_labels(models))) < request.table.row_count:
        return "long"
    if models:
        if all(
            is_metric(c) or is_summary(c) or VALUE.fullmatch(c.name) or is_detail(c) for c in scores
        ):
            raise means_only("Give each model one score for each fold or data set.")
        return "transposed"
    own = [column for column in labels if column.name != "index"] or labels
    if (has_value or len(scores) == 1) and all(map(repeats, own)):
        apart = [column for column in own if ROW.fullmatch(column.name)]
        describing = [c for c in scores if not is_metric(c) and not VALUE.fullmatch(c.name)]
        if len(own) > max(len(apart), 1) or (
            has_value and describing and len(set(joined_labels(own))) < request.table.row_count
        ):
            return "long"
    _refuse_if_crossed(own, scores)
    _refuse_if_either_way(own[0], names)
    return "wide"


def _refuse_if_crossed(labels: list[Column], scores: list[Column]) -> None:
    """A column that has the same few values under every label holds a parameter, not scores."""
    if len(scores) < 2 or not all(map(repeats, labels)):
        return
    texts = joined_labels(labels)
    count = len(set(texts))
    for column in scores[:20] if 1 < count < len(texts) else ():
        values = column.values.tolist()
        if len(set(values)) * count == len(texts) == len(set(zip(texts, values, strict=True))):
            raise InputError(
                f"Column {quote(column.name)} has the same values for every"
                f" {quote(labels[0].name)}, like a parameter. If it is one, name it in"
                " 'model_column'; if it is a model, set 'layout' to wide."
            )


def _refuse_if_either_way(label: Column, names: list[str]) -> None:
    if label.kind != "text" or (ROW.fullmatch(label.name) and label.name != "index"):
        return
    levels = label.levels[:100]
    numbered = numbered_stem(names)
    counts = numbered and (
        REPEAT.fullmatch(numbered[0]) or (not numbered[0] and numbered[1][:2] == [0, 1])
    )
    familiar = 2 * sum(bool(_FAMILIAR_MODEL.search(level)) for level in levels) >= len(levels)
    if (counts and not names_resamples(levels)) or (
        familiar and not any(map(_FAMILIAR_MODEL.search, names))
    ):
        raise InputError(
            f"Are the models the columns ({quote_all(names, 3)}) or the rows"
            f" ({quote_all(levels, 3)})? Set 'layout' to wide for columns, transposed for rows."
        )


def _unnamed_resamples(request: Request, scores: list[Column]) -> list[Column]:
    """Data sets may have any name, so all that is not plainly something else counts as one."""
    complexity = getattr(request.options, "complexity", None)  # only compare has it
    sizes = complexity.removeprefix("-") if isinstance(complexity, str) else None
    columns = [c for c in scores if not is_summary(c) and not is_detail(c) and c.name != sizes]
    if request.options.layout is None:
        refuse_non_resamples(columns)
    return columns


def _transposed(
    request: Request, labels: list[Column], scores: list[Column], models: list[Column]
) -> Draft:
    table = request.table
    request.check_models(table.row_count)
    resamples = [column for column in scores if is_resample_name(column.name)]
    if len(resamples) < 2:
        resamples = _unnamed_resamples(request, scores)
    read = set(resamples)
    others = [column for column in scores if column not in read]
    parameters = [c for c in others if not is_summary(c) and not is_detail(c)]
    texts = [column for column in labels if column.kind == "text"]
    traits = {column.name: column.labels() for column in labels + others}
    grid = {}
    if not models and not texts and parameters:
        grid = {c.name: [label or "None" for label in traits[c.name]] for c in parameters}
        models, names = parameters, names_from(grid)
    elif models := models or texts[:1] or labels[:1]:
        names = joined_labels(models)
    elif request.options.layout:
        names = [str(row) for row in range(table.row_count)]
    else:
        raise InputError(
            f"The columns ({quote_all((c.name for c in resamples), 3)}) seem to be resamples, but"
            " no column names the models. Add one, or set 'layout' to transposed or wide."
        )
    if not resamples:
        raise means_only("Give each model one column for each fold or data set.")
    if "" in names:
        raise InputError(f"The model in {table.place(names.index(''))} has no name.")
    request.ignore(others and [c for c in others if c not in models], "not a resample")
    values, percent = stacked(resamples)
    return Draft(
        "transposed",
        values,
        names,
        [text_column("", np.arange(len(resamples)), [column.name for column in resamples])],
        lambda _, model: table.place(model),
        percent,
        label_column=", ".join(column.name for column in models) or None,
        traits={**traits, **grid},
        grid=tuple(varied(grid)),
    )
