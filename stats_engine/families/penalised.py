"""Linear and logistic models on all the features, under a falling penalty.

The objectives are scikit-learn's (Ridge, Lasso, LogisticRegression) on standardised inputs. Each
is a penalised quadratic, or for classes a sequence of them, so a family supplies only `minimise`.
"""

from abc import abstractmethod
from typing import Literal

import numpy as np
from scipy import linalg, special

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.datasets.encoding import encode, learn_inputs
from stats_engine.families.basis import apply_weights
from stats_engine.families.ladder import Ladder, Rung, complexity_range
from stats_engine.families.powers import power_coefficients
from stats_engine.options.fit import FitOptions
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Note
from stats_engine.results.models import Input, LinearModel
from stats_engine.runtime import Runtime

_MOST_NEWTON_STEPS = 50
#: Newton's method has arrived when a step gains less than this per row.
_ARRIVED = 1e-7
#: Keeps a Hessian definite under collinear features, far below any penalty's effect.
_JITTER = 1e-10


class PenalisedLadder(Ladder):
    """A rung's complexity is its place on the ladder, counted from 1."""

    family: Literal["ridge", "lasso"]
    levels_off = True

    def __init__(
        self,
        dataset: Dataset,
        options: FitOptions,
        runtime: Runtime,
        *,
        top: float,
        decades: int,
        per_decade: int,
    ) -> None:
        """The penalties are round numbers that fall from about `top`."""
        super().__init__(dataset, options, runtime)
        last = decades * per_decade + 1
        most = last + 2 * per_decade
        places = complexity_range(options, least=1, first=1, last=last, most=most)
        first = np.ceil(np.log10(top) * per_decade)
        powers = (first + 1 - np.array(places)) / per_decade
        self._penalties = np.array([float(f"{10**power:.2g}") for power in powers])
        self.rungs = [
            Rung(f"penalty {penalty:g}", place)
            for penalty, place in zip(self._penalties, places, strict=True)
        ]
        self.can_grow = places[-1] < most

    @abstractmethod
    def cost(self, slopes: Floats) -> float:
        """What a unit of penalty charges for these slopes."""

    @abstractmethod
    def minimise(self, factor: Floats, target: Floats, penalties: Floats, start: Floats) -> Floats:
        """For each penalty, minimise |factor @ w - target|^2 / 2 + penalty * cost(w)."""

    def penalty_scale(self, rows: int) -> float:
        """What turns a rung's penalty into one on the summed loss."""
        return 1

    def predict(self, split: Split) -> Floats:
        inputs, path = self._path(split, self._penalties)
        held = encode(inputs, self.dataset.features, split.test)
        classes = bool(self.dataset.classes)
        return np.array([apply_weights(weights, held, classes=classes) for weights in path])

    def refit(self, rung: Rung) -> tuple[LinearModel, list[Note]]:
        dataset, penalties = self.dataset, self._penalties[: self.rungs.index(rung) + 1]
        inputs, path = self._path(Split.of_all(dataset.row_count), penalties)
        weights = path[-1]
        terms = [(column, 1) for column in range(weights.shape[1] - 1)]
        model = LinearModel(
            **dataset.model_fields,
            inputs=inputs,
            family=self.family,
            penalty=penalties[-1],
            weights=weights.tolist(),
            coefficients=power_coefficients(
                inputs, terms, weights, None, dataset.classes, self.options.alpha, None
            ),
        )
        return model, []

    def _path(self, split: Split, penalties: Floats) -> tuple[list[Input], Floats]:
        """The inputs, and weights of shape (penalties, outputs, 1 + columns)."""
        inputs = learn_inputs(self.dataset.features, split.train)
        rows = np.flatnonzero(split.counts)
        design = np.vstack([np.ones(len(rows)), encode(inputs, self.dataset.features, rows)])
        y, counts = self.dataset.y[rows], split.counts[rows]
        penalties = penalties * self.penalty_scale(len(split.train))
        if self.dataset.classes:
            return inputs, self._logistic_path(design, y.astype(np.intp), counts, penalties)
        weighted, mean = design * counts, y.mean()
        start = np.zeros(len(design))
        path = self._descend(weighted @ design.T, weighted @ (y - mean), 1, penalties, start)
        path[:, 0] += mean
        return inputs, path[:, None]

    def _descend(
        self, hessian: Floats, slope: Floats, free: int, penalties: Floats, start: Floats
    ) -> Floats:
        """Minimise a quadratic that falls by `slope` at `start`. The first `free` go uncharged."""
        hessian.flat[:: len(hessian) + 1] += _JITTER * hessian.trace() / len(hessian)
        factor = np.linalg.cholesky(hessian).T
        target = factor @ start + linalg.lapack.dtrtrs(factor, slope, trans=1)[0]
        slopes = self.minimise(factor[free:, free:], target[free:], penalties, start[free:])
        left = target[:free, None] - factor[:free, free:] @ slopes.T
        return np.hstack([np.linalg.solve(factor[:free, :free], left).T, slopes])

    def _logistic_path(self, design: Floats, y: Ints, counts: Ints, penalties: Floats) -> Floats:
        """Proximal Newton steps, each rung starting from the one before.

        As in scikit-learn, two classes share one set of weights and more have one each, so that
        the penalty favours no class.
        """
        classes = int(y.max()) + 1
        own = classes if classes > 2 else 1
        truth = y == np.arange(classes)[:, None]
        weights = np.zeros((len(design), classes))
        totals = truth @ counts
        weights[0] = np.log(totals / totals[0])

        def evaluate(point: Floats) -> tuple[float, Floats]:
            logs = special.log_softmax(point.T @ design, axis=0)
            return -float((logs * truth).sum(axis=0) @ counts), np.exp(logs[-own:])

        loss, fitted = evaluate(weights)
        path = []
        for penalty in penalties:
            for _ in range(_MOST_NEWTON_STEPS):
                before, start = loss + penalty * self.cost(weights[1:]), weights[:, -own:].ravel()
                slope = (design @ ((truth[-own:] - fitted) * counts).T).ravel()
                hessian = _softmax_hessian(design, fitted, counts)
                step = self._descend(hessian, slope, own, np.array([penalty]), start)[0] - start
                for halvings in range(30):
                    weights[:, -own:] = (start + step / 2**halvings).reshape(-1, own)
                    loss, fitted = evaluate(weights)
                    gain = before - loss - penalty * self.cost(weights[1:])
                    if gain > -_ARRIVED:
                        break
                if gain < _ARRIVED * len(y):
                    break
            path.append((weights[:, 1:] - weights[:, :1]).T)
        return np.array(path)


def _softmax_hessian(design: Floats, fitted: Floats, counts: Ints) -> Floats:
    """For weights of shape (columns, classes), flattened."""
    own, width = len(fitted), len(design)
    hessian = np.empty((width, own, width, own))
    for first in range(own):
        for second in range(first + 1):
            variance = fitted[first] * ((first == second) - fitted[second]) * counts
            block = (design * variance) @ design.T
            hessian[:, first, :, second] = hessian[:, second, :, first] = block
    return hessian.reshape(width * own, -1)
