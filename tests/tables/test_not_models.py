"""Columns that are not models, and scores that are not written alike."""

import numpy as np
import pandas as pd
import pytest

from stats_engine import InputError, compare
from tests.tables.helpers import codes, matrix, simplest_first

SCORES = np.array([0.8123, 0.7812, 0.8345, 0.8011, 0.7934])


def wide(names):
    return {name: SCORES + 0.01 * n for n, name in enumerate(names.split())}


@pytest.mark.parametrize(
    ("names", "models"),
    [
        ("lr_train lr_test rf_train rf_test", "lr_test rf_test"),
        ("train_lr val_lr train_rf val_rf", "val_lr val_rf"),
        ("lr_mean lr_std rf_mean rf_std", "lr_mean rf_mean"),
        ("lr_mean lr_se rf_mean rf_se", "lr_mean rf_mean"),
        ("lr rf size_mb", "lr rf"),
        ("resnet resnet_se self_training", None),
        ("ridge_cv lasso_cv time_model", None),
        ("x y z", None),
        ("f1 f2 f3 linear", None),
    ],
)
def test_only_models_are_read(names, models):
    read = matrix(wide(names), metric="accuracy")
    assert " ".join(read.models) == (models or names)
    assert codes(read) == ["columns_ignored"] * bool(models)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (wide("y_true m1 m2"), "holds predictions"),
        (wide("m1 m2") | {"label": [0, 1, 1, 0, 1]}, "holds predictions"),
        (wide("m1 m2") | {"label": list("abbab")}, "holds predictions"),
        (wide("lr lr_std rf rf_std"), "'lr_std' seems to hold"),
        (wide("lr_val lr_test rf_val rf_test"), "one model on two sets"),
        (wide("threshold m1 m2"), "like a parameter"),
        (wide("dropout accuracy"), "like a parameter or a metric"),
    ],
)
def test_what_may_not_be_a_model_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        matrix(source, metric="accuracy")
    assert len(matrix(source, metric="accuracy", layout="wide").models) >= 2


def test_an_mlflow_export():
    runs = pd.DataFrame(
        {
            "run_id": f"r{depth}x{fold}",
            "status": "FINISHED",
            "metrics.rmse": depth + fold / 10,
            "params.max_depth": depth,
            "params.criterion": "gini",
            "params.fold": fold,
        }
        for depth in (9, 3)
        for fold in (2, 1, 0)
    )
    source = runs.to_csv(index=False)
    assert matrix(source).values.tolist() == [[9, 3], [9.1, 3.1], [9.2, 3.2]]
    assert simplest_first(source) == ["max_depth=3", "max_depth=9"]
    with pytest.raises(InputError, match="one run for each model and fold"):
        matrix(runs.drop(columns="params.fold"))


def test_a_size_beside_data_sets_is_not_a_score():
    source = "model,{},mnist,cifar,svhn\nlr,2.5,.8,.5,.6\nrf,50,.85,.6,.7\n"
    for name in ("size_mb", "Params (M)", "inference_time_ms"):
        assert matrix(source.format(name), metric="accuracy").values.shape == (3, 2)
        assert simplest_first(source.format(name), f"-{name}", metric="accuracy") == ["rf", "lr"]
    with pytest.raises(InputError, match="Most scores are fractions"):
        matrix(source.format("footprint"), metric="accuracy")


@pytest.mark.parametrize("spell", [repr, "{:.0f}".format, "{:.3e}".format])
def test_wild_errors_are_not_counts(spell):
    wild = [3.1e16, 2.2e20, 9.7e18, 4.4e17, 1.5e19]
    rows = "".join(
        f"{score},{score / 2},{spell(w)}\n" for score, w in zip(SCORES, wild, strict=True)
    )
    assert matrix("d1,d2,d25\n" + rows, metric="mse").values[:, 2].tolist() == wild


@pytest.mark.parametrize(
    ("options", "factor", "notes"),
    [
        ({"metric": "mse"}, 100, []),
        ({"metric": "r2"}, -1, []),
        ({"metric": "reward", "better": "higher"}, 100, []),
        ({"metric": "error_rate"}, 15, ["scales_differ"]),
        ({"better": "lower"}, -3, ["scales_differ"]),
    ],
)
def test_scores_that_may_differ_so_are_read(options, factor, notes):
    assert codes(matrix({"a": SCORES, "b": factor * SCORES}, **options)) == notes


def test_fractions_beside_percentages():
    with pytest.raises(InputError, match="name the 'metric'"):
        matrix({"a": SCORES, "b": 100 * SCORES}, better="higher")
    assert not matrix("a,b\n0.9%,80%\n0.8%,81%\n", metric="accuracy").notes


@pytest.mark.parametrize(("name", "scale"), [("layers", 1), ("layers", 10), ("heads", 1)])
def test_a_parameter_beside_data_sets_is_not_a_resample(name, scale):
    errors = {data: scale * np.array([0.31, 0.22, 0.13]) for data in ("iris", "wine", "adult")}
    source = {"model": ["tiny", "mid", "deep"], name: [2, 6, 12]} | errors
    with pytest.raises(InputError, match=f"'{name}' seems to describe the models"):
        matrix(source, metric="mae")
    assert len(matrix(source, metric="mae", layout="transposed").values) == 4
    assert compare(source, metric="mae", complexity=name).table.rows == 3


def test_a_leaderboard_is_not_folds():
    source = "model,{}\nlogit,0.80,0.78,0.9,0.60\nforest,0.90,0.88,0.2,0.80\n"
    for names in ("accuracy,f1,log_loss,gini", "accuracy,lift,ks,gini"):
        with pytest.raises(InputError, match="only one summary for each model"):
            matrix(source.format(names), better="higher")
    for names in ("f1,f2,f3,f4", "f1,f2,f3,extra"):
        assert len(matrix(source.format(names), better="higher").values) == 4
