"""How good the BIC engine's verdicts are, on rows that it never saw.

Run `python -m benchmarks.bic_quality STUDY [REFERENCE]`, where STUDY is `synthetic`, `real` (which
needs the folder of reference data), `noise` or `clinical`.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import stats_engine
from benchmarks.timing import print_table
from benchmarks.workloads import as_columns
from stats_engine.results.bic import BicResult

#: No constant of the engine was chosen on data from this seed.
SEED = 7_000
TRIALS = 400

#: Takes training rows and fresh ones; gives the number of features used, and the predictions.
type Selector = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple[int, np.ndarray]]


def leanpick(x, y, fresh):
    result = stats_engine.fit(as_columns(x, y), target="y", task="classification")
    predicted = result.predict(as_columns(fresh, np.zeros(len(fresh)))).predictions
    return result.verdict.complexity, np.array(predicted, int)


def l1_cross_validation(x, y, fresh):
    model = LogisticRegressionCV(l1_ratios=(1,), scoring="neg_log_loss", random_state=0)
    predicted = make_pipeline(StandardScaler(), model).fit(x, y).predict(fresh)
    return model.coef_.any(axis=0).sum(), predicted


def _wrapped(selector, x, y, fresh):
    pipeline = make_pipeline(StandardScaler(), selector, LogisticRegression()).fit(x, y)
    return selector.get_support().sum(), pipeline.predict(fresh)


def recursive_elimination(x, y, fresh):
    return _wrapped(RFECV(LogisticRegression()), x, y, fresh)


def forward_selection(x, y, fresh):
    return _wrapped(SequentialFeatureSelector(LogisticRegression(), tol=1e-3), x, y, fresh)


SELECTORS: dict[str, Selector] = {
    "leanpick": leanpick,
    "L1 `LogisticRegressionCV`": l1_cross_validation,
    "`RFECV`": recursive_elimination,
    "`SequentialFeatureSelector`": forward_selection,
}


def contest(cases) -> np.ndarray:
    """Shape (cases, selectors, 2): features used, and accuracy on the fresh rows."""
    outcomes = []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for x, y, fresh, truth in cases:
            found = [select(x, y, fresh) for select in SELECTORS.values()]
            outcomes.append([(size, np.mean(predicted == truth)) for size, predicted in found])
    return np.array(outcomes)


def cells(outcomes: np.ndarray) -> list[str]:
    return [f"{size:.1f}, {accuracy:.3f}" for size, accuracy in outcomes.mean(axis=0)]


def synthetic() -> None:
    """1,000 rows of 45 features, of which 5 to 40 are informative; scored on 20,000 fresh rows."""

    def cases(redundant_share: float):
        for informative in range(5, 41, 5):
            x, y = make_classification(
                21_000,
                45,
                n_informative=informative,
                n_redundant=round((45 - informative) * redundant_share),
                random_state=SEED + informative + round(100 * redundant_share),
            )
            yield x[:1000], y[:1000], x[1000:], y[1000:]

    kinds = {"redundant": 1.0, "half redundant, half noise": 0.5, "noise": 0.0}
    found = {name: contest(cases(share)) for name, share in kinds.items()}
    found["all 24 sets"] = np.concatenate(list(found.values()))
    rows = ([name, *cells(outcomes)] for name, outcomes in found.items())
    print_table(["The other features", *SELECTORS], rows)


def real(reference: str) -> None:
    """Five random splits of each set, with a quarter held out. Categories become dummies."""

    def row(name: str) -> list[object]:
        frame = pd.read_csv(Path(reference) / "datasets" / f"{name}.csv").dropna()
        x = pd.get_dummies(frame.iloc[:, :-1], drop_first=True).to_numpy(float)
        y = pd.factorize(frame.iloc[:, -1])[0]
        splits = StratifiedShuffleSplit(5, test_size=0.25, random_state=SEED).split(x, y)
        cases = ((x[train], y[train], x[test], y[test]) for train, test in splits)
        return [f"{name} ({x.shape[1]})", *cells(contest(cases))]

    names = "titanic saheart breast_cancer_wisconsin sonar ionosphere vehicle spam"
    print_table(["Set (columns)", *SELECTORS], map(row, names.split()))


def trials(make: Callable[[np.random.Generator], dict], **options) -> Iterator[BicResult]:
    for trial in range(TRIALS):
        yield stats_engine.fit(make(np.random.default_rng((SEED, trial))), target="y", **options)


def by_validation_alone(result: BicResult) -> bool:
    """Whether features would be named if M3's validation alone decided."""
    return bool(result.m3.features) and not result.m3.validation.ill_fitted


def share(flags) -> str:
    return f"{np.mean(list(flags)):.1%}"


def with_events(random: np.random.Generator, rows: int, rate: float) -> np.ndarray:
    return random.permutation(np.arange(rows) < rows * rate).astype(int)


def noise() -> None:
    """How often the verdict names a feature, when none is related to the target."""

    def plain(rows: int, features: int, rate: float | None, draw: str = "standard_normal"):
        def make(random):
            y = random.normal(size=rows) if rate is None else with_events(random, rows, rate)
            return as_columns(getattr(random, draw)(size=(rows, features)), y)

        return make

    def clustered(random):
        group = np.arange(600) // 10
        x = random.normal(size=(60, 10))[group] + random.normal(size=(600, 10)) / 2
        return as_columns(x, with_events(random, 60, 0.5)[group]) | {"patient": group}

    def drifting(random):
        walks = random.normal(size=(600, 11)).cumsum(axis=0)
        return as_columns(walks[:, 1:], walks[:, 0]) | {"day": np.arange(600)}

    settings = {
        "1,000 x 45": (plain(1000, 45, 0.5), {}),
        "1,000 x 5": (plain(1000, 5, 0.5), {}),
        "400 x 10, 10% events": (plain(400, 10, 0.1), {}),
        "400 x 20, 10% events, log-normal features": (plain(400, 20, 0.1, "lognormal"), {}),
        "60 x 100": (plain(60, 100, 0.5), {}),
        "100 x 10, a numeric target": (plain(100, 10, None), {}),
        "600 x 10 in 60 clusters, with `group`": (clustered, {"group": "patient"}),
        "600 x 10 random walks, with `time`": (drifting, {"time": "day"}),
    }

    def row(name: str) -> list[str]:
        make, options = settings[name]
        results = list(trials(make, **options))
        return [
            name,
            share(bool(result.m3.features) for result in results),
            share(map(by_validation_alone, results)),
            share(bool(result.verdict.features) for result in results),
        ]

    print_table(["Rows x features", "M3", "M3 if validated", "Verdict"], map(row, settings))


def clinical() -> None:
    """400 rows, 10% events, a true AUC of 0.73: how often the verdict wrongly finds nothing."""
    distance = np.sqrt(2) * ndtri(0.73)

    def row(true: int, features: int) -> list[object]:
        shift = np.where(np.arange(features) < true, distance / np.sqrt(true), 0)

        def make(random):
            y = with_events(random, 400, 0.1)
            return as_columns(random.normal(size=(400, features)) + y[:, None] * shift, y)

        def true_auc(result: BicResult) -> float:
            slopes = {int(c.term[1:]): c.estimate for c in result.model.coefficients[1:]}
            weights = np.array([slopes.get(index) or 0 for index in range(features)])
            return ndtr(weights @ shift / np.sqrt(2 * weights @ weights)) if slopes else 0.5

        split, default = list(trials(make, test_fraction=0.25)), list(trials(make))
        doubted = [r for r in default if r.verdict.features and not by_validation_alone(r)]
        return [
            f"{true} of {features}",
            share(not by_validation_alone(result) for result in split),
            share(not result.verdict.features for result in default),
            f"{np.mean([true_auc(result) for result in default]):.3f}",
            f"{len(doubted) / TRIALS:.1%}, {np.mean([true_auc(r) for r in doubted]):.3f}",
        ]

    header = ["True features", "One split, validation alone", "Verdict", "Its true AUC"]
    header += ["Named though ill-fitted: share, true AUC"]
    print_table(header, (row(*sizes) for sizes in ((1, 10), (3, 10), (5, 20))))


if __name__ == "__main__":
    studies = {study.__name__: study for study in (synthetic, real, noise, clinical)}
    studies[sys.argv[1]](*sys.argv[2:])
