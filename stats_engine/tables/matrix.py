"""A table in, a matrix of scores out."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Ints
from stats_engine.errors import InputError, quote, quote_all, suggest
from stats_engine.options.reading import MatrixOptions
from stats_engine.results.reading import MatrixReading
from stats_engine.runtime import Limits
from stats_engine.tables.direction import settle_direction
from stats_engine.tables.draft import Draft, Request
from stats_engine.tables.exports import read_export
from stats_engine.tables.layouts import read_layout
from stats_engine.tables.roles import UNIT, names_resamples
from stats_engine.tables.row_labels import joined_labels, refuse_training_scores, shown_design
from stats_engine.tables.scales import check_scales
from stats_engine.tables.scores import ScoreMatrix
from stats_engine.tables.summaries import SUMMARY
from stats_engine.tables.table import Table, find_name


def read_matrix(
    table: Table, options: MatrixOptions, limits: Limits, *, only: Sequence[str] | None = None
) -> ScoreMatrix:
    """Read the scores of every model, or of those in `only` and in that order."""
    request = Request(table, options, limits, only, list(table.notes))
    is_stated = options.model_column or options.value_column
    draft = (None if is_stated else read_export(request)) or read_layout(request)
    if len(set(draft.models)) < len(draft.models):
        name = Counter(draft.models).most_common(1)[0][0]
        raise InputError(f"Two models are named {quote(name)}. Give each its own name.")
    refuse_training_scores(request.table.index + request.table.columns)
    labels = joined_labels(draft.rows) if draft.rows else None
    rows = _resamples(request, draft, labels)
    models = np.arange(len(draft.models)) if only is None else _named(draft.models, only)
    design = table.design or shown_design(
        [column.take(rows) for column in draft.rows],
        labels and [labels[row] for row in rows.tolist()],
    )

    values = draft.values
    if only is not None or (labels and not np.array_equal(rows, np.arange(len(values)))):
        values = values[rows][:, models]
    if np.isnan(values).any():
        rows, models = _without_gaps(request, draft, labels, rows, models)
        values = draft.values[rows][:, models]
    if len(values) < 2:
        raise InputError(
            f"A comparison needs at least 2 rows of scores, one for each fold, resample or data"
            f" set; the table has {len(values)}."
        )
    metric, better, better_from, implied = settle_direction(request, values, draft.export)
    kept = models.tolist()
    names = tuple([draft.models[model] for model in kept])
    request.notes += check_scales(values, names, metric, better, percent=draft.percent)
    return ScoreMatrix(
        values,
        names,
        labels and [labels[row] for row in rows.tolist()],
        design,
        draft.percent,
        MatrixReading(
            layout=draft.layout,
            export=draft.export,
            label_column=draft.label_column,
            rows=len(values),
            metric=metric,
            better=better,
            better_from=better_from,
        ),
        tuple(request.notes),
        request.metrics,
        {name: [texts[model] for model in kept] for name, texts in draft.traits.items()},
        draft.grid,
        draft.keyed,
        draft.shuffled,
        tuple(draft.source_rows[model] for model in kept) if draft.source_rows else (),
        implied,
    )


def _named(models: Sequence[str], names: Sequence[str]) -> Ints:
    positions = []
    for name in names:
        if (position := find_name(name, models)) is None:
            raise InputError(f"The table has no model {quote(name)}. {suggest(name, models)}")
        positions.append(position)
    return np.array(positions, dtype=np.intp)


def _resamples(request: Request, draft: Draft, labels: list[str] | None) -> Ints:
    """The rows that are resamples, in the order of their dates if they have any."""
    rows = np.arange(len(draft.values))
    if not labels:
        return rows
    first = draft.rows[0]
    if first.kind == "date":
        first.require_clean()
        return np.argsort(first.values, kind="stable")
    # Among data sets or subjects, `all` or `max` may be a name; as a last row it hardly is.
    end = len(labels)
    while end and SUMMARY.fullmatch(labels[end - 1]) and not labels[end - 1].endswith("%"):
        end -= 1
    # Nor is a word below numbered folds, such as OOF, one of them.
    last = next((row for row in range(end, 0, -1) if not labels[row - 1].isalpha()), 0)
    if max(2, end - 4) <= last < end and (
        names_resamples(labels[:last]) or all(map(str.isdecimal, labels[:last]))
    ):
        end = last
    is_kept = rows < end
    if len(labels) <= 1000:
        is_kept &= [label.lower() not in ("mean", "std", "average", "total") for label in labels]
    if not is_kept.all():
        names = quote_all(labels[row] for row in rows[~is_kept].tolist())
        request.note("summary_rows", f"Left out {names}: a summary is not a resample.")
    if len(set(labels)) < len(labels):
        _check_repeats(request, draft, labels)
    return rows[is_kept]


def _check_repeats(request: Request, draft: Draft, labels: list[str]) -> None:
    """Labels repeat where rounds aren't labelled, but also where rows were pasted twice."""
    counts = Counter(filter(None, labels))
    if len(set(counts.values())) > 1 or len(counts) == 1:
        label = counts.most_common(1)[0][0]
        message = f"The row label {quote(label)} comes up {counts[label]} times. Each row was used."
        request.note("row_labels_repeat", message)
    if UNIT.fullmatch(draft.rows[0].name):  # one subject may well score the same twice
        return
    rows = [(label, scores.tobytes()) for label, scores in zip(labels, draft.values, strict=True)]
    if len(set(rows)) == len(counts) > 1 and len({scores for _, scores in rows}) == len(counts):
        label = counts.most_common(1)[0][0]
        first = labels.index(label)
        if label and counts[label] > 1:
            raise InputError(
                f"Row {quote(label)} stands twice with the same scores: {draft.place(first, 0)} and"
                f" {draft.place(labels.index(label, first + 1), 0)}. Remove the copies."
            )


def _without_gaps(
    request: Request, draft: Draft, labels: list[str] | None, rows: Ints, models: Ints
) -> tuple[Ints, Ints]:
    policy = request.options.missing
    gaps = np.isnan(draft.values[rows][:, models])

    def first_gap() -> str:
        first = np.argwhere(gaps)[0]
        row, model = int(rows[first[0]]), int(models[first[1]])
        label = labels and labels[row] and f"row {quote(labels[row])}"
        place = draft.place(row, model)
        where = f"{label} ({place})" if label and place else label or place
        return f"Model {quote(draft.models[model])} has no score in {where}"

    failed = gaps.all(axis=0) if policy == "drop_rows" else gaps.any(axis=0)
    may_drop = request.only is None and (policy == "drop_models" or draft.export)
    if may_drop and failed.any() and not failed.all():
        names = quote_all(draft.models[model] for model in models[failed].tolist())
        why = "some of its fits failed" if draft.export else "scores are missing"
        request.note("models_dropped", f"Left out {names}: {why}.")
        models, gaps = models[~failed], gaps[:, ~failed]
    if (empty := gaps.all(axis=0)).any():
        hint = "" if request.only else " Remove it, or set 'missing' to drop_models."
        name = draft.models[models[empty.argmax()]]
        raise InputError(f"Model {quote(name)} has no scores at all.{hint}")
    if gaps.any() and policy != "drop_rows":
        more = f" ({gaps.sum():,} scores are missing in all)" if gaps.sum() > 1 else ""
        other = "" if request.only or failed.all() else " or drop_models"
        raise InputError(f"{first_gap()}{more}. Fill it in, or set 'missing' to drop_rows{other}.")
    if gaps.any():
        dropped = gaps.any(axis=1)
        message = f"Left out {dropped.sum():,} of {len(rows):,} rows. {first_gap()}."
        request.note("rows_dropped", message)
        rows = rows[~dropped]
    return rows, models
