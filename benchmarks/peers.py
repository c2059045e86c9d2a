"""The same work as leanpick's, done the usual way with other libraries."""

import contextlib
import io

import numpy as np
lazy import autorank
lazy import pingouin
lazy import scikit_posthocs
lazy from sklearn.cluster import KMeans
lazy from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
lazy from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression, Ridge
lazy from sklearn.model_selection import GridSearchCV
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
