"""The job as a whole: verdicts, real tables, refusals, predictions."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold

from stats_engine import InputError, LimitError, SimplestAdequate, compare, fit, load_result
from stats_engine.jobs import run
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime
from tests.fit.samples import codes, cubic, several

FAMILIES = ["polynomial", "rbf", "tree", "knn", "ridge", "lasso", "boosting"]


@pytest.mark.parametrize("design", ["bootstrap", "kfold", "holdout", "time_series"])
@pytest.mark.parametrize("metric", ["mse", "rmse", "mae"])
def test_every_design_and_metric_finds_the_cubic(design, metric):
    result = fit(cubic(400), target="y", design=design, metric=metric)
    assert result.verdict.selected == "degree 3"


@pytest.mark.parametrize("metric", ["log_loss", "error_rate", "accuracy", "brier", "auc"])
def test_every_class_metric_finds_the_band(metric):
    frame = cubic(300)
    frame["y"] = frame.x**2 + np.random.default_rng(1).logistic(0, 0.4, 300) < 1
    result = fit(frame, target="y", family="polynomial", metric=metric, max_complexity=4)
    assert result.verdict.selected == "degree 2"


@pytest.mark.parametrize(("scale", "shift"), [(1e-30, 0), (86_400, 1.7e9), (-1e40, 0)])
def test_the_units_of_x_and_y_change_nothing(scale, shift):
    frame = cubic()
    before, after = fit(frame, target="y"), fit(frame * scale + shift, target="y")
    assert after.rules == before.rules
    assert after.models[2].mean == approx(before.models[2].mean * scale**2, rel=1e-6, abs=0)


def test_an_exact_fit_selects_its_own_degree_not_round_off():
    x = np.linspace(0, 7, 80)
    assert set(fit({"x": x, "y": 3 * x**2 - x}, target="y").rules.values()) == {"degree 2"}


def test_doubts_about_the_ladder_are_noted():
    assert "ladder_too_short" in codes(fit(cubic(), target="y", max_complexity=3))
    assert "no_signal" in codes(fit(cubic().assign(y=np.resize([0.1, 1.3, 2.2], 200)), target="y"))
    assert not {"ladder_too_short", "no_signal"} & codes(fit(cubic(), target="y"))


def test_on_small_data_close_means_within_two_percent():
    result = fit(cubic(40), target="y")
    best = min(result.models, key=lambda row: row.mean)
    assert result.tolerance == approx(0.02 * best.mean)
    assert result.tolerance < best.se
    assert "few_rows" in codes(result)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_family_gives_a_result_that_reads_back(family):
    frame = several(rows=60).assign(kind=list("uvw") * 20)
    frame.loc[3, ["a", "kind"]] = None
    options = {"target": "y", "family": family, "design": "holdout", "resamples": 4}
    result = fit(frame, **options, max_complexity=12)
    assert {"missing_filled", "missing_category"} <= codes(result)
    assert (
        load_result(result.model_dump_json()) == result == fit(frame, **options, max_complexity=12)
    )
    again = compare(result.to_csv("errors").encode(), better="lower")
    assert again.rules == result.rules
    assert again.tolerance == approx(result.tolerance)
    assert [(row.name, row.p) for row in again.models] == [(r.name, r.p) for r in result.models]


@pytest.mark.parametrize("family", ["polynomial", "rbf", "tree"])
def test_threads_change_no_number(family):
    options, shares = FitOptions(target="y", family=family, resamples=4), []
    alone = run([cubic(17_000)], options, Runtime(threads=1))
    assert run([cubic(17_000)], options, Runtime(threads=3, progress=shares.append)) == alone
    assert shares == sorted(set(shares))
    assert len(shares) == 4


def test_families_are_scored_on_the_same_rows():
    frame = cubic()
    line = fit(frame, target="y", max_complexity=1)
    ridge = fit(frame, target="y", family="ridge")
    assert ridge.errors.resamples == line.errors.resamples
    assert np.array(ridge.errors.values)[:, -1] == approx(np.ravel(line.errors.values), rel=1e-4)
    assert fit(frame, target="y", max_complexity=1, seed=1).errors != line.errors


def test_identifiers_constants_and_gaps_are_left_out_and_named():
    frame = cubic().assign(row=range(200), code=[f"c{n}" for n in range(200)], one=1)
    frame.loc[:4, "y"] = frame.loc[5:7, "x"] = np.nan
    result = fit(frame, target="y")
    assert (result.settings["features"], result.model.rows) == (["x"], 192)
    assert result.verdict.selected == "degree 3"
    text = " ".join(note.message for note in result.notes)
    for fact in ("'row', 'code'", "'one'", "5 of 200", "3 of 195"):
        assert fact in text


def test_a_sole_counter_and_a_column_of_years_are_features():
    frame = cubic().assign(x=range(200))
    assert fit(frame.rename(columns={"x": "n"}), target="y").settings["features"] == ["n"]
    years = fit(several().assign(year=range(1870, 2020)), target="y", family="ridge")
    assert "year" in years.settings["features"]


@pytest.mark.parametrize(
    ("labels", "named", "positive"),
    [("Yes no", None, "Yes"), ("cat dog", None, "dog"), ("cat dog", "CAT", "cat"), ("0 1", 0, "0")],
)
def test_the_positive_class(labels, named, positive):
    frame = several(rows=40).assign(y=labels.split() * 20)
    result = fit(frame, target="y", family="ridge", resamples=2, positive=named)
    assert result.model.classes[1] == result.settings["positive"] == positive


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"target": "yy"}, "Did you mean 'y'"),
        ({}, {"features": "x,y"}, "can't also be a feature"),
        ({}, {"metric": "auc"}, "doesn't score regression"),
        ({}, {"family": "rbf", "engine": "bic"}, "no meaning"),
        ({}, {"min_complexity": 5, "max_complexity": 2}, "leave no rung"),
        ({}, {"min_complexity": 60}, "No model could be scored"),
        ({}, {"criterion": "aic"}, "belongs to engine 'bic'"),
        ({}, {"family": "lasso", "keep": "x"}, "can't honour 'keep'"),
        ({}, {"positive": "a"}, "holds numbers"),
        ({"x": 3}, {}, "'x' has one value"),
        ({"y": 3}, {}, "nothing to predict"),
        ({"y": [1, 2, 3] * 20}, {}, "Set 'task'"),
        ({"y": ["odd"] + ["even"] * 59}, {}, "1 row of class 'odd'"),
        ({"y": list("ab") * 30}, {"task": "regression"}, "holds text"),
        ({"y": [1.5, 2.5, 3.1] + [np.nan] * 57}, {}, "at least 6 rows"),
        ({"y": np.arange(60) * 1e200}, {}, "Rescale"),
        ({"x": [np.inf, *range(59)]}, {}, "not a finite number"),
        ({"x": ["12 kg", *map(str, np.arange(59) / 7)]}, {}, "12 kg"),
    ],
)
def test_refusals_name_their_cause(change, options, message):
    with pytest.raises(InputError, match=message):
        fit(cubic(60).assign(**change), **{"target": "y", **options})


def test_too_many_resamples_are_refused():
    with pytest.raises(LimitError, match="10,000"):
        fit(cubic(), target="y", resamples=10_001)


def test_awkward_small_data_sets_give_a_result_or_an_input_error():
    random, results = np.random.default_rng(0), 0
    for trial in range(150):
        rows = int(random.integers(6, 14))
        pool = [0, 1, 1, 2.5, np.nan, 1e9, 1e-9, -3][: random.integers(2, 9)]
        data = {name: random.choice(pool, rows) for name in "abc"[: random.integers(1, 4)]}
        data["y"] = random.choice(list("uvw"), rows) if trial % 2 else random.normal(size=rows)
        design = random.choice(["bootstrap", "holdout", "time_series"])
        options = {"family": random.choice(FAMILIES), "design": design, "max_complexity": 4}
        try:
            result = fit(data, target="y", resamples=3, **options)
        except InputError:
            continue
        results += 1
        assert load_result(result.model_dump_json()) == result
    assert results > 75


def test_copies_of_a_row_stay_on_one_side():
    once = fit(cubic(100), target="y", family="knn")
    copied = fit(pd.concat([cubic(100)] * 4), target="y", family="knn")
    assert "copies_grouped" in codes(copied)
    assert min(row.mean for row in copied.models) == approx(
        min(r.mean for r in once.models), rel=0.2
    )
    assert "copies_grouped" not in codes(fit(cubic(400).round(1), target="y"))


@pytest.mark.parametrize(("scale", "shift"), [(1, 1.7e9), (1e-9, 0)])
def test_a_tree_ignores_the_units_of_the_target(scale, shift):
    frame = cubic()
    result = fit(frame.assign(y=frame.y * scale + shift), target="y", family="tree")
    assert result.rules == fit(frame, target="y", family="tree").rules
    assert result.model.target_scale == approx(frame.y.std(ddof=0) * scale)


@pytest.mark.parametrize("family", ["ridge", "tree", "linear"])
def test_leaks_and_telling_gaps_are_noted(family):
    frame = several(rows=300)
    options = {"target": "y", "family": family, "engine": "repeated_measures", "resamples": 2}
    assert not {"possible_leakage", "informative_gaps"} & codes(fit(frame, **options))
    frame = frame.assign(leak=frame.y * 1.2, c=frame.c.mask(frame.y > 6))
    assert {"possible_leakage", "informative_gaps"} <= codes(fit(frame, **options))


def test_predictors_that_resemble_identifiers_are_kept():
    frame = several(rows=48).assign(
        price_index=np.arange(48) * 3 + 90, age=range(18, 66), store_id=["1", "2", "3", "A4"] * 12
    )
    result = fit(frame.assign(day=range(48)), target="y", family="ridge", time="day")
    assert result.settings["features"] == ["a", "b", "c", "price_index", "age", "store_id"]
    assert "time_not_a_feature" in codes(result)


@pytest.mark.filterwarnings("ignore")
def test_a_search_refits_the_simplest_adequate_candidate():
    frame, rule = several(), SimplestAdequate()
    alphas = [0.01, -1, 1e4, 30, 10]  # -1 fails to fit, and the order is not that of complexity
    search = GridSearchCV(Ridge(), {"alpha": alphas}, cv=KFold(10), refit=rule)
    search.fit(frame.drop(columns="y"), frame.y)
    assert search.best_params_ == {"alpha": 30}
    assert search.best_estimator_.alpha == 30
    assert rule.result.verdict.best != rule.result.verdict.selected


def test_a_penalised_ladder_is_too_short_only_if_its_top_is_selected():
    x0, x1, noise = np.random.default_rng(0).normal(size=(3, 120))
    for slope, short in ((1e4, True), (1, False)):
        result = fit(
            {"a": x0, "b": x1, "y": slope * x0 + x1 + noise / 10}, target="y", family="lasso"
        )
        assert ("ladder_too_short" in codes(result)) == short


def test_a_polynomial_through_every_value_of_x_is_not_too_short():
    x = np.repeat([1.0, 2, 3], 40)
    result = fit(
        {"x": x, "y": (x - 2) ** 2 + np.random.default_rng(0).normal(0, 0.1, 120)}, target="y"
    )
    assert (result.verdict.selected, "ladder_too_short" in codes(result)) == ("degree 2", False)


def test_selecting_no_feature_always_says_that_there_is_no_signal():
    for seed in range(12):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 3)), columns=[*"yab"])
        result = fit(table, target="y", engine="repeated_measures")
        assert result.verdict.selected != "top 0" or "no_signal" in codes(result)
