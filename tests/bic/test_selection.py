"""The ladder, M1, M2, M3 and their validations, against plain recomputation."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics
from sklearn.datasets import make_classification

import stats_engine
from benchmarks.workloads import as_columns
from stats_engine.fitting import run_fit
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime
from stats_engine.selection.bic.criterion import grade


def design(table, features, rows=slice(None)):
    return np.column_stack([np.ones(len(table["y"])), *(table[name] for name in features)])[rows]


def refit(table, features, rows=slice(None), model=sm.Logit):
    fitter = model(table["y"][rows], design(table, features, rows))
    return fitter.fit() if model is sm.OLS else fitter.fit(disp=False)


def test_rungs_and_validation_match_the_libraries(make_table):
    # With a time column the first three quarters of the rows train.
    table = make_table(800, 5, [0.5, 0.3]) | {"day": np.arange(800)}
    result = stats_engine.fit(table, target="y", time="day")
    train, test = slice(600), slice(600, None)
    truth = table["y"][test]
    assert (result.train_rows, result.test_rows) == (600, 200)
    for model in (*result.models, result.m3):
        expected = refit(table, model.features, train)
        predicted = expected.predict(design(table, model.features, test))
        assert (model.bic, model.aic) == pytest.approx((expected.bic, expected.aic), abs=1e-4)
        assert model.log_loss == pytest.approx(metrics.log_loss(truth, predicted), abs=1e-5)
        assert model.deviance == pytest.approx(400 * model.log_loss)
        assert model.auc == pytest.approx(metrics.roc_auc_score(truth, predicted), abs=2e-4)
        assert model.accuracy == pytest.approx(np.mean((predicted > 0.5) == truth))
    odds = np.exp(-np.array([model.bic for model in result.models]) / 2)
    assert [model.weight for model in result.models] == pytest.approx(odds / odds.sum())
    assert result.m1.name == min(result.models, key=lambda model: model.bic).name
    assert result.m2.name == max(result.models, key=lambda model: model.accuracy).name
    null = np.full(200, table["y"][train].mean())
    assert result.m3.validation.null_loss == pytest.approx(metrics.log_loss(truth, null))


def test_the_validation_is_mann_and_whitneys_test(make_table):
    check = stats_engine.fit(make_table(800, 1, [0.5]), target="y").m3.validation
    positives = round(make_table(800, 1, [0.5])["y"].sum() / 4)
    pairs = positives * (check.rows - positives)
    z = (check.auc - 0.5) * pairs / np.sqrt(pairs * (check.rows + 1) / 12)
    assert check.p == pytest.approx(stats.norm.sf(z))


def test_linear_scores_match_the_libraries(make_table):
    table = make_table(400, 4, [1, 0.5], classes=False) | {"day": np.arange(400)}
    result = stats_engine.fit(table, target="y", time="day")
    for model in result.models:
        expected = refit(table, model.features, slice(300), sm.OLS)
        predicted = expected.predict(design(table, model.features, slice(300, None)))
        assert model.bic == pytest.approx(expected.bic)
        assert model.mse == pytest.approx(metrics.mean_squared_error(table["y"][300:], predicted))
        assert model.r2 == pytest.approx(metrics.r2_score(table["y"][300:], predicted))
    assert sorted(result.verdict.features) == ["x0", "x1"]


@pytest.mark.parametrize("model", [sm.Logit, sm.MNLogit, sm.OLS])
@pytest.mark.parametrize("criterion", ["bic", "aic"])
def test_m3_is_a_local_optimum_and_its_steps_replay(model, criterion):
    x, y = make_classification(
        300, 14, n_informative=6, n_redundant=5, n_classes=2 + (model is sm.MNLogit), random_state=3
    )
    x += np.random.default_rng(0).normal(size=x.shape) / 10
    table = as_columns(x, y + x[:, 0] / 10 if model is sm.OLS else y)
    task = "regression" if model is sm.OLS else "classification"
    result = stats_engine.fit(table, target="y", task=task, criterion=criterion, test_fraction=0)

    def value(features):
        return getattr(refit(table, sorted(features), model=model), criterion)

    features, last = set(result.m1.features), getattr(result.m1, criterion)
    assert result.steps
    for step in result.steps:
        features = features - set(step.dropped) | set(step.added)
        assert step.criterion == pytest.approx(value(features), abs=1e-4)
        assert step.criterion < last
        last = step.criterion
    assert features == set(result.m3.features) == set(result.verdict.features)
    assert min(value(features ^ {f"x{index}"}) for index in range(14)) > last


def test_a_swap_finds_the_one_feature_that_does_the_work_of_several(make_table):
    table = make_table(2000, 3, [1, 1, 1])
    table["total"] = table["x0"] + table["x1"] + table["x2"]
    result = stats_engine.fit(table, target="y", ranking="given")
    assert result.m1.features == ["x0", "x1", "x2"]
    assert [step.action for step in result.steps] == ["swap"]
    assert result.verdict.features == ["total"]


def test_m3_finds_a_suppressor_that_has_no_information_alone(make_table):
    table = make_table(1500, 12, [2])
    table["x0"] = table["x0"] + 2 * table["x11"]
    assert sorted(stats_engine.fit(table, target="y").verdict.features) == ["x0", "x11"]


def test_held_out_rows_have_no_say_in_the_selection(make_table):
    table = make_table(800, 8, [1, 0.5]) | {"day": np.arange(800)}
    table["x2"][::7] = np.nan
    changed = {name: column.copy() for name, column in table.items()}
    changed["x2"][600:] = 100 * table["y"][600:]
    first, second = (stats_engine.fit(data, target="y", time="day") for data in (table, changed))
    assert (first.ranking, first.steps) == (second.ranking, second.steps)
    assert [model.bic for model in first.models] == [model.bic for model in second.models]


def test_cross_validation_reruns_the_ranking_and_the_search(make_table):
    results = [stats_engine.fit(make_table(80, 30, seed=seed), target="y") for seed in range(8)]
    assert {result.m3.validation.method for result in results} == {"cross_validation"}
    # Features chosen on all rows and only refitted in each fold would score about 0.65.
    assert np.mean([result.models[3].auc for result in results]) < 0.56
    assert np.mean([result.m3.auc for result in results]) < 0.56


def test_a_small_sets_verdict_depends_on_neither_seed_nor_row_order(make_table):
    table = make_table(200, 8, [1, 0.6, 0.4])
    order = np.random.default_rng(1).permutation(200)
    shuffled = {name: column[order] for name, column in table.items()}
    first, second = (
        stats_engine.fit(table, target="y"),
        stats_engine.fit(shuffled, target="y", seed=5),
    )
    assert first.train_rows == 200
    assert first.verdict.features == second.verdict.features != []
    assert first.m3.bic == pytest.approx(second.m3.bic)


def test_threads_change_no_number(make_table):
    table = make_table(140_000, 4, [1, 0.02])
    one, two = (run_fit(table, FitOptions(target="y"), Runtime(threads=n)) for n in (1, 2))
    assert one == two


def test_progress_only_rises(make_table):
    shares = []
    run_fit(make_table(100, 20, [1]), FitOptions(target="y"), Runtime(progress=shares.append))
    assert shares == sorted(shares)
    assert 0.9 < shares[-1] <= 1


def test_grades():
    found = [grade(weight) for weight in (0.49, 0.5, 0.8, 0.97, 0.995)]
    assert found == ["uncertain", "weak", "positive", "strong", "very strong"]
