import numpy as np
import pytest
import statsmodels.api as sm
from scipy.optimize import linprog
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from stats_engine.regression.blocks import ONE_THREAD
from stats_engine.regression.linear_problem import LinearProblem
from stats_engine.regression.logistic import fit_logistic
from stats_engine.regression.logistic_problem import LogisticProblem
from stats_engine.regression.rank import whitening


def sample(rows, features, classes=2, redundant=0, seed=0):
    x, y = make_classification(
        rows,
        features,
        n_informative=features // 2,
        n_redundant=redundant,
        n_classes=classes,
        random_state=seed,
    )
    return np.vstack([np.ones(rows), x.T]), y


def ladder(design, y, classes=2):
    columns = np.arange(len(design))
    return LogisticProblem(design, y, classes, ONE_THREAD).ladder(columns, columns + 1)


@pytest.mark.parametrize("classes", [2, 4])
def test_one_fit_matches_statsmodels(classes):
    design, y = sample(500, 8, classes)
    fit, expected = fit_logistic(design, y, classes), sm.MNLogit(y, design.T).fit(disp=False)
    assert fit.loglik == pytest.approx(expected.llf, abs=1e-8)
    assert fit.weights == pytest.approx(expected.params.T, abs=1e-7)
    assert fit.covariance == pytest.approx(expected.cov_params(), abs=1e-5)


def test_counts_and_ridge_match_scikit_learn():
    design, y = sample(300, 6)
    counts = np.random.default_rng(0).poisson(1, 300).astype(float)
    expected = LogisticRegression(alpha=5, tol=1e-10).fit(design[1:].T, y, counts)
    fit = fit_logistic(design, y, 2, counts=counts, ridge=5, start=np.full((1, 3), 50.0))
    assert fit.weights[0] == pytest.approx([*expected.intercept_, *expected.coef_[0]], abs=1e-6)


@pytest.mark.parametrize(
    ("rows", "features", "classes"), [(300, 30, 2), (600, 20, 3), (9000, 20, 2), (700, 220, 2)]
)
def test_every_rung_matches_a_fit_of_its_own(rows, features, classes):
    design, y = sample(rows, features, classes, redundant=5)
    fits = ladder(design, y, classes)
    for size in range(len(fits), 0, -1 - features // 12):
        fit, alone = fits[size - 1], fit_logistic(design[:size], y, classes)
        assert fit.loglik == pytest.approx(alone.loglik, abs=5e-5)
        assert (fit.rank, fit.separated) == (np.linalg.matrix_rank(design[:size]), alone.separated)


@pytest.mark.parametrize("rows", [500, 20_000])
@pytest.mark.parametrize("outlier", [1e3, 1e6, -1e6])
def test_a_wild_outlier_neither_stops_the_climb_nor_looks_separated(rows, outlier):
    design, y = sample(rows, 6)
    y = 1 * (design[1] + np.random.default_rng(0).logistic(size=rows) > 0)
    design[1, y.argmax()] = outlier
    for size, fit in enumerate(ladder(design, y), 1):
        margins = (2 * y - 1) * (fit.weights[0] @ design)
        assert fit.loglik == pytest.approx(-np.logaddexp(0, -margins).sum(), abs=1e-4)
        assert fit.loglik == pytest.approx(fit_logistic(design[:size], y, 2).loglik, abs=1e-4)
        assert not fit.separated
        if outlier > 0:  # the outlier is on its class's side, so it costs nothing
            rest = np.arange(rows) != y.argmax()
            without = sm.Logit(y[rest], design[:size, rest].T).fit(disp=False).llf
            assert size == 1 or fit.loglik == pytest.approx(without, abs=1e-4)


def separated_by_linear_programme(design, y, classes):
    """Whether some weights favour every row's own class over each other, strictly for one."""
    codes = np.eye(classes)[:, 1:]
    margins = np.array(
        [
            np.kron(codes[own] - codes[other], row)
            for row, own in zip(design.T, y, strict=True)
            for other in range(classes)
            if other != own
        ]
    )
    best = linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1))
    return -best.fun > 1e-6


@pytest.mark.parametrize("classes", [2, 3])
def test_separation_is_found_exactly_where_a_linear_programme_finds_it(classes):
    kinds = set()
    for seed in range(25):
        random = np.random.default_rng(seed)
        y = np.arange(30) % classes
        numbers = random.normal(size=(4, 30)) + y * random.random((4, 1))
        design = np.vstack([np.ones(30), random.permutation([*numbers, random.random(30) < 0.12])])
        for size, fit in enumerate(ladder(design, y, classes), 1):
            assert fit.separated == separated_by_linear_programme(design[:size], y, classes)
            kinds.add((fit.separated, fit.complete))
    assert {(False, False), (True, False)} <= kinds


def test_rank_is_exact_on_many_redundant_columns():
    for seed in range(60):
        design, _ = sample(200, 40, redundant=20, seed=seed)
        kept, transform = whitening(design @ design.T)
        basis = transform @ design
        assert len(kept) == 21
        assert basis @ basis.T == pytest.approx(np.eye(21), abs=1e-4)


@pytest.mark.parametrize("rows", [12, 40_000])
def test_least_squares_matches_statsmodels(rows):
    random = np.random.default_rng(0)
    design = np.vstack([np.ones(rows), random.normal(size=(6, rows))])
    design[3] = design[1] - design[2]
    y = 1e6 + design[1] + random.normal(size=rows)
    fits = LinearProblem(design, y, ONE_THREAD).ladder(np.arange(7), np.arange(1, 8))
    for size, fit in enumerate(fits, 1):
        expected = sm.OLS(y, design[[c for c in range(size) if c != 3]].T).fit()
        assert fit.loglik == pytest.approx(expected.llf, abs=1e-5)
        assert fit.weights[0] @ design == pytest.approx(expected.fittedvalues, abs=1e-6)
        assert fit.rank == len(expected.params)
