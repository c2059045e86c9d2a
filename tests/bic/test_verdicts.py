"""What a user gets on the kinds of table that mislead a selection."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

import stats_engine
from stats_engine import InputError


def fit(table, **options):
    return stats_engine.fit(table, target="y", **options)


def test_noise_is_seldom_named_though_bic_often_finds_some(make_table):
    results = [fit(make_table(500, 30, seed=seed)) for seed in range(60)]
    fooled = [result for result in results if result.m3.features]
    assert len(fooled) > 10
    assert sum(bool(result.verdict.features) for result in results) <= 3
    empty = next(result for result in fooled if not result.verdict.features)
    assert (empty.verdict.selected, empty.model.inputs) == ("top 0", [])
    assert "not enough evidence" in empty.verdict.summary


def test_a_modest_signal_in_few_events_is_found(make_table, notes):
    tables = (make_table(400, 10, [0.5] * 3, intercept=-2.45, seed=seed) for seed in range(20))
    results = [fit(table) for table in tables]
    assert sum(bool(result.verdict.features) for result in results) >= 16
    assert results[0].settings["metric"] == "log_loss"
    assert {"imbalanced", "cross_validated"} <= notes(results[0]).keys()


def test_a_signal_that_reverses_in_the_future_is_ill_fitted(make_table, notes):
    table = make_table(800, 3, [1.5]) | {"day": np.arange(800)}
    table["x0"][600:] *= -1
    result = fit(table, time="day")
    assert result.m3.features == ["x0"]
    assert result.verdict.features == []
    assert "ill_fitted" in notes(result)


def test_unrelated_random_walks_are_seldom_named():
    named = 0
    for seed in range(20):
        walks = np.random.default_rng(seed).normal(size=(4, 400)).cumsum(axis=1)
        table = dict(zip("abcy", walks, strict=True)) | {"day": np.arange(400)}
        named += bool(fit(table, time="day").verdict.features)
    assert named <= 3


def test_a_trend_in_independent_noise_is_found():
    day = np.arange(400.0)
    y = day / 200 + np.random.default_rng(0).normal(size=400)
    assert fit({"day": day, "y": y}, time="day", family="linear").verdict.features == ["day"]


@pytest.mark.parametrize("keep", [[], ["x0"]])
def test_group_keeps_near_copies_of_a_row_from_passing_as_evidence(make_table, notes, keep):
    def copies(slopes, seed):
        rows = np.arange(900) // 10
        table = make_table(90, 5, slopes, seed=seed)
        table = {name: column[rows] for name, column in table.items()} | {"patient": rows}
        return table | {"x4": table["x4"] + np.arange(900) % 10 * 1e-6}

    def named(seed, **options):
        result = fit(copies([2] * len(keep), seed), keep=keep, **options)
        return result.verdict.features != keep

    features = [f"x{index}" for index in range(5)]
    assert sum(named(seed, features=features) for seed in range(10)) >= 7
    assert sum(named(seed, group="patient") for seed in range(10)) <= 1
    real = fit(copies([1, 3], 0), group="patient", keep=keep)
    assert "x1" in real.verdict.features
    assert "dependent_rows" in notes(real)


def test_kept_features_are_in_every_model(make_table):
    result = fit(make_table(600, 4, [1.5]), keep="x3")
    assert all(model.features[0] == "x3" for model in (*result.models, result.m3))
    assert result.verdict.features == ["x3", "x0"]
    assert fit(make_table(600, 4, [1.5]), keep="x0").verdict.features == ["x0"]


@pytest.mark.parametrize("classes", [True, False])
@pytest.mark.parametrize("features", [150, 1200])
def test_more_features_than_rows(make_table, notes, classes, features):
    table = make_table(80, features, [4, 3], classes=classes)
    result = fit(table, test_fraction=0)
    assert sorted(result.verdict.features) == ["x0", "x1"]
    assert {"many_features", "ladder_cut", "saturated_rungs"} <= notes(result).keys()
    assert all(model.weight == 0 for model in result.models if model.excluded)


def test_complete_separation_classifies_but_estimates_nothing(make_table, notes):
    table = make_table(200, 3)
    table["y"] = 1 * (table["x1"] > 0)
    result = fit(table)
    assert result.verdict.features == ["x1"]
    assert (result.m3.loglik, result.m3.separated, result.model.estimable) == (0, True, False)
    assert {row.estimate for row in result.model.coefficients} == {None}
    assert "'x1'" in notes(result)["possible_leakage"]
    assert np.mean(np.array(result.predict(table).predictions, int) == table["y"]) > 0.98


def test_a_rare_pure_level_costs_only_its_own_estimate(notes):
    random = np.random.default_rng(0)
    level = np.arange(300) % 10
    y = 1 * (random.random(300) < expit(level / 1.5 - 4))
    level[:3], y[:3] = 10, 0
    table = {"site": [f"s{code}" for code in level], "age": random.normal(size=300), "y": y}
    result = fit(table)
    assert result.verdict.features == ["site"]
    blank = {row.term for row in result.model.coefficients if row.estimate is None}
    pure = {f"site=s{code}" for code in range(11) if y[level == code].std() == 0}
    assert blank == pure != set()
    assert "'site=s10'" in notes(result)["separation"]
    assert result.predict(table).probabilities[0][1] > 1e-3


def test_a_copy_is_named_and_only_the_first_is_selected(make_table, notes):
    table = make_table(500, 3, [2])
    result = fit(table | {"in_feet": (table["x0"] / 0.3048).astype(np.float32)})
    assert result.verdict.features == ["x0"]
    assert "'in_feet'" in notes(result)["redundant_feature"]
    assert (result.models[2].weight, result.models[2].parameters) == (0, 2)


def test_a_category_that_another_covers_is_dropped():
    random = np.random.default_rng(0)
    city = random.integers(6, size=900)
    table = {"region": [f"r{c // 3}" for c in city], "city": [f"c{c}" for c in city]}
    assert fit(table | {"y": random.normal(city)}, ranking="given").verdict.features == ["city"]


def test_an_exact_fit_takes_no_further_feature(make_table):
    table = make_table(60, 5)
    result = fit(table | {"y": 1e6 + 3 * table["x1"] - table["x4"]})
    assert sorted(result.verdict.features) == ["x1", "x4"]
    assert result.m3.mse == 0


@pytest.mark.parametrize("model", [smf.logit, smf.ols, smf.mnlogit])
def test_coefficients_are_in_the_original_units(make_table, model):
    table = make_table(900, 3, [1.5, 1], classes=model is not smf.ols)
    table["x0"] = 1990 + 12 * table["x0"]
    table["x1"] = np.select([table["x1"] > 1, table["x1"] < -0.7], ["high", "low"], "a")
    if model is smf.mnlogit:
        table["y"][::4] = 2
    task = "regression" if model is smf.ols else "classification"
    result = fit(table, task=task, alpha=0.1)
    expected = model("y ~ x0 + x1", pd.DataFrame(table))
    expected = expected.fit() if model is smf.ols else expected.fit(disp=False)
    names = {"(intercept)": "Intercept", "x1=high": "x1[T.high]", "x1=low": "x1[T.low]", "x0": "x0"}
    assert len(result.model.coefficients) == expected.params.size
    for row in result.model.coefficients:
        at = names[row.term] if row.outcome is None else (names[row.term], int(row.outcome) - 1)
        assert row.estimate == pytest.approx(expected.params.loc[at], rel=1e-5)
        assert row.se == pytest.approx(expected.bse.loc[at], rel=1e-4)
        if row.outcome is None:
            assert row.interval == pytest.approx(list(expected.conf_int(0.1).loc[at]), rel=1e-4)
        if model is smf.logit:
            assert row.odds_ratio == pytest.approx(np.exp(row.estimate))


@pytest.mark.parametrize("classes", [True, False])
def test_bic_selects_a_polynomials_degree(classes):
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 900)
    y = x**3 - 2 * x + random.logistic(size=900)
    result = fit(
        {"year": 2000 + x, "y": 1 * (y > 0) if classes else y}, family="polynomial", engine="bic"
    )
    assert (result.verdict.complexity, result.model.degree, result.m3.name) == (3, 3, "degree 3")
    assert result.models[0].name == "degree 0"


@pytest.mark.parametrize("classes", [True, False])
def test_repeated_measures_selects_a_count_of_features(make_table, classes):
    options = {"engine": "repeated_measures", "resamples": 10}
    result = fit(make_table(500, 6, [2, 2], classes=classes), **options)
    assert result.verdict.selected == "top 2"
    assert sorted(item.name for item in result.model.inputs) == ["x0", "x1"]


def test_a_bootstraps_duplicates_do_not_lift_noise_above_a_category(make_table):
    table = make_table(400, 5, [1.2])
    table["x0"] = np.where(table["x0"] > 0, "up", "down")
    result = fit(table, engine="repeated_measures", resamples=10)
    assert result.verdict.selected == "top 1"


def test_complexity_bounds_hold_for_m3(make_table, notes):
    table = make_table(600, 6, [1.5, 1.5, 1.5])
    capped = fit(table, max_complexity=2)
    assert capped.verdict.complexity == 2
    assert "ladder_too_short" in notes(capped)
    assert fit(table, min_complexity=5).verdict.complexity == 5


def test_no_held_out_rows_means_no_m2(make_table):
    result = fit(make_table(300, 3, [2]), test_fraction=0)
    assert (result.m2, result.m3.validation, result.m3.accuracy) == (None, None, None)
    assert (result.verdict.features, result.test_rows) == (["x0"], 0)


def test_an_explicit_split_is_kept_on_a_small_set(make_table):
    result = fit(make_table(120, 3, [2]), test_fraction=0.25)
    assert (result.train_rows, result.m3.validation.method) == (90, "cross_validation")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "classic"}, "'rule' belongs to engine"),
        ({"margin": 0.1}, "'margin' belongs to engine"),
        ({"design": "bootstrap"}, "no design 'bootstrap'"),
        ({"design": "holdout", "folds": 3}, "'folds' belongs to design"),
        ({"folds": 3, "time": "x1"}, "future"),
        ({"metric": "mse"}, "accuracy, log_loss, auc"),
        ({"family": "polynomial", "engine": "bic", "ranking": "given"}, "'ranking'"),
        ({"family": "polynomial", "engine": "bic", "keep": "x0"}, "'keep'"),
    ],
)
def test_options_that_would_be_ignored_are_refused(make_table, options, message):
    with pytest.raises(InputError, match=message):
        fit(make_table(100, 3, [1]), **options)


def test_a_real_effect_that_costs_too_many_levels_is_not_called_absent():
    random = np.random.default_rng(0)
    level = random.integers(30, size=2000)
    result = fit({"shop": [f"s{code}" for code in level], "y": random.normal(0.5 * (level < 15))})
    assert result.verdict.features == []
    assert result.evidence_p < 1e-6
    assert "still related" in result.verdict.summary


def test_rungs_that_could_never_win_are_not_fitted(notes):
    random = np.random.default_rng(0)
    table = {name: random.integers(50, size=400) for name in "abc"}
    table = {name: [f"level {code}" for code in codes] for name, codes in table.items()}
    result = fit(table | {"y": list("pqrstuvw") * 50}, test_fraction=0)
    assert [model.parameters for model in result.models] == [7, 350]
    assert "ladder_cut" in notes(result)


@pytest.mark.parametrize("options", [{}, {"test_fraction": 0}])
def test_an_oversampled_class_is_no_evidence(make_table, notes, options):
    rows = np.r_[np.repeat(np.arange(30), 10), 30:330]
    tables = (pd.DataFrame(make_table(330, 10, seed=seed)) for seed in range(10))
    results = [fit(t.assign(y=(t.index < 30) * 1).iloc[rows], **options) for t in tables]
    assert all("copies_grouped" in notes(result) for result in results)
    assert sum(bool(result.verdict.features) for result in results) <= 1


def test_coarse_features_with_a_rare_class_are_not_taken_for_copies(notes):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(2, size=(4000, 7))).add_prefix("x")
    result = fit(table.assign(y=1 * (random.random(4000) < expit(2 * table.x0 - 5))))
    assert "copies_grouped" not in notes(result)
    assert "x0" in result.verdict.features


def test_a_rule_on_coarse_features_is_found_though_its_rows_repeat():
    table = pd.DataFrame(np.random.default_rng(0).integers(2, size=(1000, 5))).add_prefix("x")
    assert sorted(fit(table.assign(y=table.x1 & table.x3)).verdict.features) == ["x1", "x3"]


def test_a_time_series_without_a_time_column_is_in_the_order_of_its_rows():
    walks = np.random.default_rng(0).normal(size=(300, 5)).cumsum(axis=0)
    table = pd.DataFrame(walks, columns=[*"yabcd"])
    timed = fit(table.assign(day=range(300)), design="time_series", time="day")
    result = fit(table, design="time_series")
    assert (result.verdict.features, result.evidence_p) == ([], timed.evidence_p)


def test_clusters_are_no_evidence_even_with_nothing_held_out(make_table):
    def clustered(slopes):
        table = pd.DataFrame(make_table(20, 5, slopes, classes=False))
        table = table.loc[table.index.repeat(10)]
        table += np.random.default_rng(1).normal(0, 0.1, table.shape)
        return fit(table.assign(site=table.index).reset_index(drop=True), **options)

    options = {"group": "site", "test_fraction": 0}
    noise = clustered([])
    assert noise.m3.features
    assert (noise.verdict.features, noise.m2) == ([], None)
    assert "x0" in clustered([3]).verdict.features
