"""Set the selected RBF network and additive polynomial beside linear and kernel models.

python -m benchmarks.several_predictors [PROSTATE.csv] [--splits 10]

Each figure is the mean squared error on rows that no model saw, averaged over random splits.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import stats_engine
from benchmarks.timing import print_table


def sources(prostate):
    """Each data set's name, its training rows, and how to draw it for a seed."""
    if prostate:
        table = pd.read_csv(prostate).to_numpy()
        yield "prostate", 67, lambda random_state: (table[:, :-1], table[:, -1])
    yield "diabetes", 330, lambda random_state: datasets.load_diabetes(return_X_y=True)
    yield "Friedman 1", 500, partial(datasets.make_friedman1, 3500, noise=1)
    yield "Friedman 2", 500, partial(datasets.make_friedman2, 3500, noise=125)
    yield "Friedman 3", 500, partial(datasets.make_friedman3, 3500, noise=0.1)


def tuned_kernel_ridge(features):
    grid = {"alpha": np.logspace(-5, 1, 7), "gamma": np.logspace(-2.5, 0.5, 7) / features}
    search = GridSearchCV(KernelRidge(kernel="rbf"), grid, scoring="neg_mean_squared_error")
    scaled = TransformedTargetRegressor(search, transformer=StandardScaler())
    return make_pipeline(StandardScaler(), scaled)


def one_split(draw, rows, seed):
    x, y = draw(random_state=seed)
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [rows])
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    figures = []
    for family in ("rbf", "polynomial"):
        result = stats_engine.fit(frame.iloc[train], target="y", family=family)
        predicted = result.predict(frame.iloc[test]).predictions
        figures += [np.mean((predicted - y[test]) ** 2), result.verdict.complexity]
    for peer in (LinearRegression(), tuned_kernel_ridge(x.shape[1])):
        figures.append(np.mean((peer.fit(x[train], y[train]).predict(x[test]) - y[test]) ** 2))
    return figures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prostate", type=Path, nargs="?")
    parser.add_argument("--splits", type=int, default=10)
    arguments = parser.parse_args()

    def row(name, rows, draw):
        seeds = range(100, 100 + arguments.splits)
        means = np.mean([one_split(draw, rows, seed) for seed in seeds], axis=0)
        return [name, rows, *(f"{mean:,.0f}" if mean > 999 else f"{mean:.3g}" for mean in means)]

    header = ["Data set", "Training rows", "RBF", "Its units", "Polynomial", "Its degree"]
    header += ["Linear", "Kernel ridge"]
    print_table(header, (row(*source) for source in sources(arguments.prostate)))


if __name__ == "__main__":
    main()
