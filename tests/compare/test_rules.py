import json

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

from stats_engine import InputError, compare, load_result


def table(values):
    return {f"m{index}": column for index, column in enumerate(np.asarray(values).T)}


def codes(result):
    return {note.code for note in result.notes}


def noisy(seed, rows, means, spread=0.01):
    random = np.random.default_rng(seed)
    return means + random.normal(0, 0.02, (rows, 1)) + random.normal(0, spread, (rows, len(means)))


OVERLAPS = [
    ({"design": "kfold", "folds": 5}, 1 / 4),
    ({"design": "holdout", "test_fraction": 0.2}, 1 / 4),
    ({"design": "holdout"}, 1 / 3),
    ({"design": "bootstrap"}, 0.368 / 0.632),
]


@pytest.mark.parametrize(("design", "overlap"), OVERLAPS)
@pytest.mark.parametrize("seed", range(6))
def test_guarded_equals_a_plain_version(seed, design, overlap):
    values = noisy(seed, 50, [0.3, 0.21, 0.204, 0.202, 0.2], spread=0.0005 * (seed + 1))
    best = values.mean(axis=0).argmin()
    others = [model for model in range(5) if model != best]
    gaps = values[:, others] - values[:, [best]]
    t = gaps.mean(axis=0) / (gaps.std(axis=0, ddof=1) * np.sqrt(1 / 50 + overlap))
    adjusted = multipletests(2 * stats.t.sf(t, 49), method="holm")[1]
    close = gaps.mean(axis=0) <= values[:, best].std(ddof=1) / np.sqrt(30)
    kept = sorted([best, *np.array(others)[close & (adjusted >= 0.05)]])

    result = compare(table(values), better="lower", **design)
    assert [result.models[model].p_adjusted for model in others] == approx(adjusted)
    assert result.verdict.kept == [f"m{model}" for model in kept]
    assert result.verdict.selected == f"m{kept[0]}"
    assert result.rules["one_se"] == f"m{min([best, *np.array(others)[close]])}"
    assert result.rules["best"] == f"m{best}"


def test_classic_keeps_a_model_that_is_worse_on_every_row_and_says_so():
    values = noisy(0, 30, np.r_[2.0, 0.2, np.full(23, 9.0)])
    values[0, -1] = 90  # not normal, so the classic route is Friedman's
    result = compare(table(values), better="lower", rule="classic", design="bootstrap")
    assert (result.tests.route, result.verdict.selected) == ("friedman", "m0")
    assert result.rules["guarded"] == "m1"
    assert "guarded_disagrees" in codes(result)


def test_classic_uses_holm_after_anova():
    result = compare(table(noisy(1, 20, [0.3, 0.2, 0.2])), better="lower", rule="classic")
    assert (result.tests.route, result.test, result.verdict.selected) == ("anova", "paired_t", "m1")
    assert result.models[0].p_adjusted == result.tests.paired_t_vs_best["m0"].p_holm


def test_one_wild_resample_does_not_hide_a_gap():
    values = noisy(0, 30, [0.5, 0.2])
    values[3, 0] = 1e6
    result = compare(table(values), better="lower", design="bootstrap")
    assert result.models[0].p > 0.5
    assert result.verdict.selected == "m1"


def test_a_model_that_ranks_better_than_the_best_is_not_called_worse():
    best = np.random.default_rng(0).exponential(10, 40)
    rival = best - 0.01
    rival[0] += 1
    result = compare({"rival": rival, "best": best}, better="lower", design="independent")
    assert (result.test, result.verdict.best) == ("wilcoxon", "best")
    assert result.verdict.selected == "rival"
    assert "mean_and_rank_differ" in codes(result)


@pytest.mark.parametrize(("margin", "selected"), [(0, "m2"), (0.03, "m1"), ("100%", "m0")])
def test_a_margin_says_what_is_good_enough(margin, selected):
    scores = table(noisy(0, 10, [0.3, 0.21, 0.2], spread=0.002))
    result = compare(scores, better="lower", design="kfold", folds=10, margin=margin)
    assert result.verdict.selected == selected
    assert [row.kept for row in result.models] == [
        row.gap_interval[1] <= result.tolerance for row in result.models
    ]


@pytest.mark.parametrize(
    ("values", "design"),
    [
        (noisy(0, 30, [0.3, 0.2]), "kfold"),
        (noisy(0, 201, [0.3, 0.2]), "independent"),
        (noisy(0, 30, [0.2, 0.2]) > 0.2, "independent"),
    ],
)
def test_an_assumed_design_is_named(values, design):
    result = compare(table(values.astype(float)), better="lower")
    assert result.settings["design"] == design
    assert "design_assumed" in codes(result)


@pytest.mark.parametrize("design", ["independent", "kfold", "time_series"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-200, 0), (3e200, 0), (0.1, 7), (-1, 1)])
def test_units_and_direction_change_no_p_value(design, scale, shift):
    values = noisy(2, 15, [0.23, 0.21, 0.2, 0.2]).round(2)
    values[0, 1] = 0.6
    before = compare(table(values), better="lower", design=design)
    better = "lower" if scale > 0 else "higher"
    after = compare(table(values * scale + shift), better=better, design=design)
    assert after.rules == before.rules
    assert [row.p for row in after.models] == approx([row.p for row in before.models])
    assert after.tests.friedman.p == approx(before.tests.friedman.p)
    assert after.tests.anova.p == approx(before.tests.anova.p)


@pytest.mark.parametrize("design", ["independent", "kfold"])
def test_identical_columns_tie_and_a_constant_gap_is_significant(design):
    base = np.array([0.1, 0.7, 0.3])
    result = compare(table(np.c_[base + 0.001, base, base]), better="lower", design=design)
    assert [row.p for row in result.models] == [0, 1, 1]
    assert (result.verdict.selected, result.verdict.best) == ("m1", "m1")
    assert result.tests.anova.f is None
    assert {"not_computed", "low_power"} <= codes(result)


def test_equal_complexities_go_by_mean_and_then_by_order():
    base = noisy(0, 12, [0.2])[:, 0]
    wobble = np.resize([0.01, -0.01], 12)
    scores = table(np.c_[base + wobble + 2e-4, base - wobble + 1e-4, base + wobble + 1e-4, base])
    result = compare(scores, better="lower", complexity={"m0": 1, "m1": 1, "m2": 1, "m3": 2})
    assert len(result.verdict.kept) == 4
    assert result.verdict.selected == "m1"


def test_awkward_matrices_give_valid_json():
    random = np.random.default_rng(0)
    pool = [0, 0, 1, 1, 0.5, -1, 1e-300, 1e250, 0.1 + 0.2, 0.3]
    for _ in range(300):
        values = random.choice(pool[: random.integers(1, 11)], random.integers(2, 7, 2))
        design = random.choice(["independent", "bootstrap", "time_series"])
        margin = {"margin": "1%"} if random.random() < 0.3 else {}
        result = compare(table(values), better="lower", layout="wide", design=design, **margin)
        json.loads(result.model_dump_json(), parse_constant=pytest.fail)
        assert load_result(result.model_dump_json()) == result
        assert result.verdict.best in result.verdict.kept


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "better"),
        ({"beter": "lower"}, "Did you mean 'better'"),
        ({"better": "less"}, "'lower' or 'higher'; got 'less'"),
        ({"better": "lower", "alpha": "nan"}, "alpha"),
        ({"better": "lower", "margin": "wide"}, "share such as 2%"),
        ({"better": "lower", "margin": 0.1}, "design"),
        ({"better": "lower", "margin": 0.1, "design": "kfold"}, "folds"),
        ({"better": "lower", "margin": -0.1, "design": "bootstrap"}, "negative"),
        ({"better": "lower", "margin": 0.1, "rule": "classic"}, "takes no 'margin'"),
        ({"better": "lower", "design": "bootstrap", "folds": 5}, "belongs to design 'kfold'"),
        ({"better": "lower", "complexity": "{oops"}, "complexity"),
    ],
)
def test_bad_options_name_their_cause(options, message):
    with pytest.raises(InputError, match=message):
        compare(table(noisy(0, 20, [0.3, 0.2])), **options)


def test_one_model_and_vast_scores_are_refused():
    with pytest.raises(InputError, match="2 models"):
        compare({"only": [0.1, 0.2, 0.3]}, better="lower")
    with pytest.raises(InputError, match=r"'b' scores 1e\+308 in row 2"):
        compare({"a": [0.1, 0.2], "b": [0.1, 1e308]}, better="lower")


def test_a_model_that_blew_up_changes_nothing_for_the_others():
    values = noisy(0, 20, [0.2, 0.21, 0.2])
    wild = compare(table(values * [1e250, 1, 1]), better="lower", layout="wide")
    tame = compare(table(values * [10, 1, 1]), better="lower")
    assert wild.tolerance == approx(tame.tolerance)
    assert wild.models[1].p == approx(tame.models[1].p)


def test_a_margin_never_rests_on_a_guess_of_the_folds():
    scores = {
        "small": [0.80, 0.81, 0.79, 0.80, 0.82, 0.78, 0.80, 0.81, 0.79, 0.80],
        "big": [0.81, 0.80, 0.80, 0.81, 0.81, 0.80, 0.80, 0.82, 0.79, 0.80],
    }

    def selected(**options):
        return compare(scores, better="higher", design="kfold", **options).verdict.selected

    assert [selected(margin=0.02, folds=folds) for folds in (10, 2)] == ["small", "big"]
    assert selected(margin=0.05) == "small"
    with pytest.raises(InputError, match="hangs on the number of folds"):
        selected(margin=0.02)
