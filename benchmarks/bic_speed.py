"""The whole BIC job against scikit-learn's mutual information and one regression for each rung.

Run `python -m benchmarks.bic_speed`. Both sides get one core.
"""

import warnings
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.timing import Race, run_races
from stats_engine.fitting import run_fit
from stats_engine.options.fit import FitOptions
from stats_engine.results.bic import BicResult
from stats_engine.runtime import Runtime

SIZES = ((1_000, 45), (50_000, 45), (2_000, 500))
FLOOR = 8


def make_data(rows: int, features: int, seed: int = 2027) -> tuple[np.ndarray, np.ndarray]:
    """Two classes; 15 informative features, 10 combinations of those, and noise."""
    return make_classification(rows, features, n_informative=15, n_redundant=10, random_state=seed)


def as_columns(x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    """The table that leanpick takes, with the target `y`."""
    return {f"x{index}": column.copy() for index, column in enumerate(x.T)} | {"y": y}


def ours(table: dict[str, np.ndarray], threads: int = 1) -> BicResult:
    return run_fit(table, FitOptions(target="y"), Runtime(threads=threads))


def peer(x: np.ndarray, y: np.ndarray) -> tuple[int, int]:
    """The sizes of M1 and M2. It builds no M3, computes no AUC and validates nothing."""
    train, test, y_train, y_test = train_test_split(x, y, stratify=y, random_state=0)
    scaler = StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    order = np.argsort(-mutual_info_classif(train, y_train, random_state=0))
    train, test = train[:, order], test[:, order]
    criteria, accuracies = [], []
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        for size in range(1, x.shape[1] + 1):
            model = LogisticRegression(alpha=0).fit(train[:, :size], y_train)
            margins = (2 * y_train - 1) * (train[:, :size] @ model.coef_[0] + model.intercept_)
            criteria.append(2 * np.logaddexp(0, -margins).sum() + (size + 1) * np.log(len(train)))
            accuracies.append(np.mean(model.predict(test[:, :size]) == y_test))
    return int(np.argmin(criteria)) + 1, int(np.argmax(accuracies)) + 1


def races() -> Iterator[Race]:
    for rows, features in SIZES:
        x, y = make_data(rows, features)
        yield Race(
            work=f"BIC, {rows:,} x {features}",
            peer_name="scikit-learn's loop",
            ours=partial(ours, as_columns(x, y)),
            peer=partial(peer, x, y),
            floor=FLOOR,
        )


if __name__ == "__main__":
    run_races(races())
