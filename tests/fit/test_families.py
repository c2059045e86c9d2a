"""Each ladder against a separate fit of every rung by scikit-learn, NumPy or statsmodels."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn import metrics
from sklearn.cluster import KMeans
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from stats_engine import fit
from stats_engine.families import build_ladder
from stats_engine.families.kmeans import line_centers, space_centers
from stats_engine.families.moments import ChebyshevGram
from stats_engine.metrics import METRICS
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime
from stats_engine.selection.designs import Design
from tests.fit.samples import codes, cubic, dataset_of, several, splits_of


def predictions_of(estimator, frame, train, test):
    x, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    pipeline = make_pipeline(StandardScaler(), estimator).fit(x[train], y[train])
    return getattr(pipeline, "predict_proba", pipeline.predict)(x[test])


@pytest.mark.parametrize("extrapolate", [False, True])
def test_polynomial_errors_equal_a_fit_for_each_degree(extrapolate):
    frame = cubic(120)
    x, y = frame.x.to_numpy(), frame.y.to_numpy()
    result = fit(frame, target="y", resamples=5, max_complexity=15, extrapolate=extrapolate)
    for split, errors in zip(splits_of(frame, resamples=5), result.errors.values, strict=True):
        train, test = split.train, split.test
        if not extrapolate:
            test = test[(x[test] >= x[train].min()) & (x[test] <= x[train].max())]
        curves = (np.polynomial.Chebyshev.fit(x[train], y[train], d) for d in range(1, 16))
        assert errors == approx([np.mean((curve(x[test]) - y[test]) ** 2) for curve in curves])


@pytest.mark.parametrize(("rows", "degree"), [(50, 0), (50, 1), (20_000, 25)])
def test_a_gram_matrix_from_moments_equals_the_plain_product(rows, degree):
    random = np.random.default_rng(0)
    basis = np.polynomial.chebyshev.chebvander(random.uniform(-1, 1, rows), degree)
    table, counts = np.c_[basis, random.normal(size=rows)], random.poisson(1, rows)
    assert ChebyshevGram(table)(counts) == approx(table.T * counts @ table, abs=1e-13 * rows)


def test_additive_polynomials_fill_gaps_from_training_rows_alone():
    frame = several()
    frame.loc[::7, "b"] = np.nan
    frame["twin"], frame["flag"] = frame.a * 2, np.where(frame.c > 5, "high", "low")
    result = fit(frame, target="y", family="polynomial", resamples=3, max_complexity=3)
    for split, errors in zip(splits_of(frame, resamples=3), result.errors.values, strict=True):
        filled = frame.fillna({"b": frame.b.iloc[split.train].median()})
        x = filled[["a", "b", "c"]].to_numpy() - [0, 50, 5]
        for degree, error in enumerate(errors, 1):
            design = np.c_[*(x**power for power in range(1, degree + 1)), frame.flag == "high"]
            line = LinearRegression().fit(design[split.train], frame.y[split.train])
            expected = np.mean((line.predict(design[split.test]) - frame.y[split.test]) ** 2)
            assert error == approx(expected)


def test_polynomial_coefficients_equal_statsmodels():
    frame = cubic()
    result = fit(frame, target="y")
    oracle = sm.OLS(frame.y.to_numpy(), np.vander(frame.x, 4, increasing=True)).fit()
    table = result.model.coefficients
    assert [term.term for term in table] == ["(intercept)", "x", "x^2", "x^3"]
    assert [term.estimate for term in table] == approx(oracle.params)
    assert [term.p for term in table] == approx(oracle.pvalues)
    assert np.array([term.interval for term in table]) == approx(oracle.conf_int())
    assert result.predict(frame).predictions == approx(oracle.fittedvalues)


@pytest.mark.parametrize("classes", [2, 3])
def test_polynomials_for_classes_equal_statsmodels(classes):
    frame = several(classes, rows=300)[["a", "y"]]
    result = fit(frame, target="y", family="polynomial", min_complexity=2, max_complexity=2)
    labels = pd.factorize(frame.y, sort=True)[0]
    oracle = sm.MNLogit(labels, np.vander(frame.a, 3, increasing=True)).fit(disp=False)
    assert np.array(result.predict(frame).probabilities) == approx(oracle.predict(), abs=1e-6)
    table = result.model.coefficients
    assert [term.estimate for term in table] == approx(oracle.params.T.ravel(), rel=1e-4)
    assert [term.se for term in table] == approx(oracle.bse.T.ravel(), rel=1e-3)


def test_degrees_that_a_resample_cannot_support_are_left_out():
    frame = cubic(60).assign(x=lambda frame: frame.x.round())
    result = fit(frame, target="y")
    assert [row.complexity for row in result.models] == [1, 2, 3, 4]
    assert "rungs_left_out" in codes(result)
    assert result.tests.critical_difference > 6  # Nemenyi still counts 25 models


def gaussian_design(model, frame):
    x = np.c_[*((frame[item.name] - item.center) / item.scale for item in model.inputs)]
    units = np.exp(-cdist(x, model.centers, "sqeuclidean") / (2 * model.width**2))
    return np.c_[np.ones(len(x)), units]


@pytest.mark.parametrize("units", [1, 6, 12, 25])
@pytest.mark.parametrize("frame", [cubic(), several()], ids=["one", "several"])
def test_rbf_weights_are_the_pseudo_inverse(frame, units):
    only = {"min_complexity": units, "max_complexity": units}
    result = fit(frame, target="y", family="rbf", resamples=2, **only)
    design = gaussian_design(result.model, frame)
    expected = design @ np.linalg.lstsq(design, frame.y, rcond=1e-12)[0]
    assert result.predict(frame).predictions == approx(expected, abs=1e-6 if units < 25 else 5e-3)
    if len(result.model.inputs) == 1:
        width = result.model.width * result.model.inputs[0].scale
        assert width == approx(np.ptp(frame.x) / np.sqrt(2 * units))


@pytest.mark.parametrize("design", [Design("bootstrap"), Design("time_series")], ids=str)
def test_a_resample_of_rbf_predicts_as_a_fit_on_its_rows_alone(design):
    """A time series predicts far beyond its training range."""
    frame = cubic(300).sort_values("x").assign(day=range(300))
    options = {"features": ["x"], "time": "day" if design.name == "time_series" else None}
    short = FitOptions(target="y", max_complexity=8)
    ladder = build_ladder("rbf", dataset_of(frame, **options), short, Runtime())
    for split in splits_of(frame, design, resamples=3, **options):
        training = dataset_of(frame.iloc[split.train], features=["x"])
        alone = build_ladder("rbf", training, short, Runtime())
        for rung, predicted in zip(ladder.rungs, ladder.predict(split), strict=True):
            model, rows = alone.refit(rung)[0], frame.iloc[split.train]
            weights = np.linalg.lstsq(gaussian_design(model, rows), rows.y)[0]
            expected = gaussian_design(model, frame.iloc[split.test]) @ weights
            assert predicted == approx(expected, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("metric", ["mse", "rmse", "mae"])
def test_scores_by_blocks_equal_those_of_the_whole(metric):
    y, *predictions = np.random.default_rng(0).normal(size=(4, 50))
    blocks = np.array_split(predictions, [20, 45], axis=1)
    whole = METRICS[metric].score(y, np.array(predictions))
    assert METRICS[metric].score_blocks(y, blocks) == approx(whole)


def test_rbf_for_classes_equals_scikit_learn():
    frame = several(2)
    result = fit(frame, target="y", family="rbf", resamples=3, min_complexity=4, max_complexity=4)
    design = gaussian_design(result.model, frame)[:, 1:]
    oracle = LogisticRegression(alpha=0, solver="newton-cholesky", tol=1e-10).fit(design, frame.y)
    probabilities = np.array(result.predict(frame).probabilities)
    assert probabilities == approx(oracle.predict_proba(design), abs=1e-6)


@pytest.mark.parametrize("columns", [1, 4])
def test_kmeans_is_about_as_tight_as_scikit_learn(columns):
    random = np.random.default_rng(0)
    points, weights = random.gamma(2, size=(400, columns)), random.integers(1, 4, 400)
    points = points[points[:, 0].argsort()]
    sizes = range(1, 13)
    if columns == 1:
        layers = line_centers(points[:, 0], weights, sizes)
    else:
        layers = space_centers(points.T, weights, sizes, seed=0)
    for size, centers in zip(sizes, layers, strict=True):
        oracle = KMeans(size, n_init=1, random_state=0).fit(points, sample_weight=weights)
        assert weights @ cdist(points, centers, "sqeuclidean").min(axis=1) < 1.2 * oracle.inertia_


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("family", ["tree", "knn", "boosting"])
def test_each_rung_predicts_as_its_recipe_does(family, classes):
    frame = several(classes)
    limit = {"max_complexity": 10} if family == "boosting" else {}
    ladder = build_ladder(family, dataset_of(frame), FitOptions(target="y", **limit), Runtime())
    (split,) = splits_of(frame, resamples=1)
    for rung, predicted in zip(ladder.rungs, ladder.predict(split), strict=True):
        recipe, _ = ladder.refit(rung)
        module, _, name = recipe.estimator.rpartition(".")
        estimator = getattr(import_module(module), name)(**recipe.parameters)
        assert predicted == approx(predictions_of(estimator, frame, split.train, split.test)), rung


def penalised(family, classes, alpha):
    if not classes:
        return Ridge(alpha) if family == "ridge" else Lasso(alpha, tol=1e-12, max_iter=10**6)
    if family == "ridge":
        return LogisticRegression(alpha=alpha, solver="newton-cg", tol=1e-10)
    options = {"solver": "saga", "tol": 1e-8, "max_iter": 10**5, "random_state": 0}
    return LogisticRegression(alpha=alpha, l1_ratio=1, **options)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("family", ["ridge", "lasso"])
def test_penalised_paths_equal_scikit_learn(family, classes):
    frame = several(classes)
    frame.insert(0, "near_a", frame.a + frame.c / 20 + np.sin(frame.b) / 3)
    ladder = build_ladder(family, dataset_of(frame), FitOptions(target="y"), Runtime())
    (split,) = splits_of(frame, resamples=1)
    # saga stops early, with the wrong intercept, while every slope is zero.
    first = 5 if family == "lasso" and classes else 0
    for rung, predicted in list(zip(ladder.rungs, ladder.predict(split), strict=True))[first::3]:
        oracle = penalised(family, classes, float(rung.name.split()[1]))
        assert predicted == approx(predictions_of(oracle, frame, split.train, split.test), abs=1e-4)

    result, rows = fit(frame, target="y", family=family, resamples=4), np.arange(len(frame))
    expected = predictions_of(penalised(family, classes, result.model.penalty), frame, rows, rows)
    ours = result.predict(frame)
    assert np.array(ours.probabilities or ours.predictions) == approx(expected, abs=1e-4)


def test_lasso_coefficients_are_in_original_units():
    frame = several()
    result = fit(frame, target="y", family="lasso")
    intercept, *slopes = (term.estimate for term in result.model.coefficients)
    by_hand = intercept + frame[["a", "b", "c"]].to_numpy() @ slopes
    assert result.predict(frame).predictions == approx(by_hand)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("rows", [60, 20_000])
def test_metrics_equal_scikit_learn(classes, rows):
    random = np.random.default_rng(0)
    y, guess = random.integers(classes, size=rows), random.normal(size=rows)
    shares = random.integers(1, 4, (rows, classes))
    shares = shares / shares.sum(axis=1, keepdims=True)
    scores = shares[:, 1] if classes == 2 else shares
    expected = {
        "mse": metrics.mean_squared_error(y, guess),
        "rmse": metrics.root_mean_squared_error(y, guess),
        "mae": metrics.mean_absolute_error(y, guess),
        "log_loss": metrics.log_loss(y, shares),
        "accuracy": metrics.accuracy_score(y, shares.argmax(axis=1)),
        "error_rate": metrics.zero_one_loss(y, shares.argmax(axis=1)),
        "brier": metrics.brier_score_loss(y, scores),
        "auc": metrics.roc_auc_score(y, scores, multi_class="ovr"),
    }
    for name, metric in METRICS.items():
        predicted = guess if metric.task == "regression" else shares
        assert metric.score(y.astype(float), predicted[None]) == approx([expected[name]]), name
