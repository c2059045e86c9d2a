"""Scores on held-out rows, and whether a model predicts them better than the intercept alone.

Held-out rows come in parts: one for a single split, one for each fold of a cross-validation.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from scipy import special

from stats_engine import metrics
from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.parallel import map_in_order
from stats_engine.ranks import rank_rows
from stats_engine.regression.terms import predictions
from stats_engine.results.bic import Scores as ScoreFields
from stats_engine.results.bic import Validation
from stats_engine.runtime import Runtime
from stats_engine.selection.bic.procedure import Selection

type Scores = dict[str, float | None]
#: Takes one model's weights from a part.
type Pick = Callable[[Part], Floats]

_BATCH_VALUES = 65_536
#: Neighbours in time are alike, so the rows are tested as about this many consecutive blocks.
_TIME_BLOCKS, _FEWEST_BLOCK_ROWS = 20, 5
#: Far beyond the training range, predictions can be so large that their squares overflow.
_WILDEST = 1e75


@dataclass(frozen=True)
class Part:
    """Held-out rows, and the weights of the models that were selected without them."""

    rows: Ints
    design: Floats
    #: Shape (rungs, outcomes, columns).
    ladder: Floats
    m1: Floats
    m3: Floats
    #: Those of the model with the kept features alone, and with the intercept alone.
    baseline: Floats
    null: Floats

    @staticmethod
    def of(selection: Selection, rows: Ints) -> Part:
        ladder = np.array([fit.weights for fit in selection.fits])
        return Part(
            rows=rows,
            design=selection.terms.design_of(rows),
            ladder=ladder,
            m1=ladder[selection.first],
            m3=selection.m3.fit.weights,
            baseline=selection.criterion.baseline.weights,
            null=selection.terms.problem.null_weights(),
        )

    def rung(self, place: int) -> Floats:
        """A ladder on fewer rows may end sooner; its top then stands for the rungs above."""
        return np.asarray(self.ladder[min(place, len(self.ladder) - 1)])


class HeldOut:
    def __init__(self, dataset: Dataset, parts: Sequence[Part], runtime: Runtime) -> None:
        self._dataset, self._parts, self._runtime = dataset, parts, runtime
        rows = np.concatenate([part.rows for part in parts])
        self.rows, self._y = len(rows), dataset.y[rows]
        self.single = len(parts) == 1
        self._units = _units(dataset, parts)
        # In k-fold cross-validation two rows meet twice, once as each one's teacher. Without an
        # association that doubles the variance of a linear model's statistic.
        self._overlap = 1 if self.single or dataset.periods is not None else 2

    def scores(self, picks: Sequence[Pick]) -> list[Scores]:
        """Each model's scores over all parts. The AUC is the mean of the parts' own."""
        size = max(1, _BATCH_VALUES // self.rows)
        batches = [picks[start : start + size] for start in range(0, len(picks), size)]
        found = map_in_order(self._scores, batches, self._runtime, task_size=4 * self.rows)
        return [scores for batch in found for scores in batch]

    def validate(self, pick: Pick, scores: Scores, alpha: float) -> Validation:
        loss = float(self._losses(pick).mean())
        null_loss = float(self._losses(lambda part: part.null).mean())
        p = self.association_p(pick)
        return Validation(
            **{name: scores.get(name) for name in ScoreFields.model_fields},
            method="holdout" if self.single else "cross_validation",
            rows=self.rows,
            loss=loss,
            null_loss=null_loss,
            p=p,
            ill_fitted=loss >= null_loss * (1 - 1e-6) and p > alpha,
        )

    def p_of_higher_loss(self, pick: Pick, other: Pick) -> float:
        """A one-sided paired t test."""
        return self._p_of_positive_sum(self._losses(pick) - self._losses(other))

    def p_of_gain_on_baseline(self) -> float:
        """Whether M3 departs from the baseline toward the truth (Clark and West 2007)."""
        errors, departures = [], []
        for y, (m3, baseline) in self._predicted([attrgetter("m3"), attrgetter("baseline")]):
            truth = y[:, None] == np.arange(m3.shape[1]) if self._dataset.classes else y
            errors.append((truth - baseline).reshape(len(y), -1).T)
            departures.append((m3 - baseline).reshape(len(y), -1).T)
        return self._p_of_positive_sum(self._products(errors, departures))

    def _predicted(self, picks: Sequence[Pick]) -> Iterator[tuple[Floats, Floats]]:
        classes = bool(self._dataset.classes)
        for part in self._parts:
            weights = np.array([pick(part) for pick in picks])
            predicted = predictions(weights, part.design, classes=classes)
            if not classes:
                np.clip(predicted, -_WILDEST, _WILDEST, out=predicted)
            yield self._dataset.y[part.rows], predicted

    def _scores(self, picks: Sequence[Pick]) -> list[Scores]:
        parts = list(self._predicted(picks))

        def mean(per_row: metrics.Scorer) -> Floats:
            return np.asarray(sum(per_row(*part).sum(axis=-1) for part in parts) / self.rows)

        columns: dict[str, Floats | None]
        if self._dataset.classes:
            loss = mean(metrics.log_losses)
            ranked = [(y, predicted) for y, predicted in parts if y.min() < y.max()]
            areas = [metrics.auc(*part) for part in ranked]
            columns = {
                "accuracy": mean(metrics.hits),
                "auc": np.average(areas, 0, [len(y) for y, _ in ranked]) if ranked else None,
                "log_loss": loss,
                "deviance": 2 * self.rows * loss,
            }
        else:
            mse, floor = mean(metrics.squared_errors), metrics.round_off_variance(self._y)
            mse[mse < floor] = 0
            spread = self._y.var()
            columns = {"mse": mse, "r2": 1 - mse / spread if spread > floor else None}
        return [
            {name: None if found is None else float(found[at]) for name, found in columns.items()}
            for at in range(len(picks))
        ]

    def _losses(self, pick: Pick) -> Floats:
        loss = metrics.log_losses if self._dataset.classes else metrics.squared_errors
        return np.concatenate([loss(y, predicted[0]) for y, predicted in self._predicted([pick])])

    def association_p(self, pick: Pick) -> float:
        """Mann and Whitney's test, or for numbers that of the correlation, summed over the parts.

        Both are sums of products whose variance under permutation is known (Hoeffding 1951).
        """
        givens, truths, variance = [], [], 0.0
        for y, predicted in self._predicted([pick]):
            given, truth = self._centred(y, predicted[0])
            spread = float(((given @ given.T) * (truth @ truth.T)).sum()) / max(len(y) - 1, 1)
            # Each part counts by its rows, whatever the size of its predictions.
            givens.append(given * (math.sqrt(len(y) / spread) if spread > 0 else 0))
            truths.append(truth)
            variance += len(y) * (spread > 0)
        products = self._products(givens, truths)
        if self._units is not None or not variance:
            return self._p_of_positive_sum(products)
        return float(special.ndtr(-products.sum() / math.sqrt(variance * self._overlap)))

    def _products(self, firsts: list[Floats], seconds: list[Floats]) -> Floats:
        """Each row's sum of products. Each list has an array (outcomes, rows) for every part."""
        first, second = np.concatenate(firsts, axis=1), np.concatenate(seconds, axis=1)
        if (blocks := self._units) is not None and self._dataset.groups is None:
            # Unrelated series drift together for long stretches, but not block after block.
            means = np.array([np.bincount(blocks, values) for values in first])
            first -= (means / np.bincount(blocks))[:, blocks]
        return np.asarray((first * second).sum(axis=0))

    def _centred(self, y: Floats, predicted: Floats) -> tuple[Floats, Floats]:
        if not self._dataset.classes:
            pair = [values - values[0] for values in (predicted, y)]
            given, truth = ((values - values.mean())[None] for values in pair)
            return given / (np.abs(given).max() or 1), truth / (np.abs(truth).max() or 1)
        labels = np.arange(predicted.shape[1])[int(predicted.shape[1] == 2) :]
        members = y == labels[:, None]
        shares = members.mean(axis=1, keepdims=True)
        truth = (members - shares) / np.maximum(shares * (1 - shares), 1e-12)
        return rank_rows(predicted.T[labels]).ranks - (len(y) + 1) / 2, truth

    def _p_of_positive_sum(self, values: Floats) -> float:
        """A t test over the independent units: groups, blocks of time, or else rows."""
        sums = values if self._units is None else np.bincount(self._units, values)
        if len(sums) < 2 or not sums.any():
            return 1.0
        sums = sums / np.abs(sums).max()
        error = max(float(sums.std(ddof=1)) * math.sqrt(self._overlap / len(sums)), 1e-300)
        return float(special.stdtr(len(sums) - 1, -sums.mean() / error))


def _units(dataset: Dataset, parts: Sequence[Part]) -> Ints | None:
    if dataset.groups is not None:
        labels = [dataset.groups[part.rows] for part in parts]
    elif dataset.periods is not None:
        labels = []
        for part in parts:
            rows = len(part.rows)
            count = max(1, min(_TIME_BLOCKS // len(parts), rows // _FEWEST_BLOCK_ROWS))
            labels.append(part.rows[0] + np.arange(rows) * count // rows)
    else:
        return None
    return np.unique(np.concatenate(labels), return_inverse=True)[1]
