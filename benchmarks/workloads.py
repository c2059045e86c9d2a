"""The jobs that `benchmarks.speed` times, each with its data, its peers and their floors."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.datasets import make_classification, make_friedman1

import stats_engine
from benchmarks import peers
from benchmarks.curves import FRESH, draw
from stats_engine.datasets.dataset import Dataset
from stats_engine.resampling.splits import Resampler
from stats_engine.selection.designs import Design


class Peer(NamedTuple):
    name: str
    run: Callable[[], object]
    floor: float
    #: What a script would import for it.
    modules: str = "sklearn.linear_model, sklearn.model_selection"


@dataclass(frozen=True)
class Workload:
    name: str
    kind: str
    frame: pd.DataFrame
    options: dict[str, object]
    peers: list[Peer]


def matrix(rows, models, seed=11):
    """Skewed errors, which send autorank down Friedman's route: by far its quicker one."""
    random = np.random.default_rng(seed)
    logs = random.normal(0, 0.5, (rows, 1)) + random.normal(0, 0.3, (rows, models))
    return pd.DataFrame(np.exp(logs) * np.linspace(2, 1, models)).add_prefix("model ").round(6)


def normal_matrix(seed=1):
    """30 x 25 errors that pass autorank's checks, so that it runs an ANOVA and Tukey's test."""
    errors = np.random.default_rng(seed).normal(np.linspace(2, 1, 25), 0.2, (30, 25))
    return pd.DataFrame(errors).add_prefix("model ").round(6)


def curve(rows, seed=11):
    return pd.DataFrame(draw(np.random.default_rng(seed), FRESH["damped wave"], rows, 0.2)).round(6)


def as_columns(x, y):
    return {f"x{index}": column.copy() for index, column in enumerate(x.T)} | {"y": y}


def with_features(rows, *, classes, seed=11):
    x, y = make_friedman1(rows, noise=1, random_state=seed)
    return pd.DataFrame(as_columns(x, (y > 14) * 1 if classes else y)).round(6)


def two_classes(rows, features=45, seed=11):
    """15 informative features, 10 combinations of those, and noise."""
    x, y = make_classification(rows, features, n_informative=15, n_redundant=10, random_state=seed)
    return pd.DataFrame(as_columns(x, y))


def predictions(rows, seed=11):
    """The truth, with a positive share of about a fifth, and two models' probabilities."""
    random = np.random.default_rng(seed)
    logit = random.normal(-2, 2, rows)
    v1, v2 = expit(logit + random.normal(0, 0.6, (2, rows)))
    return {"y": (random.random(rows) < expit(logit)).astype(int), "v1": v1, "v2": v2}


def on_our_resamples(peer, frame, resamples=30):
    """The peer, bound to the features, the target and the very bootstraps that a fit draws."""
    x, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    dataset = Dataset("y", y.astype(float), ("0", "1") if y.dtype == int else None, ())
    resampler = Resampler(dataset, Design("bootstrap"), resamples=resamples, seed=0)
    splits = [(split.train, split.test) for split in map(resampler.split, range(resamples))]
    return partial(peer, x, y, splits)


def comparisons() -> Iterator[Workload]:
    peer = Peer("autorank", partial(peers.with_autorank, normal_matrix()), 30, "autorank")
    options = {"better": "lower"}
    yield Workload("compare, 30 x 25, normal", "compare", normal_matrix(), options, [peer])
    for rows, models in ((10, 5), (30, 25), (100, 1000), (100_000, 10)):
        frame = matrix(rows, models)
        if rows <= 30:
            floor = 30 if rows == 30 else 2
            peer = Peer("autorank", partial(peers.with_autorank, frame), floor, "autorank")
        else:
            run = partial(peers.with_pingouin, frame)
            peer = Peer("pingouin, scikit-posthocs", run, 10, "pingouin, scikit_posthocs")
        yield Workload(f"compare, {rows:,} x {models:,}", "compare", frame, options, [peer])


def polynomials() -> Iterator[Workload]:
    for rows, search_floor, loop_floor in ((100, 2, 2), (1000, 150, 20), (100_000, 25, 2)):
        frame = curve(rows)
        rivals = [
            Peer("GridSearchCV", on_our_resamples(peers.polynomial_search, frame), search_floor),
            Peer(
                "Chebyshev.fit", on_our_resamples(peers.chebyshev_loop, frame), loop_floor, "numpy"
            ),
        ]
        yield Workload(f"polynomial, {rows:,} rows", "fit", frame, {"target": "y"}, rivals)


def networks() -> Iterator[Workload]:
    for rows, floor in ((100, 2), (1000, 8), (100_000, 8)):
        frame, options = curve(rows), {"target": "y", "family": "rbf"}
        run = on_our_resamples(peers.kmeans_with_pinv, frame)
        peer = Peer("KMeans, pinv", run, floor, "sklearn.cluster")
        yield Workload(f"rbf, {rows:,} rows", "fit", frame, options, [peer])


def bic() -> Iterator[Workload]:
    for rows, features in ((1000, 45), (50_000, 45), (2000, 500)):
        frame = two_classes(rows, features)
        run = partial(peers.logistic_loop, frame.drop(columns="y").to_numpy(), frame.y.to_numpy())
        peer = Peer("scikit-learn's loop", run, 8)
        yield Workload(f"BIC, {rows:,} x {features}", "fit", frame, {"target": "y"}, [peer])


def gates() -> Iterator[Workload]:
    options = {"target": "y", "baseline": "v1", "candidate": "v2", "margin": 0.01}
    for rows, floor in ((2000, 2), (100_000, 20)):
        data = predictions(rows)
        for metric in ("auc", "f1"):
            run = partial(peers.scipy_bootstrap, data, metric)
            peer = Peer("SciPy's bootstrap", run, floor, "scipy.stats, sklearn.metrics")
            name = f"gate on {metric.upper()}, {rows:,} rows"
            yield Workload(name, "gate", pd.DataFrame(data), options | {"metric": metric}, [peer])


def ladders() -> Iterator[Workload]:
    """Fewer resamples than usual, on both sides, keep the peers' time within reason."""
    for family in ("tree", "knn", "ridge", "lasso", "boosting"):
        for rows, resamples, classes in ((1000, 10, False), (1000, 10, True), (20_000, 2, True)):
            frame = with_features(rows, classes=classes)
            options = {"target": "y", "family": family, "resamples": resamples}
            search = partial(peers.ladder_search, stats_engine.fit(frame, **options))
            peer = Peer("GridSearchCV", on_our_resamples(search, frame, resamples), 3)
            name = f"{family}, {'classes' if classes else 'numbers'}, {rows:,} x 10"
            yield Workload(name, "fit", frame, options, [peer])


GROUPS = {
    group.__name__: group for group in (comparisons, polynomials, networks, bic, gates, ladders)
}
