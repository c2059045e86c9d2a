"""Score every rung of a ladder on every resample."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.families.ladder import Ladder, Rung
from stats_engine.metrics import METRICS, round_off_variance
from stats_engine.parallel import map_in_order
from stats_engine.resampling.splits import Resampler, Split
from stats_engine.results.base import Note
from stats_engine.runtime import Runtime

#: How far beyond its training range a polynomial may run before its error stops being a number.
_LARGEST_SCORE = 1e280


@dataclass(frozen=True)
class LadderScores:
    #: Shape (resamples, rungs), finite.
    values: Floats
    labels: list[str]
    rungs: list[Rung]
    #: The mean score of predicting the training mean, or the training shares of the classes.
    baseline: float
    notes: list[Note]


def score_ladder(
    ladder: Ladder, resampler: Resampler, metric: str, runtime: Runtime, *, extrapolate: bool
) -> LadderScores:
    dataset, scorer = ladder.dataset, METRICS[metric]
    # A few rows beyond the training range would otherwise decide between polynomials. They go
    # unscored in every family, so that the families' matrices can be compared.
    x = None if extrapolate else dataset.curve_x
    unscored = np.full(len(ladder.rungs), np.nan)

    def score_split(index: int) -> tuple[Floats, float, int]:
        split = resampler.split(index)
        test = split.test if x is None else _within_training_range(x, dataset.curve_order, split)
        y = dataset.y.take(test)
        if not len(y) or (metric == "auc" and y.min() == y.max()):
            return unscored, np.nan, -1
        constant = _constant_prediction(dataset, split, resampler.labels[index])
        with np.errstate(over="ignore", invalid="ignore"):
            scores = scorer.score_blocks(y, ladder.predict_in_blocks(Split(split.counts, test)))
        baseline = scorer.score(y, np.full((len(y), *constant.shape), constant))
        return scores, float(baseline), len(split.test) - len(test)

    count = len(resampler.labels)
    values, skipped = np.empty((count, len(unscored))), np.empty(count, np.intp)
    baselines = np.empty(count)
    outcomes = map_in_order(score_split, range(count), runtime, task_size=ladder.task_size)
    for index, outcome in enumerate(outcomes):
        values[index], baselines[index], skipped[index] = outcome
        runtime.progress((index + 1) / (count + 1))

    scored = skipped >= 0
    notes = _unscored_notes(skipped, metric)
    values = values[scored]
    supported = (values < _LARGEST_SCORE).all(axis=0)
    if not dataset.classes:
        floor = round_off_variance(dataset.y)
        values[values < (floor if metric == "mse" else floor**0.5)] = 0
    return LadderScores(
        values=values[:, supported],
        labels=list(compress(resampler.labels, scored)),
        rungs=list(compress(ladder.rungs, supported)),
        baseline=float(baselines[scored].mean()),
        notes=notes + _unsupported_notes(list(compress(ladder.rungs, ~supported)), ladder),
    )


def _constant_prediction(dataset: Dataset, split: Split, label: str) -> Floats:
    if not dataset.classes:
        return np.asarray(dataset.y @ split.counts / split.counts.sum())
    totals = np.bincount(dataset.y.astype(np.intp), split.counts, len(dataset.classes))
    if not totals.all():
        absent = quote(dataset.classes[int(totals.argmin())])
        raise InputError(
            f"Resample {label} has no training row of class {absent}, which occurs only late in"
            " time or in too few groups. Merge the class with another."
        )
    return np.asarray(totals / totals.sum())


def _within_training_range(x: Floats, order: Ints, split: Split) -> Ints:
    """`order` sorts x. The extreme training rows are nearly always among its first and last few."""
    low, high = (x[next(row for row in rows if split.counts[row])] for rows in (order, order[::-1]))
    if low == x[order[0]] and high == x[order[-1]]:
        return split.test
    held = x.take(split.test)
    return split.test.compress((held >= low) & (held <= high))


def _unscored_notes(skipped: Ints, metric: str) -> list[Note]:
    """`skipped` counts each resample's unscored rows, and is -1 where nothing could be scored."""
    notes, empty = [], int((skipped < 0).sum())
    cause = (
        "hold out only one class, which has no AUC"
        if metric == "auc"
        else "hold out no row within their training range"
    )
    if len(skipped) - empty < max(2, len(skipped) / 2):
        remedy = "another 'metric'" if metric == "auc" else "'extrapolate'"
        raise InputError(
            f"{empty} of the {len(skipped)} resamples {cause}. Use larger held-out parts"
            f" ('design', 'folds', 'resamples') or {remedy}."
        )
    if empty:
        message = f"Left out {empty} of the {len(skipped)} resamples, which {cause}."
        notes.append(Note(code="resamples_left_out", message=message))
    if rows := skipped[skipped > 0].sum():
        message = (
            f"Held-out rows beyond their resample's training range were not scored ({rows:,} over"
            " all resamples), so the verdict says nothing about values beyond the data."
        )
        notes.append(Note(code="extrapolation_not_scored", message=message))
    return notes


def _unsupported_notes(left_out: list[Rung], ladder: Ladder) -> list[Note]:
    if not left_out:
        return []
    names = quote_all((rung.name for rung in left_out), 3)
    cause = "some resamples have too few distinct training rows, or too lopsided a spread, to fit"
    if len(left_out) == len(ladder.rungs):
        raise InputError(
            f"No model could be scored ({names}): {cause} it. Add rows, use fewer features, or"
            " lower 'min_complexity'."
        )
    return [Note(code="rungs_left_out", message=f"Left out {names}: {cause} them.")]
