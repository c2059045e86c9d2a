"""The gate on predictions and the truth."""

from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats
from sklearn import metrics as sk

from stats_engine import InputError, gate
from stats_engine.gating.measures import MEASURES

OF_LABELS = {
    "accuracy": sk.accuracy_score,
    "error_rate": sk.zero_one_loss,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "f1_macro": partial(sk.f1_score, average="macro"),
}
OF_ONE_CLASS = {"f1": sk.f1_score, "precision": sk.precision_score, "recall": sk.recall_score}
OF_PROBABILITIES = {
    "auc": partial(sk.roc_auc_score, multi_class="ovr"),
    "log_loss": sk.log_loss,
    "brier": sk.brier_score_loss,
}
OF_NUMBERS = {
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
}
ANIMALS = np.array(["cat", "dog", "owl"])


def binary(rows=400, seed=0):
    random = np.random.default_rng(seed)
    logit = random.normal(-0.5, 2, rows)
    y = (random.random(rows) < special.expit(logit)).astype(int)
    # Rounding makes ties, and probabilities of exactly 0 and 1.
    v1, v2 = special.expit(logit + random.normal(0, 0.8, (2, rows))).round(2)
    return {"y": y, "v1": v1, "v2": v2}


def three_classes(rows=300):
    random = np.random.default_rng(0)
    y = random.choice(3, rows, p=[0.6, 0.3, 0.1])
    return y, special.softmax(2 * np.eye(3)[y] + random.normal(size=(2, rows, 3)), axis=-1)


def per_class(tables):
    return {
        f"{model}_{animal}": column
        for model, table in zip(("v1", "v2"), tables, strict=True)
        for animal, column in zip(ANIMALS, table.T, strict=True)
    }


def run(data, metric, **options):
    options = {"target": "y", "baseline": "v1", "candidate": "v2", "margin": 0.01} | options
    return gate(data, metric=metric, **options)


def scores(data, metric, **options):
    verdict = run(data, metric, **options).metrics[0]
    return [verdict.baseline, verdict.candidate]


@pytest.mark.parametrize("metric", MEASURES)
def test_metrics_equal_scikit_learns(metric):
    data = binary()
    oracle = (OF_LABELS | OF_ONE_CLASS | OF_PROBABILITIES | OF_NUMBERS)[metric]
    cut = metric in OF_LABELS | OF_ONE_CLASS
    old, new = (oracle(data["y"], data[v] > 0.5 if cut else data[v]) for v in ("v1", "v2"))
    for extra in ({}, {"group": "site"}, {"time": "site"}):
        verdict = run(data | {"site": np.arange(400) % 23}, metric, **extra).metrics[0]
        assert [verdict.baseline, verdict.candidate] == pytest.approx([old, new], rel=1e-12)
        assert verdict.gap == pytest.approx(new - old if verdict.better == "lower" else old - new)


@pytest.mark.parametrize("metric", OF_LABELS | OF_PROBABILITIES)
def test_three_classes_equal_scikit_learns(metric):
    y, tables = three_classes()
    given = tables.argmax(axis=-1) if metric in OF_LABELS else tables
    expected = pytest.approx([(OF_LABELS | OF_PROBABILITIES)[metric](y, one) for one in given])
    assert scores({"y": ANIMALS[y]} | per_class(tables), metric) == expected
    if metric in OF_LABELS:
        labels = {"y": ANIMALS[y], "v1": ANIMALS[given[0]], "v2": ANIMALS[given[1]]}
        assert scores(labels, metric) == expected


def test_one_of_three_classes():
    y, tables = three_classes()
    data = {"y": ANIMALS[y]} | per_class(tables)
    expected = [sk.f1_score(y == 2, table.argmax(axis=1) == 2) for table in tables]
    assert scores(data, "f1", positive="Owl") == pytest.approx(expected)
    with pytest.raises(InputError, match="'positive', or gate on f1_macro"):
        run(data, "f1")


def test_a_class_that_the_test_set_lacks():
    y, tables = three_classes()
    y, tables = y[y < 2], tables[:, y < 2]
    data = {"y": ANIMALS[y]} | per_class(tables)
    losses = [sk.log_loss(y, table, labels=range(3)) for table in tables]
    assert scores(data, "log_loss") == pytest.approx(losses)
    assert scores(data, "accuracy") == pytest.approx((tables.argmax(axis=-1) == y).mean(axis=1))
    assert run(data, "accuracy").notes[-1].code == "classes_absent"


def test_the_error_of_an_auc_is_delongs():
    data = binary()
    wins = [
        np.sign(data[v][data["y"] == 1, None] - data[v][data["y"] == 0]) / 2 for v in ("v1", "v2")
    ]
    expected = np.hypot(*(stats.sem((wins[0] - wins[1]).mean(axis=axis)) for axis in (0, 1)))
    assert run(data, "auc").metrics[0].test.standard_error == pytest.approx(expected)


@pytest.mark.parametrize("metric", ["f1", "f1_macro", "auc", "rmse"])
@pytest.mark.parametrize("size", [1, 10])
def test_bounds_are_close_to_a_bootstraps(metric, size):
    """With `size` copies of each row as a group, the rows are worth no more than before."""
    data = binary(3000)
    y, pair = data["y"], np.array([data["v1"], data["v2"]])
    weights = np.random.default_rng(1).multinomial(3000, np.full(3000, 1 / 3000), 1500) * 1.0

    def f1(truth, labels):
        return 2 * (weights @ (truth * labels)) / (weights @ (1 * truth + labels))

    def loss(p):
        if metric == "rmse":
            return np.sqrt(weights @ (y - p) ** 2 / 3000)
        if metric == "auc":
            levels = np.equal.outer(p, np.unique(p))
            ones, zeros = (weights @ (levels * (y == label)[:, None]) for label in (1, 0))
            pairs = ones.sum(axis=1) * zeros.sum(axis=1)
            return -(ones * (zeros.cumsum(axis=1) - zeros / 2)).sum(axis=1) / pairs
        return -f1(y, p > 0.5) if metric == "f1" else -(f1(y, p > 0.5) + f1(1 - y, p <= 0.5)) / 2

    expected = np.quantile(loss(pair[1]) - loss(pair[0]), [0.05, 0.95])
    copied = {name: column.repeat(size) for name, column in (data | {"g": np.arange(3000)}).items()}
    bounds = run(copied, metric, group="g" if size > 1 else None).verdict.bounds
    assert bounds == pytest.approx(expected, abs=0.07 * np.ptp(expected))


def test_the_error_over_groups_is_statsmodels():
    data, groups = binary(), np.arange(400) // 20
    differences = np.abs(data["v2"] - data["y"]) - np.abs(data["v1"] - data["y"])
    fit = sm.OLS(differences, np.ones(400)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    test = run(data | {"g": groups}, "mae", group="g").metrics[0].test
    assert (test.standard_error, test.df) == pytest.approx((fit.bse[0], 19))


@pytest.mark.parametrize(
    ("truth", "predicted"),
    [
        (["no", "yes"], [0, 1]),
        ([0, 1], [False, True]),
        (["No", "Yes"], ["no ", "YES"]),
        ([0.0, 1.0], ["no", "yes"]),
        ([-1, 1], [-1, 1]),
        (["negative", "Positive"], ["negative", "Positive"]),
        (["n", "Y"], [0, 1]),
    ],
)
def test_spellings_of_the_classes(truth, predicted):
    data = binary()
    spelled = {name: np.take(predicted, data[name] > 0.5) for name in ("v1", "v2")}
    spelled["y"] = np.take(truth, data["y"])
    assert run(spelled, "f1").verdict == run(data, "f1").verdict


@pytest.mark.parametrize("metric", OF_ONE_CLASS)
@pytest.mark.parametrize("names", [("legit", "fraud"), ("ham", "spam"), ("1", "2")])
def test_a_class_is_never_guessed_for_its_own_metrics(metric, names):
    data = binary()
    spelled = {name: np.take(names, values > 0.5) for name, values in data.items()}
    with pytest.raises(InputError, match=rf"'{names[1]}' \(160 rows\).*'positive'"):
        run(spelled, metric)
    assert run(spelled, metric, positive=names[1]).verdict == run(data, metric).verdict
    assert run(spelled, "accuracy").verdict == run(data, "accuracy").verdict


@pytest.mark.parametrize("metric", [*OF_PROBABILITIES, "accuracy"])
def test_a_weak_baseline_cannot_confirm_whose_probabilities_they_are(metric):
    random = np.random.default_rng(0)
    y = random.random(2000) < 0.05
    v1, v2 = special.expit(random.normal(size=(2, 2000)) + np.outer([0.6, 0], y) - 3)
    data = {"y": np.where(y, "fraud", "legit"), "v1": v1, "v2": v2}
    with pytest.raises(InputError, match="Which class are the scores in 'v1' for"):
        run(data, metric)
    assert run(data, metric, positive="fraud").verdict == run(data | {"y": y}, metric).verdict
    strong = binary()
    named = strong | {"y": np.take(["ham", "spam"], strong["y"])}
    assert run(named, metric).verdict == run(strong, metric).verdict


def test_another_metric_is_not_offered_as_a_spelling():
    with pytest.raises(InputError, match=r"'average_precision' from predictions\. Give its score"):
        run(binary(), "average_precision")
    with pytest.raises(InputError, match="Did you mean 'precision'"):
        run(binary(), "precison")


def test_the_positive_class_and_the_threshold():
    data = binary()
    flipped = {"y": np.take(["good", "bad"], data["y"]), "v1": data["v1"], "v2": data["v2"]}
    with pytest.raises(InputError, match="If they are for 'bad', set 'positive'"):
        run(flipped, "auc")
    assert run(flipped, "auc", positive="bad").verdict == run(data, "auc").verdict
    raw = data | {"v1": 10 * data["v1"] - 3, "v2": 10 * data["v2"] - 3}
    assert run(raw, "auc").verdict == run(data, "auc").verdict
    expected = [sk.f1_score(data["y"], raw[name] > 0) for name in ("v1", "v2")]
    assert scores(raw, "f1", threshold=0) == pytest.approx(expected)


def test_a_reversed_or_silent_candidate_fails():
    data = binary()
    assert run(data | {"v2": 1 - data["v2"]}, "auc").verdict.decision == "fail"
    for metric in OF_ONE_CLASS:
        assert run(data | {"v2": np.zeros(400)}, metric).verdict.decision == "fail"


@pytest.mark.parametrize("metric", ["auc", "f1", "recall", "balanced_accuracy"])
def test_five_easy_positives_are_no_proof(metric):
    y = np.arange(2000) < 5
    v1, v2 = 0.6 * y + np.random.default_rng(0).uniform(0, 0.4, (2, 2000))
    verdict = run({"y": y, "v1": v1, "v2": v2}, metric, margin=0.05).verdict
    assert (verdict.gap, verdict.decision) == (0, "inconclusive")


def test_missing_predictions_are_named():
    data = binary()
    data["v2"][7] = np.nan
    with pytest.raises(InputError, match=r"'v2' has no value in row 8.*drop_rows"):
        run(data, "auc")
    result = run(data, "auc", missing="drop_rows")
    assert result.verdict == run({k: np.delete(v, 7) for k, v in data.items()}, "auc").verdict
    assert "1 of 400 rows" in result.notes[0].message


BINARY = binary()
LABELS = (BINARY["v2"] > 0.5) * 1


@pytest.mark.parametrize(
    ("change", "metric", "options", "message"),
    [
        ({}, None, {}, "set 'metric' to one of"),
        ({}, "acuracy", {}, "Did you mean 'accuracy'"),
        ({}, "auc", {"better": "lower"}, "for auc higher is better"),
        ({}, "auc", {"design": "kfold"}, "examples of one test set"),
        ({}, "auc", {"candidate": "y"}, "both a model and the 'target'"),
        ({}, "auc", {"positive": "2"}, "no class '2'"),
        ({"v2": LABELS}, "auc", {}, "'v2' holds predicted labels"),
        ({"v2": LABELS}, "log_loss", {}, "'v2_0', 'v2_1'"),
        ({"v2": 5 * BINARY["v2"] - 2}, "brier", {}, "doesn't hold probabilities"),
        ({"v2": 5 * BINARY["v2"] - 2}, "f1", {}, "Set 'threshold'"),
        ({"v2": np.take(["no", "fraud"], LABELS)}, "f1", {}, "predicts 'fraud'.*never '1'"),
        ({"v2": np.take(["a", "b"], LABELS)}, "rmse", {}, "holds text"),
        ({"v2": np.where(LABELS, np.inf, 0)}, "rmse", {}, "not a finite number"),
        ({"v2_0": BINARY["v2"], "v2_1": BINARY["v2"]}, "brier", {}, "don't sum to 1"),
        ({"y": BINARY["v1"]}, "accuracy", {}, "holds quantities"),
        ({"y": np.zeros(400)}, "auc", {}, "in 0 of the 400 rows"),
        ({"y": np.arange(400) % 3}, "auc", {}, "probabilities for each class"),
        (
            {"y": np.arange(400) % 40 + 1, "v1": np.arange(400) % 40, "v2": LABELS},
            "accuracy",
            {},
            "never '40'",
        ),
        ({"g": BINARY["y"]}, "auc", {"group": "g"}, "in 1 of the 2 groups"),
        ({"g": np.ones(400)}, "auc", {"group": "g"}, "a single value"),
        ({"g": np.take(["a", "b"], LABELS)}, "auc", {"time": "g"}, "neither numbers nor dates"),
    ],
)
def test_refusals_name_the_fix(change, metric, options, message):
    with pytest.raises(InputError, match=message):
        run(BINARY | change, metric, **options)


CELLS = [[0, 1], [0, 1, 2], [0.0, 0.3, 0.5, 1.0], ["a", "b"], [1e-9, -3.5, 1e60], [0, 1, None]]


@settings(derandomize=True, max_examples=250, deadline=None)
@given(st.data(), st.integers(2, 8), st.sampled_from(list(MEASURES)))
def test_small_tables_give_ordered_bounds_or_a_refusal(data, rows, metric):
    def column():
        cells = st.sampled_from(data.draw(st.sampled_from(CELLS)))
        return data.draw(st.lists(cells, min_size=rows, max_size=rows))

    options = data.draw(
        st.sampled_from([{}, {"group": "g"}, {"time": "g"}, {"missing": "drop_rows"}])
    )
    options = options | data.draw(
        st.sampled_from([{}, {}, {"target": None, "layout": "wide", "design": "time_series"}])
    )
    try:
        verdict = run(
            {name: column() for name in ("y", "v1", "v2", "g")}, metric, **options
        ).verdict
    except InputError:
        return
    assert verdict.bounds[0] - 1e-15 <= verdict.gap <= verdict.bounds[1] + 1e-15
    assert sum(verdict.probabilities.model_dump().values()) == pytest.approx(1)


@pytest.mark.parametrize("threshold", [50, 0.5])
@pytest.mark.parametrize("spell", ["{}%".format, lambda percent: percent / 100])
def test_a_threshold_for_percentages(threshold, spell):
    rows = [(n % 2, 20 + 60 * (n % 2) + n % 7, 80 - 60 * (n % 2) + n % 7) for n in range(100)]
    text = "y,v1,v2\n" + "".join(f"{y},{good}%,{spell(bad)}\n" for y, good, bad in rows)
    options = {"baseline": "v1", "candidate": "v2", "margin": 0.01, "threshold": threshold}
    metric = gate(text.encode(), target="y", metric="accuracy", **options).metrics[0]
    assert (metric.decision, metric.baseline, metric.candidate) == ("fail", 1, 0)


@pytest.mark.parametrize("threshold", [None, 50, -1])
def test_a_threshold_that_no_score_crosses_is_refused(threshold):
    y = np.arange(1000) % 2
    data = {"y": y, "v1": 0.1 + 0.2 * y, "v2": 0.3 - 0.2 * y}
    options = {"baseline": "v1", "candidate": "v2", "margin": 0.01, "threshold": threshold}
    with pytest.raises(InputError, match=r"in every row.*'v1' runs from 0\.1 to 0\.3"):
        gate(data, target="y", metric="accuracy", **options)
    assert gate(data, target="y", metric="auc", **options).verdict.decision == "fail"
