"""Scores of predictions.

`y` has shape (rows,): numbers, or class indices. Predictions have shape (..., rows) for numbers
and (..., rows, classes) for probabilities, so that one call scores a whole ladder.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.options.base import Better
from stats_engine.options.fit import Task
from stats_engine.ranks import rank_rows

type Scorer = Callable[[Floats, Floats], Floats]

_SMALLEST_PROBABILITY = float(np.finfo(float).eps)  # scikit-learn's clip
#: Rows scored at a time, so that a ladder's losses stay in the processor's cache.
_BLOCK_ROWS = 8192


def round_off_variance(y: Floats) -> float:
    """Squared errors under this are round-off. It is their floor, so that exact fits tie."""
    return max(1e-13 * float(max(y.max(), -y.min())), 1e-140) ** 2


def squared_errors(y: Floats, predicted: Floats) -> Floats:
    errors = predicted - y
    return np.square(errors, out=errors)


def absolute_errors(y: Floats, predicted: Floats) -> Floats:
    return np.abs(predicted - y)


def log_losses(y: Floats, probabilities: Floats) -> Floats:
    given_to_truth = probabilities[..., np.arange(len(y)), y.astype(np.intp)]
    return -np.log(np.maximum(given_to_truth, _SMALLEST_PROBABILITY))


def brier_scores(y: Floats, probabilities: Floats) -> Floats:
    """Summed over the classes, and halved for two, which gives the usual (p - y)^2."""
    classes = probabilities.shape[-1]
    total: Floats = np.square(probabilities - (y[:, None] == np.arange(classes))).sum(axis=-1)
    return total / 2 if classes == 2 else total


def hits(y: Floats, probabilities: Floats) -> Floats:
    return np.asarray(probabilities.argmax(axis=-1) == y, dtype=float)


def auc(y: Floats, probabilities: Floats) -> Floats:
    """The area under the ROC curve; for more classes, the mean of one against the rest.

    Classes that `y` lacks are skipped. It is NaN when `y` has a single class.
    """
    present = np.unique(y).astype(np.intp)
    if len(present) < 2:
        return np.full(probabilities.shape[:-2], np.nan)
    areas = []
    for label in present[1:] if probabilities.shape[-1] == 2 else present:
        members = y == label
        count = members.sum()
        ranks = rank_rows(probabilities[..., label].reshape(-1, len(y))).ranks
        areas.append((ranks @ members - count * (count + 1) / 2) / (count * (len(y) - count)))
    return np.asarray(np.mean(areas, axis=0)).reshape(probabilities.shape[:-2])


@dataclass(frozen=True)
class Metric:
    task: Task
    better: Better
    score: Scorer
    #: For numbers: the power of the score that is a mean over the rows.
    power: int = 1

    def score_blocks(self, y: Floats, blocks: Iterable[Floats]) -> Floats:
        """The scores of predictions (models, rows, ...) that come a block of rows at a time."""
        total, start = np.zeros(1), 0
        for block in blocks:
            rows = block.shape[1]
            scores = self.score(y[start : start + rows], block)
            if block.ndim == 3:  # a metric of ranks or of the likeliest class would hide a NaN
                scores[np.isnan(block[:, 0, 0])] = np.nan
            if rows == len(y):
                return scores
            total, start = total + rows * scores**self.power, start + rows
        return np.asarray((total / len(y)) ** (1 / self.power))


def _mean_of(per_row: Scorer, row_axis: int) -> Scorer:
    def mean(y: Floats, predicted: Floats) -> Floats:
        if len(y) <= _BLOCK_ROWS:
            return np.asarray(np.add.reduce(per_row(y, predicted), axis=-1) / len(y))
        cuts = range(_BLOCK_ROWS, len(y), _BLOCK_ROWS)
        blocks = map(per_row, np.split(y, cuts), np.split(predicted, cuts, row_axis), strict=True)
        return np.asarray(sum(block.sum(axis=-1) for block in blocks) / len(y))

    return mean


_mse, _accuracy = _mean_of(squared_errors, -1), _mean_of(hits, -2)

METRICS = {
    "mse": Metric("regression", "lower", _mse),
    "rmse": Metric("regression", "lower", lambda y, predicted: np.sqrt(_mse(y, predicted)), 2),
    "mae": Metric("regression", "lower", _mean_of(absolute_errors, -1)),
    "log_loss": Metric("classification", "lower", _mean_of(log_losses, -2)),
    "error_rate": Metric("classification", "lower", lambda y, given: 1 - _accuracy(y, given)),
    "accuracy": Metric("classification", "higher", _accuracy),
    "brier": Metric("classification", "lower", _mean_of(brier_scores, -2)),
    "auc": Metric("classification", "higher", auc),
}
