"""Evidence from two models' predictions and the truth."""

from collections.abc import Iterator, Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.target import require_moderate
from stats_engine.errors import InputError, quote, quote_all, suggest
from stats_engine.gating.classes import Classes, class_names, sum_to_one
from stats_engine.gating.columns import class_columns, find_column
from stats_engine.gating.evidence import Evidence, weigh_predictions
from stats_engine.gating.examples import Examples, Side
from stats_engine.gating.measures import MEASURES, Measure, Units
from stats_engine.options.base import Better
from stats_engine.results.base import Note
from stats_engine.tables.metric_names import direction_of, find_metric
from stats_engine.tables.table import Column

#: One column, or one for each class.
type Output = Column | dict[str, Column]


def measure_named(metric: str | None, better: Better | None) -> str:
    """The name in MEASURES of the metric that is asked for."""
    if metric is None:
        raise InputError(f"With 'target', set 'metric' to one of {quote_all(MEASURES, 30)}.")
    name = find_metric(metric, list(MEASURES))
    if name is None:
        # A known metric is no misspelling, and the nearest name is another metric.
        hint = f"Give its score on each fold instead, or choose from {quote_all(MEASURES, 30)}."
        hint = hint if direction_of(metric) else suggest(metric, MEASURES)
        raise InputError(f"The gate can't compute {quote(metric)} from predictions. {hint}")
    if better not in (None, known := MEASURES[name].better):
        raise InputError(f"'better' is {better}, but for {name} {known} is better. Drop 'better'.")
    return name


def weigh_metrics(examples: Examples, metrics: Sequence[str]) -> Iterator[Evidence]:
    options = examples.options
    side, target = examples.shared("target")
    target.require_clean()
    kinds = {MEASURES[metric].needs for metric in metrics}
    names = class_names(target) if kinds - {"numbers"} else []
    outputs = {kind: [_output(side, names, kind) for side in examples.sides] for kind in kinds}
    used = [[c for kind in sorted(kinds) for c in _columns(outputs[kind][at])] for at in (0, 1)]
    examples.keep_complete(used)
    threshold = options.threshold
    if threshold is not None and threshold > 1 and any(c.percent for c in used[0] + used[1]):
        threshold /= 100  # it can't be a probability, so it is written as the cells are
    target, units = side.take(target), examples.units()
    classes = Classes(target, options.positive, threshold) if names else None
    for metric in metrics:
        measure = MEASURES[metric]
        pair = [_take(s, o) for s, o in zip(examples.sides, outputs[measure.needs], strict=True)]
        if classes is None or measure.needs == "numbers":
            y, *predicted = (_numbers(_columns(part)[0], metric) for part in (target, *pair))
        else:
            predicted = [classes.read(output, measure.needs, metric) for output in pair]
            if measure.of_one_class and classes.is_guess:
                raise classes.ask_for_positive(f"Which class is {metric} to score?")
            if measure.needs == "labels":
                _refuse_idle_threshold(classes, predicted, pair, options.threshold)
            _refuse_reversed(classes, predicted[0], pair[0])
            y, *predicted = _as_scored(classes, predicted, measure, metric, units)
        yield weigh_predictions(measure, y, predicted[0], predicted[1], units)
    if classes:
        examples.notes += _class_notes(classes)


def _output(side: Side, classes: Sequence[str], needs: str) -> Output:
    named = find_column(side.table, side.name)
    if needs == "numbers" or not classes or (named and needs == "labels"):
        return side.output()
    columns = class_columns(side.outputs, classes, side.name)
    if not columns and side.has_own_file and not named:
        found = class_columns(side.outputs, classes, None)
        parts = list(found.values())
        # With no name to go by, m0 and m1 could be two models as well as two classes.
        columns = found if sum_to_one(parts[: len(classes)]) or sum_to_one(parts) else {}
    if not columns:
        return side.output()
    present = {label: columns[label] for label in classes}
    has_more = not sum_to_one(list(present.values())) and sum_to_one(list(columns.values()))
    return columns if has_more else present


def _columns(output: Output) -> list[Column]:
    return [output] if isinstance(output, Column) else list(output.values())


def _take(side: Side, output: Output) -> Output:
    if isinstance(output, Column):
        return side.take(output)
    return {label: side.take(column) for label, column in output.items()}


def _numbers(column: Column, metric: str) -> Floats:
    if column.kind == "text":
        raise InputError(
            f"Column {quote(column.name)} holds text such as {quote(column.levels[0])}, but"
            f" {metric} needs numbers. For classes, gate on accuracy, f1, auc, log_loss or brier."
        )
    require_moderate(column)
    return column.values


def _refuse_idle_threshold(
    classes: Classes, predicted: Sequence[Floats], pair: Sequence[Output], stated: float | None
) -> None:
    """If no score of either model crosses the threshold, any candidate ties with the baseline."""
    has_labels = any(isinstance(one, Column) and classes.holds_labels(one) for one in pair)
    if classes.count != 2 or has_labels or np.ptp(classes.y) == 0 or np.ptp(predicted) > 0:
        return
    ranges = " and ".join(
        f"{quote(c.name)} runs from {c.values.min():.4g}{c.unit} to {c.values.max():.4g}{c.unit}"
        for c in (_scores_for_positive(classes, output) for output in pair)
    )
    raise InputError(
        f"At a threshold of {0.5 if stated is None else stated:g}, both models predict"
        f" {quote(classes.names[int(predicted[0][0])])} in every row, so they can't differ:"
        f" {ranges}. Set 'threshold' within that range, or gate on auc, log_loss or brier."
    )


def _scores_for_positive(classes: Classes, output: Output) -> Column:
    return output if isinstance(output, Column) else output[classes.names[1]]


def _refuse_reversed(classes: Classes, predicted: Floats, output: Output) -> None:
    """Any candidate would beat a baseline whose probabilities were taken for the wrong class."""
    if classes.count != 2:
        return
    scores = predicted == 1 if predicted.ndim == 1 else predicted[:, 1]
    scores = scores / (np.abs(scores).max() or 1)
    agreement = np.corrcoef(scores, classes.y)[0, 1] if np.ptp(scores) and np.ptp(classes.y) else 0
    chance, column = 3 / len(scores) ** 0.5, _columns(output)[-1]
    if agreement < -max(chance, 0.2):
        negative, positive = map(quote, classes.names[:2])
        raise InputError(
            f"The baseline's column {quote(column.name)} is far worse than chance: it points to"
            f" {positive} where the truth is {negative}. Scores must be for the positive class,"
            f" {positive}. If they are for {negative}, set 'positive' to it."
        )
    is_one_score = column is output and not classes.holds_labels(column)
    if classes.is_guess and is_one_score and agreement < chance:
        raise classes.ask_for_positive(f"Which class are the scores in {quote(column.name)} for?")


def _as_scored(
    classes: Classes, predicted: list[Floats], measure: Measure, metric: str, units: Units
) -> list[Floats]:
    """The truth and both predictions, in the one shape that the measure takes."""
    y = classes.y
    if measure.of_one_class:
        if classes.positive is None:
            raise InputError(
                f"The target {quote(classes.target)} has {classes.count:,} classes, and {metric}"
                " scores one. Name it in 'positive', or gate on f1_macro or balanced_accuracy."
            )
        index = classes.names.index(classes.positive)
        _require_spread(classes, index, metric, units)
        return [(labels == index).astype(float) for labels in (y, *predicted)]
    if measure.needs == "labels":
        return [y, *predicted]
    if measure.needs == "scores" and classes.count <= 2:
        for index in range(classes.count):
            _require_spread(classes, index, metric, units)
    if classes.count < 2:
        raise InputError(f"The target {quote(classes.target)} has one class; {metric} needs two.")
    width = max(table.shape[1] for table in predicted)
    return [y, *(np.pad(table, ((0, 0), (0, width - table.shape[1]))) for table in predicted)]


def _require_spread(classes: Classes, index: int, metric: str, units: Units) -> None:
    count = np.count_nonzero(units.sum((classes.y == index).astype(float)))
    if count < 2:
        raise InputError(
            f"Class {quote(classes.names[index])} of the target {quote(classes.target)} is in"
            f" {count} of the {units.count:,} {units.kind}; bounds on {metric} need at least 2. Add"
            " more of it to the test set."
        )


def _class_notes(classes: Classes) -> list[Note]:
    notes = []
    if classes.positive is not None:
        message = f"The positive class is {quote(classes.positive)}."
        notes.append(Note(code="positive_class", message=message))
    if strays := classes.names[classes.count :]:
        message = f"No row truly is {quote_all(strays)}, so predicting that counted as wrong."
        notes.append(Note(code="classes_absent", message=message))
    return notes
