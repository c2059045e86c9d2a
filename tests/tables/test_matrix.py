"""Layouts, row labels, gaps and the direction."""

import numpy as np
import pandas as pd
import pytest

from stats_engine import InputError
from stats_engine.tables.metric_names import direction_of
from stats_engine.tables.scores import ShownDesign
from tests.tables.helpers import codes, matrix

VALUES = np.random.default_rng(1).uniform(0.1, 0.9, (6, 3)).round(4)
MODELS = ("small", "medium", "large")
WIDE = pd.DataFrame(VALUES, pd.Index([f"Fold{n}" for n in range(1, 7)], name="fold"), MODELS)
LONG = WIDE.melt(var_name="model", value_name="error", ignore_index=False).reset_index()
TRANSPOSED = WIDE.T.rename_axis("model")
PLAIN = WIDE.reset_index(drop=True)

LAYOUTS = {
    "wide": WIDE,
    "labels last": PLAIN.assign(fold=WIDE.index),
    "counter": PLAIN.assign(Durchlauf=range(1, 7)),
    "repeat and fold": PLAIN.assign(repeat=[1, 1, 1, 2, 2, 2], fold=[1, 2, 3] * 2),
    "details": WIDE.assign(n_test=50, fit_time=1.5, comment="ok"),
    "mean column": WIDE.assign(mean=WIDE.mean(axis=1), std=WIDE.std(axis=1)),
    "mean rows": pd.concat([WIDE, WIDE.agg(["mean", "std"])]),
    "out-of-fold row": pd.concat([WIDE, WIDE[:1].set_axis(["OOF"])]),
    "difference": WIDE.assign(diff=WIDE.small - WIDE.large),
    "long with training scores": LONG.assign(train_score=0.9),
    "mean row first": pd.concat([WIDE.agg(["mean"]), WIDE]),
    "transposed": TRANSPOSED,
    "transposed, unnamed": WIDE.T,
    "transposed with summaries": TRANSPOSED.assign(mean=WIDE.mean(), std=WIDE.std(), size=9),
    "transposed data sets": TRANSPOSED.set_axis(list("uvwxyz"), axis=1),
    "long": LONG,
    "long from melt": WIDE.reset_index().melt("fold"),
    "long, other names": LONG.set_axis(["Fold", "Verfahren", "Wert"], axis=1),
    "long with details": LONG.assign(seed=1, fit_time=np.arange(18) / 7, run_id=range(18)),
    "long, rows reversed within a model": pd.concat([LONG[:6], LONG[11:5:-1], LONG[12:]]),
    "long with an index": LONG.set_index(["model", "fold"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("as_csv", [False, True])
def test_layouts(layout, as_csv):
    read = matrix(LAYOUTS[layout].to_csv() if as_csv else LAYOUTS[layout], better="lower")
    assert read.models == MODELS
    np.testing.assert_array_equal(read.values, VALUES)
    assert read.reading.layout == next((w for w in ("long", "transposed") if w in layout), "wide")


def test_a_counter_beside_whole_scores():
    data = pd.DataFrame({"i": range(1, 6), "a": [3, 1, 4, 1, 5], "b": [2, 7, 1, 8, 2]})
    assert matrix(data, better="lower").models == ("a", "b")


def test_stated_columns():
    odd = LONG.set_axis(["p", "q", "r"], axis=1).assign(p=np.tile(np.arange(6), 3))
    read = matrix(odd, better="lower", model_column="q", row_column="p", value_column="r")
    np.testing.assert_array_equal(read.values, VALUES)
    assert matrix(VALUES.T, better="lower", layout="transposed").values.shape == (6, 3)


def test_a_parameter_can_stand_for_the_model():
    read = matrix(LONG.assign(model=np.repeat([1, 2, 3], 6)).rename(columns={"model": "depth"}))
    assert read.models == ("depth=1", "depth=2", "depth=3")
    np.testing.assert_array_equal(read.values, VALUES)


@pytest.mark.parametrize(
    "source",
    [
        LONG.rename(columns={"error": "rmse"}).assign(auc=1 - LONG.error),
        pd.concat([LONG.assign(metric="rmse"), LONG.assign(metric="auc", error=1 - LONG.error)]),
        pd.concat([WIDE.assign(metric="rmse"), (1 - WIDE).assign(metric="auc")]),
        WIDE.add_suffix("_rmse").join((1 - WIDE).add_suffix("_auc")),
    ],
    ids=["long columns", "long rows", "wide rows", "wide columns"],
)
def test_several_metrics_are_never_mixed(source):
    with pytest.raises(InputError, match="several metrics: 'rmse', 'auc'"):
        matrix(source, better="lower")
    with pytest.raises(InputError, match="has no 'mae'"):
        matrix(source, metric="mae")
    errors, areas = matrix(source, metric="RMSE"), matrix(source, metric="roc_auc")
    assert (errors.models, errors.metrics) == (MODELS, ("rmse", "auc"))
    assert (errors.reading.better, areas.reading.better) == ("lower", "higher")
    np.testing.assert_array_equal([errors.values, areas.values], [VALUES, 1 - VALUES])


def test_a_table_of_one_model():
    own = pd.DataFrame({"fit_time": [0.1, 0.2], "test_f1": [0.7, 0.8], "train_f1": [0.9, 0.9]})
    assert matrix(own).values.tolist() == [[0.7], [0.8]]
    assert matrix("fold,auc,loss\n1,.9,.3\n2,.8,.4\n", metric="loss").values.tolist() == [
        [0.3],
        [0.4],
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (LONG.drop(columns="fold"), "never paired by position"),
        (LONG.drop(index=7), "'medium' has no score in row 'Fold2'"),
        (pd.concat([LONG.assign(split="train"), LONG.assign(split="test")]), "training scores"),
        (pd.concat([WIDE, WIDE]), "stands twice"),
        (WIDE.T.reset_index(drop=True), "no column names the models"),
        (WIDE.T.set_axis(range(6), axis=1), "columns .* or the rows"),
        ("name,iris,wine\nsvm,.1,.2\nforest,.3,.4\n", "columns .* or the rows"),
        ("model,accuracy,f1\na,.9,.8\nb,.8,.7\n", "one summary for each model"),
        ("model,mean,std\na,.9,.1\nb,.8,.1\n", "one summary for each model"),
        ("set,a,b\nx,.9 ± .1,.8 ± .1\ny,.7 ± .1,.6 ± .1\n", "one number"),
        (PLAIN.assign(Anzahl=[150, 178, 569, 300, 20, 99]), "'Anzahl' holds whole numbers"),
        ("fold,alpha,x\n1,.1,.5\n1,.2,.6\n2,.1,.7\n2,.2,.8\n", "'alpha' .* like a parameter"),
        ("a,b,c\n.1,.2,OOM\n.2,.3,OOM\n.3,.1,.5\n", "'c' holds text such as 'OOM'"),
        ("y,a,b\n1,.2,.3\n0,.4,.5\n", "predictions"),
        ("a,b\n90%,0.8\n91%,0.7\n", "'a' is written in '%', but 'b' is not"),
        ("a,b\n900 ms,1.5 s\n800 ms,1.2 s\n", "'a' is written in 'ms', but 'b' is not"),
        ("a,b\n.1,.2\n.3,failed\n.2,.1\n", "'b', line 3: 'failed'"),
        (np.array([[1, np.inf], [2, 3]]), "'1', row 1: 'inf'"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_refusals(source, message):
    with pytest.raises(InputError, match=message):
        matrix(source, better="lower")


def test_models_that_could_be_mistaken():
    assert matrix(
        PLAIN.set_axis(["first", "second", "mean"], axis=1), better="lower"
    ).values.shape == (6, 3)
    assert matrix(TRANSPOSED.rename({"large": "mean"}), better="lower").models[2] == "mean"
    assert len(matrix(PLAIN.assign(large=PLAIN.large * 1e20), better="lower").models) == 3
    right = matrix("a,b\nTRUE,false\nFALSE,true\n", better="higher")
    assert right.values.tolist() == [[1, 0], [0, 1]]


def test_gaps():
    gappy = WIDE.copy()
    gappy.loc["Fold2", "medium"] = np.nan
    rows = matrix(gappy, better="lower", missing="drop_rows")
    assert (rows.values.shape, codes(rows), rows.design.folds) == ((5, 3), ["rows_dropped"], 6)
    models = matrix(gappy, better="lower", missing="drop_models")
    assert (models.models, codes(models)) == (("small", "large"), ["models_dropped"])
    for source in (gappy, gappy.T, LONG.drop(index=7)):
        pair = matrix(source, only=["LARGE", "small"], better="lower")
        np.testing.assert_array_equal(pair.values, VALUES[:, [2, 0]])
        with pytest.raises(InputError, match="'medium' has no score"):
            matrix(source, only=["small", "medium"], better="lower", missing="drop_models")
        with pytest.raises(InputError, match="Did you mean 'large'"):
            matrix(source, only=["small", "larg"], better="lower")


def numbered(form, count, start=1):
    return [form.format(number) for number in range(start, start + count)]


@pytest.mark.parametrize(
    ("labels", "shown"),
    [
        ({"id": numbered("Fold{:02}", 10)}, ShownDesign("kfold", 10)),
        ({"id": [f"Fold{f}.Rep{r}" for f in (1, 2) for r in range(5)]}, ShownDesign("kfold", 2)),
        ({"id": [f"rep{r}_fold{f}" for f in range(3) for r in (0, 1)]}, ShownDesign("kfold", 3)),
        ({"fold": [0, 1] * 5}, ShownDesign("kfold", 2)),
        ({"seed": [1, 1, 2, 2, 3, 3], "fold": range(6)}, ShownDesign("kfold", 2)),
        ({"fold": range(5)}, ShownDesign("kfold", 5)),
        ({"fold": range(10)}, ShownDesign()),
        ({"fold": range(30)}, ShownDesign("kfold")),
        ({"id": numbered("fold{}", 10, 0)}, ShownDesign()),
        ({"id": ["Fold1", "Fold2", "Fold5"]}, ShownDesign()),
        ({"id": numbered("split{}", 10, 0)}, ShownDesign()),
        ({"id": numbered("Resample{:02}", 7)}, ShownDesign("bootstrap")),
        ({"id": numbered("Bootstrap{:02}", 7)}, ShownDesign("bootstrap")),
        ({"id": numbered("Holdout{}", 7)}, ShownDesign("holdout")),
        ({"id": numbered("Holdout{}.Test0.3", 7)}, ShownDesign("holdout", test_fraction=0.3)),
        ({"id": numbered("Period{}", 7)}, ShownDesign("time_series")),
        ({"day": numbered("2024-01-{:02}", 7)}, ShownDesign("time_series")),
        ({"id": ["iris", "wine", "sonar"]}, ShownDesign(named_rows=True)),
        ({"subject": [11, 25, 31]}, ShownDesign(named_rows=True)),
        ({"id": numbered("seed {}", 4)}, ShownDesign()),
        ({"dataset": ["iris", "iris", "wine", "wine"], "fold": [1, 2, 1, 2]}, ShownDesign()),
    ],
    ids=str,
)
def test_only_what_the_labels_show(labels, shown):
    data = pd.DataFrame(labels)
    data[["a", "b"]] = np.random.default_rng(0).random((len(data), 2))
    assert matrix(data, better="lower").design == shown


def test_dated_rows_are_put_in_order():
    read = matrix("day,a,b\n2024-03-01,3,3\n2024-01-01,1,1\n2024-02-01,2,2\n", better="lower")
    assert read.values[:, 0].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("better", "names"),
    [
        ("lower", "RMSE val_loss logLoss mn_log_loss error_rate classif.mmce brier_score_loss"),
        ("higher", "Accuracy roc_auc_ovr f1_macro R² neg_mean_squared_error top_5_accuracy"),
        ("higher", "d2_absolute_error_score ndcg@10 average_precision Rsquared"),
        (None, "score accuracy_drop 1-auc -rmse auc_error error_reduction forest"),
    ],
)
def test_metric_names(better, names):
    assert {name: direction_of(name) for name in names.split()} == dict.fromkeys(
        names.split(), better
    )


def test_the_direction_is_never_guessed():
    for options in ({}, {"metric": "our_score"}):
        with pytest.raises(InputError, match="Set 'better'"):
            matrix(WIDE, **options)
    with pytest.raises(InputError, match="as if negated"):
        matrix(-WIDE, metric="mse")
    assert codes(matrix(-WIDE, better="lower")) == ["direction_doubtful"]
    assert codes(matrix(-WIDE, better="higher", metric="mse")) == []
    contrary = matrix(WIDE, better="lower", metric="auc")
    assert (contrary.reading.better, codes(contrary)) == ("lower", ["direction_doubtful"])


@pytest.mark.parametrize(
    ("better", "names"),
    [
        ("higher", "f1_negative recall_negative precision_neg negative_recall test_neg_log_loss"),
        ("lower", "negative_log_likelihood neg_elpd loss_neg negative_class_error"),
        (None, "neg_auc neg_r2 loglik_neg"),
    ],
)
def test_negative_may_name_a_class(better, names):
    assert {direction_of(name) for name in names.split()} == {better}


def test_a_score_of_the_negative_class_is_not_the_plain_one():
    with pytest.raises(InputError, match="has no 'f1'"):
        matrix(LONG.rename(columns={"error": "f1_neg"}), metric="f1")
    with pytest.raises(InputError, match="as if negated"):
        matrix(-WIDE, metric="neg_f1")


def test_metric_may_name_the_scores_but_not_reverse_them():
    costs = LONG.rename(columns={"error": "cost"})
    for source in (LONG, costs):
        assert matrix(source, metric="rmse").reading.metric == "rmse"
        with pytest.raises(InputError, match="but the table calls its scores"):
            matrix(source, metric="accuracy")
    assert matrix(LONG.assign(error=-LONG.error), metric="neg_mse").reading.better == "higher"
    with pytest.raises(InputError, match=r"has no 'accuracy'\. It has 'cost'"):
        matrix(LONG.rename(columns={"error": "value"}).assign(metric="cost"), metric="accuracy")


@pytest.mark.parametrize("scores", [LONG.error, np.arange(18) % 2])
def test_a_cost_is_not_preferred_to_an_unknown_score(scores):
    costs = LONG.drop(columns="error").assign(latency=np.arange(18) / 7)
    both = costs.assign(gini=scores)
    with pytest.raises(InputError, match="several metrics: 'latency', 'gini'"):
        matrix(both)
    assert matrix(both, metric="gini", better="higher").values.max() <= 1
    for clear in (costs, costs.assign(alpha=np.repeat([0.1, 0.2, 0.3], 6))):
        assert matrix(clear).reading.metric == "latency"
