"""The gate on paired scores in one table."""

import json

import baycomp
import numpy as np
import pytest
from scipy import stats

from stats_engine import InputError, compare, gate

NAMES = {"baseline": "v1", "candidate": "v2"}


def folds(rows=10, gap=0.002, seed=0):
    random = np.random.default_rng(seed)
    baseline = random.normal(0.2, 0.02, rows)
    return {"v1": baseline, "v2": baseline + random.normal(gap, 0.005, rows)}


def on_folds(data, **options):
    return gate(data, **{"better": "lower", "folds": 10, "margin": 0.01} | NAMES | options)


def on_rows(data, **options):
    return on_folds(data, **{"folds": None, "design": "independent"} | options)


def codes(result):
    return [note.code for note in result.notes]


def test_t_values_equal_those_of_r(reference):
    checked = 0
    for path in (reference / "matrices").glob("*.expected.json"):
        expected = json.loads(path.read_text())
        corrected = expected.get("corrected_t_vs_best")
        for model, wanted in (corrected or expected["paired_t_vs_best"]).items():
            test = (
                gate(
                    path.with_name(path.name.replace("expected.json", "csv")),
                    baseline=expected["best"],
                    candidate=model,
                    better="higher" if expected["higher_is_better"] else "lower",
                    margin=0,
                    **({"folds": expected["folds"]} if corrected else {"design": "independent"}),
                )
                .metrics[0]
                .test
            )
            assert test.p == pytest.approx(wanted["p"], rel=1e-8)
            if corrected:
                assert test.t == pytest.approx(wanted["t"], rel=1e-9)
                checked += 1
    assert checked == 20


@pytest.mark.parametrize(("rounds", "size"), [(1, 10), (1, 5), (10, 10), (5, 2)])
def test_probabilities_equal_baycomps(rounds, size):
    data = folds(rounds * size)
    ours = on_folds(data, folds=size, better="higher", margin=0.002).verdict.probabilities
    theirs = baycomp.two_on_single(data["v1"], data["v2"], rope=0.002, runs=rounds)
    assert (ours.worse, ours.within, ours.better) == pytest.approx(theirs, abs=1e-9)


def test_ten_folds_are_worth_a_third_as_many_independent_rows():
    data = folds()
    differences = data["v2"] - data["v1"]
    error = differences.std(ddof=1) / np.sqrt(10 / 3)
    expected = stats.t.interval(0.9, 9, differences.mean(), error)
    assert on_folds(data).verdict.bounds == pytest.approx(expected)


def test_repeats_do_not_pass_for_data():
    lower, upper = on_folds(folds(1000)).verdict.bounds
    assert (upper - lower) / 2 == pytest.approx(1.833 * 0.005 / np.sqrt(10 / 3), rel=0.05)


def test_the_decision_turns_at_each_bound():
    lower, upper = on_folds(folds()).verdict.bounds
    margins = [upper + 1e-9, upper - 1e-9, lower + 1e-9, lower - 1e-9]
    decisions = [on_folds(folds(), margin=margin).verdict.decision for margin in margins]
    assert decisions == ["pass", "inconclusive", "inconclusive", "fail"]


@pytest.mark.parametrize("seed", range(5))
def test_the_margin_that_the_summary_offers_passes(seed):
    data = folds(seed=seed)
    verdict = on_folds(data, margin=on_folds(data).verdict.gap).verdict
    offered = verdict.summary.split("would pass is ")[1].split(". ")[0]
    assert on_folds(data, margin=offered).verdict.decision == "pass"
    assert float(offered) == pytest.approx(verdict.bounds[1], rel=0.01)


@pytest.mark.parametrize("design", ["independent", "kfold", "holdout", "bootstrap", "time_series"])
def test_sign_scale_and_swap(design):
    def bounds(data, **options):
        options["folds"] = 10 if design == "kfold" else None
        return np.array(on_rows(data, design=design, **options).verdict.bounds)

    data = folds()
    plain = bounds(data)
    assert bounds({k: -v for k, v in data.items()}, better="higher") == pytest.approx(plain)
    assert bounds({k: v * 1e-30 for k, v in data.items()}) * 1e30 == pytest.approx(plain)
    assert bounds(data, baseline="v2", candidate="v1") == pytest.approx(-plain[::-1])


def test_compare_holds_a_margin_as_the_gate_does():
    data = folds(30, gap=0.004)
    upper = on_folds(data).verdict.bounds[1]
    simplest_first = {"v2": data["v2"], "v1": data["v1"]}
    picks = [
        compare(simplest_first, better="lower", folds=10, margin=upper * factor).verdict.selected
        for factor in (1.001, 0.999)
    ]
    assert picks == ["v2", "v1"]


def test_a_share_is_of_the_baseline():
    data = folds()
    metric = on_folds(data, margin="2%").metrics[0]
    assert (metric.margin, metric.margin_share) == (pytest.approx(0.02 * data["v1"].mean()), "2%")


def test_a_share_of_percentages_is_refused():
    with pytest.raises(InputError, match="points or a share"):
        on_folds(b"v1,v2\n91%,92%\n93%,92.5%\n90%,91%\n", margin="1%")


def test_identical_scores_pass_with_a_note():
    scores = folds()["v1"]
    result = on_folds({"v1": scores, "v2": scores * 3 / 3}, margin=0)
    assert (result.verdict.decision, result.verdict.bounds) == ("pass", (0, 0))
    assert (result.metrics[0].test.t, result.metrics[0].test.p) == (None, 1)
    assert "identical" in codes(result)


def test_a_constant_gap_at_the_margin_passes_despite_round_off():
    scores = folds()["v1"]
    data = {"v1": scores, "v2": scores + 0.01}
    assert on_folds(data, margin=0.01).verdict.decision == "pass"
    assert on_folds(data, margin=0.0099).verdict.decision == "fail"


def test_small_folds_that_happen_to_agree_are_no_proof():
    scores = np.array([14, 15, 13, 15, 14, 14, 15, 12, 15, 14]) / 15
    result = on_folds({"v1": scores, "v2": scores}, better="higher", margin=0.005)
    assert result.verdict.decision == "inconclusive"
    assert "bounds_widened" in codes(result)


@pytest.mark.parametrize(("right", "wrong"), [(1, 0), (True, False), (100, 0)])
def test_examples_without_a_disagreement_prove_only_so_much(right, wrong):
    def decision(rows):
        hits = [right] * (rows - 3) + [wrong] * 3
        return on_rows({"v1": hits, "v2": hits}, better="higher", margin=0.01 * right).verdict

    assert decision(20).decision == "inconclusive"
    assert decision(20).probabilities.within < 0.5
    assert decision(500).decision == "pass"


def test_a_million_examples():
    random = np.random.default_rng(0)
    baseline = random.random(10**6) < 0.9
    candidate = np.where(random.random(10**6) < 0.02, random.random(10**6) < 0.85, baseline)
    differences = baseline * 1.0 - candidate
    expected = stats.norm.interval(0.9, differences.mean(), stats.sem(differences))
    verdict = on_rows({"v1": baseline, "v2": candidate}, better="higher", margin=0.002).verdict
    assert (verdict.decision, verdict.bounds) == ("pass", pytest.approx(expected, abs=2e-6))


def test_copies_of_a_row_in_one_group_add_nothing():
    data = folds(30)
    copied = {name: scores.repeat(20) for name, scores in data.items()}
    grouped = on_rows(copied | {"patient": np.arange(30).repeat(20)}, group="patient")
    assert grouped.verdict.bounds == pytest.approx(on_rows(data).verdict.bounds)
    assert "rows_cluster" in codes(on_rows(copied | {"patient": np.arange(30).repeat(20)}))


@pytest.mark.parametrize("design", ["independent", "time_series"])
def test_twenty_flawless_examples_are_no_proof(design):
    result = on_rows({"v1": [0] * 20, "v2": [0] * 20}, design=design, margin=0.05)
    assert result.verdict.decision == "inconclusive"


@pytest.mark.parametrize("layout", ["wide", "long"])
def test_time_orders_the_rows(layout):
    data = folds(40)
    data["v2"] += np.linspace(-0.02, 0.02, 40)
    expected = on_rows(data, design="time_series").verdict.bounds
    order = np.random.default_rng(1).permutation(40)
    table = {"at": order + 0.5} | {name: scores[order] for name, scores in data.items()}
    if layout == "long":
        values = np.r_[table["v1"], table["v2"]]
        table = {"at": np.tile(table["at"], 2), "model": ["v1"] * 40 + ["v2"] * 40, "score": values}
    result = on_rows(table, design=None, time="at")
    assert result.verdict.bounds == pytest.approx(expected)
    assert np.ptp(expected) > 2 * np.ptp(on_rows(data).verdict.bounds)


def test_ten_unlabelled_rows_need_folds_when_they_matter():
    upper = on_folds(folds()).verdict.bounds[1]
    assumed = {"design": "kfold", "folds": None}
    with pytest.raises(InputError, match="Set 'folds': 10 if"):
        on_folds(folds(), margin=upper * 1.01, **assumed)
    assert codes(on_folds(folds(), margin=0.1, **assumed)) == ["design_assumed"]


def test_labels_show_the_design(examples):
    result = gate(examples / "folds.csv", metric="accuracy", margin=0.005, **NAMES)
    settings = [result.settings[name] for name in ("design", "folds", "better")]
    assert (result.verdict.decision, settings, result.notes) == (
        "pass",
        ["kfold", 10, "higher"],
        [],
    )


def test_doubtful_units_get_a_note():
    scores = 1 - folds()["v1"]
    mixed = on_folds({"v1": scores, "v2": 100 * scores})
    wide = on_folds({"v1": scores, "v2": scores - 0.1}, better="higher", margin=1)
    assert (codes(mixed), codes(wide)) == (["scales_differ"], ["margin_wide"])


@pytest.mark.parametrize(
    ("metric", "factor", "message"),
    [("mse", -3, "both signs"), ("accuracy", 100, "fractions seem to be mixed")],
)
def test_mismatched_signs_and_scales_are_refused(metric, factor, message):
    scores = 1 - folds()["v1"]
    both = {"v1": scores, "v2": factor * scores}
    options = {"metric": metric, "margin": 0.01}
    with pytest.raises(InputError, match=message):
        gate(both, folds=10, **NAMES, **options)
    with pytest.raises(InputError, match=message):
        gate(both | {"site": np.arange(10) // 2}, group="site", **NAMES, **options)
    with pytest.raises(InputError, match=f"{message}|as if negated"):
        gate({metric: both["v1"]}, {metric: both["v2"]}, folds=10, **options)
    with pytest.raises(InputError, match=message):
        compare(both, metric=metric)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"margin": None}, r"'margin' is required.*2%.*Pick"),
        ({"folds": None}, r"Set 'design': 'independent' for.*'time_series' for"),
        ({"folds": None, "design": "kfold"}, r"Set 'folds': 5 for a repeated"),
        ({"better": None}, "Which scores are better"),
        ({"metric": "accuracy"}, "for 'accuracy', as written here, higher is better"),
        ({"baseline": None}, "never guessed.*'v1', 'v2'"),
        ({"candidate": "V1"}, "are both 'v1'"),
        ({"candidate": "v22"}, "Did you mean 'v2'"),
        ({"threshold": 0.3}, "needs 'target'"),
        ({"group": "a", "time": "b"}, "not both"),
        ({"group": "v1"}, "no 'folds'"),
        ({"group": "v1", "folds": None}, "both a model and the 'group'"),
        ({"metrics": "rmse,mae"}, "doesn't show which scores are 'rmse'"),
        ({"metrics": "rmse,rmse"}, "twice"),
        ({"metrics": "rmse:1:2"}, "NAME:MARGIN"),
        ({"metrics": "rmse", "margin": None}, "'rmse' needs a margin"),
        ({"metrics": "rmse", "metric": "mae"}, "not both"),
    ],
)
def test_refusals_name_the_fix(options, message):
    with pytest.raises(InputError, match=message):
        on_folds(folds(30), **options)


def test_predictions_are_not_taken_for_scores(examples):
    with pytest.raises(InputError, match="'y' looks like the truth"):
        on_rows(examples / "predictions.csv", metric="auc", better=None)


def test_scores_too_large_to_square_are_refused():
    with pytest.raises(InputError, match="too far from 1"):
        on_folds({"v1": [1.0, 2, 3], "v2": [1, 1e200, 3]})
    with pytest.raises(InputError, match="too large to compute with"):
        on_folds({"v1": [1e9, 2, 3], "v2": [1, 2, 3]}, margin="1e306%")


@pytest.mark.parametrize("metric", ["nll", "val_aic", "BIC", "negative_log_likelihood"])
def test_a_loss_of_a_density_may_be_negative(metric):
    data = {name: scores - 1.7 for name, scores in folds(gap=0.6).items()}
    for better in (None, "lower"):
        result = on_folds(data, metric=metric, better=better)
        assert (result.verdict.decision, codes(result)) == ("fail", [])
    with pytest.raises(InputError, match="Set 'better' to lower"):
        on_folds(data, metric=metric, better="higher")


def test_what_negative_scores_say_about_the_direction():
    data = {name: -scores for name, scores in folds(gap=0.1).items()}
    for metric, wrong in (("mse", "lower"), ("hinge_loss", "lower"), ("accuracy", "higher")):
        with pytest.raises(InputError, match="a worse candidate would pass"):
            on_folds(data, metric=metric, better=wrong)
    # A loss of no known kind may have been negated, or not.
    with pytest.raises(InputError, match="as if negated"):
        on_folds(data, metric="loss", better=None)
    assert on_folds(data, metric="loss", better="higher").verdict.decision == "fail"
    assert codes(on_folds(data, metric="loss", better="lower")) == ["direction_doubtful"]


def test_mixed_scales_get_one_note():
    scores = 1 - folds()["v1"]
    result = on_folds({"v1": scores, "v2": 100 * scores}, metric="error_rate")
    assert codes(result) == ["scales_differ"]
