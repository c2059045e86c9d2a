"""The same work as leanpick's, done the usual way with other libraries."""

import contextlib
import io

import numpy as np
lazy import autorank
lazy import pingouin
lazy import scikit_posthocs
lazy from scipy import stats
lazy from sklearn.cluster import KMeans
lazy from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
lazy from sklearn.feature_selection import mutual_info_classif
lazy from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
lazy from sklearn.metrics import f1_score, roc_auc_score
lazy from sklearn.model_selection import GridSearchCV, train_test_split
lazy from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
lazy from sklearn.pipeline import Pipeline
lazy from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler
lazy from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor


def with_autorank(frame):
    with contextlib.redirect_stdout(io.StringIO()):
        return autorank.autorank(frame, order="ascending")


def with_pingouin(frame):
    """The checks, both omnibus tests and Nemenyi's. It runs no paired tests."""
    return (
        pingouin.normality(frame),
        pingouin.rm_anova(frame, correction=len(frame) >= frame.shape[1]),
        pingouin.friedman(frame),
        scikit_posthocs.posthoc_nemenyi_friedman(frame),
    )


def polynomial_search(x, y, splits):
    steps = [("scale", MinMaxScaler((-1, 1))), ("powers", PolynomialFeatures(include_bias=False))]
    pipeline = Pipeline([*steps, ("line", LinearRegression())])
    grid = {"powers__degree": range(1, 26)}
    return GridSearchCV(pipeline, grid, cv=splits, scoring="neg_mean_squared_error").fit(x, y)


def chebyshev_loop(x, y, splits):
    x = x[:, 0]
    return [
        np.mean((np.polynomial.Chebyshev.fit(x[train], y[train], degree)(x[test]) - y[test]) ** 2)
        for train, test in splits
        for degree in range(1, 26)
    ]


def kmeans_with_pinv(x, y, splits):
    def design(points, centers, width):
        return np.c_[np.ones(len(points)), np.exp(-((points - centers.T) ** 2) / (2 * width**2))]

    errors = []
    for train, test in splits:
        for units in range(1, 26):
            centers = KMeans(units, n_init=1, random_state=0).fit(x[train]).cluster_centers_
            width = np.ptp(x[train]) / np.sqrt(2 * units)
            weights = np.linalg.pinv(design(x[train], centers, width)) @ y[train]
            errors.append(np.mean((design(x[test], centers, width) @ weights - y[test]) ** 2))
    return errors


def ladder_search(result, x, y, splits):
    """A grid search over the rungs of `result`, with the same estimator and settings."""
    family, classes = result.settings["family"], bool(result.model.classes)
    fixed = getattr(result.model, "parameters", {})
    numbers = [row.name.removeprefix("penalty ").split()[0] for row in result.models]
    match family:
        case "tree":
            kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
            estimator, name = kind(**fixed), "max_leaf_nodes"
        case "knn":
            estimator = KNeighborsClassifier() if classes else KNeighborsRegressor()
            name = "n_neighbors"
        case "boosting":
            kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
            estimator, name = kind(**fixed), "max_iter"
        case "ridge":
            estimator, name = LogisticRegression() if classes else Ridge(), "alpha"
        case "lasso":  # liblinear is scikit-learn's quickest solver for it
            estimator = LogisticRegression(l1_ratio=1, solver="liblinear") if classes else Lasso()
            name = "alpha"
    grid = {f"model__{name}": list(map(float if name == "alpha" else int, numbers))}
    pipeline = Pipeline([("scale", StandardScaler()), ("model", estimator)])
    scoring = "neg_log_loss" if classes else "neg_mean_squared_error"
    return GridSearchCV(pipeline, grid, cv=splits, scoring=scoring, refit=False).fit(x, y)


def logistic_loop(x, y):
    """The sizes of M1 and M2. It builds no M3, computes no AUC and validates nothing."""
    train, test, y_train, y_test = train_test_split(x, y, stratify=y, random_state=0)
    scaler = StandardScaler().fit(train)
    train, test = scaler.transform(train), scaler.transform(test)
    order = np.argsort(-mutual_info_classif(train, y_train, random_state=0))
    train, test = train[:, order], test[:, order]
    criteria, accuracies = [], []
    for size in range(1, x.shape[1] + 1):
        model = LogisticRegression(alpha=0).fit(train[:, :size], y_train)
        margins = (2 * y_train - 1) * (train[:, :size] @ model.coef_[0] + model.intercept_)
        criteria.append(2 * np.logaddexp(0, -margins).sum() + (size + 1) * np.log(len(train)))
        accuracies.append(np.mean(model.predict(test[:, :size]) == y_test))
    return int(np.argmin(criteria)) + 1, int(np.argmax(accuracies)) + 1


def scipy_bootstrap(data, metric, resamples=1000):
    """One-sided 95% bounds on the gap. Percentiles are far faster than SciPy's default, BCa."""
    score = roc_auc_score if metric == "auc" else f1_score
    pair = [data[name] > 0.5 if metric == "f1" else data[name] for name in ("v1", "v2")]
    return stats.bootstrap(
        (data["y"], *pair),
        lambda y, baseline, candidate: score(y, baseline) - score(y, candidate),
        n_resamples=resamples,
        batch=20,
        vectorized=False,
        paired=True,
        confidence_level=0.9,
        method="percentile",
        rng=0,
    ).confidence_interval
