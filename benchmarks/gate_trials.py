"""Simulated data, and the scores and predictions of real learners on it, for the gate's study."""

import itertools
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import signal, special
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.gate_learners import least_squares, neighbours, tree

#: Each learner, and the features that it sees.
LEARNERS = {
    "linear": (least_squares, [0, 1, 2]),
    "linear, 2 features": (least_squares, [0, 1]),
    "tree": (partial(tree, depth=3), [0, 1, 2]),
    "5-NN": (partial(neighbours, k=5), [0, 1, 2]),
    "1-NN": (partial(neighbours, k=1), [0, 1]),
    "1-NN, other features": (partial(neighbours, k=1), [0, 2]),
}
GROUPS, GROUP_SIZE = 4000, 50
PAIRS = [(0, 1), (0, 2), (0, 3), (2, 3), (2, 4), (0, 4), (4, 5)]


@dataclass(frozen=True)
class World:
    """Three normal features and a target that is partly linear in them."""

    rows: int
    slopes: tuple[float, float, float]
    curve: float
    noise: float

    def signal(self, x):
        return x @ self.slopes + self.curve * np.sin(2 * x[..., 0]) * x[..., 1]

    def target(self, x, random, classes):
        y = self.signal(x) + self.noise * random.standard_normal(x.shape[:-1])
        return (y > 0).astype(float) if classes else y


def _scores(x, y, counts, test, classes):
    """Each learner's error rate or mean squared error, shape (learners, resamples)."""
    scores = []
    for learn, features in LEARNERS.values():
        predicted = learn(x[:, features], y, counts, test)
        losses = (predicted > 0.5) != y[test[1]] if classes else np.square(predicted - y[test[1]])
        scores.append(np.bincount(test[0], losses) / np.bincount(test[0]))
    return scores


def _splits(rows, random):
    def shuffles(count):
        return random.permuted(np.tile(np.arange(rows), (count, 1)), axis=1)

    def folds(count, repeats):
        return (shuffles(repeats)[:, None] % count != np.arange(count)[:, None]).reshape(-1, rows)

    return {
        "10-fold": folds(10, 10),
        "5-fold": folds(5, 4),
        "2-fold": folds(2, 5),
        "leave-one-out": ~np.eye(rows, dtype=bool),
        "holdout": shuffles(50) >= rows // 4,
        "bootstrap": random.multinomial(rows, np.full(rows, 1 / rows), 60),
    }


def resampled_scores(world, classes, trials, random):
    """Per kind of split, scores of shape (learners, trials, resamples). A trial is a data set."""
    scores = []
    for _ in range(trials):
        x = random.standard_normal((world.rows, 3))
        splits = _splits(world.rows, random)
        counts = np.vstack(list(splits.values())).astype(int)
        y = world.target(x, random, classes)
        scores.append(_scores(x, y, counts, np.nonzero(counts == 0), classes))
    ends = np.cumsum([len(part) for part in splits.values()])
    return dict(zip(splits, np.split(np.stack(scores, axis=1), ends[:-1], axis=2), strict=True))


def drift(shape, persistence, random):
    """Stationary AR(1) series of unit variance along the last axis."""
    shocks = random.standard_normal(shape)
    shocks[..., 1:] *= np.sqrt(1 - persistence**2)
    return signal.lfilter([1], [1, -persistence], shocks)


def backtest_scores(world, periods, persistence, trials, random, *, size=6, warm_up=10):
    """Scores of learners refitted before each period on all earlier ones, as the inputs drift."""
    period = np.arange((warm_up + periods) * size) // size - warm_up
    counts = (period < np.arange(periods)[:, None]).astype(int)
    test = np.nonzero(period == np.arange(periods)[:, None])
    scores = []
    for _ in range(trials):
        shift = drift((3, warm_up + periods), persistence, random).T.repeat(size, axis=0)
        x = 0.7 * (shift + random.standard_normal(shift.shape))
        scores.append(_scores(x, world.target(x, random, False), counts, test, False))
    return np.stack(scores, axis=1)


def _trained(x, y, classes):
    models = (
        [
            LogisticRegression(),
            DecisionTreeClassifier(min_samples_leaf=30),
            KNeighborsClassifier(25),
        ]
        if classes
        else [LinearRegression(), DecisionTreeRegressor(min_samples_leaf=15), KNeighborsRegressor()]
    )
    # The fourth is the nightly case: the first model again, on a little less data.
    again = type(models[0])().fit(x[: len(x) * 4 // 5], y[: len(x) * 4 // 5])
    return [*(model.fit(x, y) for model in models), again]


POPULATION_PAIRS = [*itertools.combinations(range(3), 2), (0, 3)]


def population(world, random, *, positives=None, tails=None, shared=0.0):
    """The truth and four trained models' predictions, on rows to draw test sets from.

    `positives` is about the share of the positive class, for classification. `tails` gives the
    noise Student's t distribution. `shared` is the share of variance that a group has in common.
    """

    def draw(groups, size):
        def normal(*width):
            common = random.standard_normal((groups, 1, *width))
            own = random.standard_normal((groups, size, *width))
            return (np.sqrt(shared) * common + np.sqrt(1 - shared) * own).reshape(-1, *width)

        x, noise = normal(3), normal()
        if tails:
            noise = special.stdtrit(tails, special.ndtr(noise))
        y = world.signal(x) + world.noise * noise
        return x, y if positives is None else (y > np.quantile(y, 1 - positives)).astype(float)

    models = _trained(*draw(1000, 1), classes=positives is not None)
    x, y = draw(GROUPS, GROUP_SIZE)
    predictions = [m.predict(x) if positives is None else m.predict_proba(x)[:, 1] for m in models]
    return y, np.array(predictions)


def monitored_scores(world, periods, persistence, trials, random, *, size=20):
    """Mean absolute errors per period of models trained once, as one input drifts."""
    x = random.standard_normal((1000, 3))
    models = _trained(x, world.target(x, random, False), classes=False)
    # Predicting is the slow part, so each period draws its rows from a pool at its level of drift.
    levels = np.linspace(-4, 4, 81)
    x = random.standard_normal((len(levels), 500, 3))
    x[..., 1] = 0.5 * x[..., 1] + levels[:, None] * 0.7 + 1
    x = x.reshape(-1, 3)
    y = world.target(x, random, False)
    errors = np.array([np.abs(model.predict(x) - y) for model in models])
    level = np.minimum(levels.searchsorted(drift((trials, periods), persistence, random)), 80)
    rows = level[..., None] * 500 + random.integers(500, size=(trials, periods, size))
    return np.array([error[rows].mean(axis=-1) for error in errors])
