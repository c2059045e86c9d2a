"""Metrics of predictions, with each unit's share of their sampling error.

A unit is a row, a group or a period. Every metric here is built from ratios of sums, such as true
positives over positives, so the shares follow in one pass, with no resampling. For rows they give
the usual standard error of a mean and DeLong's of an AUC; for groups, the bias-reduced sandwich.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from stats_engine import metrics
from stats_engine.arrays import Floats, Ints
from stats_engine.options.base import Better
from stats_engine.ranks import rank_rows


@dataclass(frozen=True)
class Units:
    kind: Literal["rows", "groups", "periods"]
    #: The unit of each row, numbered from 0; periods are numbered in order.
    of_row: Ints
    count: int

    def sum(self, per_row: Floats) -> Floats:
        return np.asarray(np.bincount(self.of_row, per_row, self.count), float)


@dataclass(frozen=True)
class Measured:
    value: float
    #: Per unit. Their squares sum to the value's variance.
    shares: Floats
    #: Per unit, how far it could move the value.
    leverage: Floats
    #: Per row, what the metric saw of the prediction: a label, a loss, or a rank from 0 to 1.
    outcomes: Floats


def _mean_ratio(
    units: Units, rows: Ints, strata: Ints, above: Floats, below: Floats, outcomes: Floats
) -> Measured:
    """The mean over strata of sum(above) / sum(below). Each entry has a row and a stratum."""
    unit = units.of_row[rows]
    if units.kind != "rows":
        cells, cell = np.unique(strata * units.count + unit, return_inverse=True)
        strata, unit = np.divmod(cells, units.count)
        above, below = np.bincount(cell, above), np.bincount(cell, below)
    totals = np.bincount(strata, below)
    present = np.count_nonzero(totals)
    if not present:
        return Measured(0.0, np.zeros(units.count), np.zeros(units.count), outcomes)
    ratios = np.bincount(strata, above) / np.maximum(totals, 1)
    value = float(ratios.sum() / present)
    own, total = ratios[strata], totals[strata]
    leverage = below / total
    # A stratum within one unit shows no spread of its own, so its distance from the mean stands in.
    alone = leverage == 1
    shares = np.where(alone, own - value, (above - own * below) / total)
    shares /= np.sqrt(np.where(alone, 1, 1 - leverage))
    by_unit = (np.bincount(unit, part, units.count) / present for part in (shares, leverage))
    return Measured(value, next(by_unit), next(by_unit), outcomes)


def mean_of(values: Floats, units: Units) -> Measured:
    rows = np.arange(len(values))
    return _mean_ratio(units, rows, np.zeros_like(rows), values, np.ones(len(rows)), values)


def _rmse(y: Floats, predicted: Floats, units: Units) -> Measured:
    mse = mean_of(metrics.squared_errors(y, predicted), units)
    root = mse.value**0.5
    return replace(mse, value=root, shares=mse.shares / (2 * root or 1))


def _class_ratio(
    y: Floats, labels: Floats, units: Units, *, sides: tuple[int, int], macro: bool = False
) -> Measured:
    """Hits over the rows that are in a class (recall), are put in it (precision), or both (F1).

    `sides` says which of the two count. Unless `macro`, only class 1 is scored.
    """
    hit = y == labels
    wanted = [hit, ~hit & bool(sides[0]), ~hit & bool(sides[1])]
    classes = [y, y, labels]
    parts = [
        np.flatnonzero(w if macro else w & (c == 1)) for w, c in zip(wanted, classes, strict=True)
    ]
    strata = np.concatenate([c[part] for c, part in zip(classes, parts, strict=True)])
    sizes = [len(part) for part in parts]
    above = np.repeat([float(sum(sides)), 0, 0], sizes)
    below = np.repeat([float(sum(sides)), 1, 1], sizes)
    return _mean_ratio(units, np.concatenate(parts), strata.astype(np.intp), above, below, labels)


def _auc(y: Floats, scores: Floats, units: Units) -> Measured:
    """For more than two classes, the mean of each class against the rest."""
    scored = (
        [1] if scores.shape[1] == 2 else np.flatnonzero(np.bincount(y.astype(np.intp))).tolist()
    )
    value, shares, leverage, outcomes = 0.0, np.zeros(units.count), np.zeros(units.count), y * 0
    for label in scored:
        member = (y == label).astype(np.intp)
        ranks = rank_rows(scores[None, :, label]).ranks[0]
        placements = _placements(member, ranks)
        rows = np.arange(len(y))
        # Both sides' placements have the AUC as their mean, and both add their error in full.
        one = _mean_ratio(units, rows, member, placements, np.ones(len(y)), placements)
        value += one.value / len(scored)
        shares += 2 * one.shares / len(scored)
        leverage += 2 * one.leverage / len(scored)
        outcomes = np.where(member | (len(scored) == 1), ranks / len(y), outcomes)
    return Measured(value, shares, leverage, outcomes)


def _placements(member: Ints, ranks: Floats) -> Floats:
    """Per row, the share of the other side that it is rightly ordered with. A tie is half."""
    placements = np.empty(len(ranks))
    inside, outside = np.flatnonzero(member), np.flatnonzero(member == 0)
    for side, other in ((inside, outside), (outside, inside)):
        placements[side] = (ranks[side] - rank_rows(ranks[side][None]).ranks[0]) / len(other)
    placements[outside] = 1 - placements[outside]
    return placements


type Needs = Literal["numbers", "labels", "scores", "probabilities"]


@dataclass(frozen=True)
class Measure:
    needs: Needs
    better: Better
    measure: Callable[[Floats, Floats, Units], Measured]
    #: For a metric that is a mean over rows, its value on each.
    per_row: metrics.Scorer | None = None
    #: Whether it scores the positive class alone.
    of_one_class: bool = False


def _mean(needs: Needs, better: Better, per_row: metrics.Scorer) -> Measure:
    return Measure(needs, better, lambda y, p, units: mean_of(per_row(y, p), units), per_row)


def _of_one_class(sides: tuple[int, int]) -> Measure:
    return Measure("labels", "higher", partial(_class_ratio, sides=sides), of_one_class=True)


MEASURES = {
    "accuracy": _mean("labels", "higher", lambda y, labels: (y == labels).astype(float)),
    "error_rate": _mean("labels", "lower", lambda y, labels: (y != labels).astype(float)),
    "balanced_accuracy": Measure(
        "labels", "higher", partial(_class_ratio, sides=(1, 0), macro=True)
    ),
    "precision": _of_one_class((0, 1)),
    "recall": _of_one_class((1, 0)),
    "f1": _of_one_class((1, 1)),
    "f1_macro": Measure("labels", "higher", partial(_class_ratio, sides=(1, 1), macro=True)),
    "auc": Measure("scores", "higher", _auc),
    "log_loss": _mean("probabilities", "lower", metrics.log_losses),
    "brier": _mean("probabilities", "lower", metrics.brier_scores),
    "mse": _mean("numbers", "lower", metrics.squared_errors),
    "rmse": Measure("numbers", "lower", _rmse),
    "mae": _mean("numbers", "lower", metrics.absolute_errors),
}
