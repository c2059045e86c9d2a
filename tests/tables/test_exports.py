"""Exports as their tools write them."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_regression
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, RepeatedKFold, ShuffleSplit, TimeSeriesSplit
from sklearn.tree import DecisionTreeRegressor

from stats_engine import InputError
from stats_engine.tables.scores import ShownDesign
from tests.tables.helpers import codes, matrix, simplest_first

X, Y = make_regression(40, 3, noise=5, random_state=0)


def search(grid, cv=3, **options):
    model = Ridge() if "alpha" in grid else DecisionTreeRegressor(random_state=0)
    return GridSearchCV(model, grid, cv=cv, refit=False, **options).fit(X, Y)


def forms(fitted):
    data = pd.DataFrame(fitted.cv_results_)
    return [fitted, fitted.cv_results_, data, data.to_csv(), data.to_json(double_precision=15)]


def test_reference_exports_give_their_clean_twins(reference):
    folder = reference / "exports"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        for metric, twin in expected["metrics"].items():
            read = matrix(folder / name, metric=metric)
            clean = pd.read_csv(folder / twin["clean"], index_col=0)
            assert list(read.models) == expected["models"] == list(clean.columns)
            assert sorted(read.row_labels) == sorted(clean.index)
            np.testing.assert_allclose(read.values, clean.loc[read.row_labels], rtol=1e-13)
            assert (read.reading.better == "higher") == twin["higher_is_better"]
            if expected["format"].startswith(("caret", "tidymodels")):
                design = expected["design"].removeprefix("repeated_")
                assert read.design == ShownDesign(design, expected.get("folds"))


def test_a_grid_search_in_every_form():
    fitted = search({"max_depth": [None, 10, 2]}, scoring="neg_mean_squared_error")
    expected = [fitted.cv_results_[f"split{split}_test_score"] for split in range(3)]
    for source in forms(fitted):
        read = matrix(source)
        np.testing.assert_allclose(read.values, expected, rtol=1e-13)
        assert (read.reading.better, read.reading.export) == ("higher", "scikit-learn")
        assert simplest_first(source) == ["max_depth=2", "max_depth=10", "max_depth=None"]
    assert matrix(fitted).reading.metric == "neg_mean_squared_error"
    assert matrix(fitted.cv_results_, metric="mse").reading.better == "higher"


@pytest.mark.parametrize(
    ("cv", "shown"),
    [
        (4, ShownDesign("kfold", 4)),
        (RepeatedKFold(n_splits=2, n_repeats=5), ShownDesign("kfold", 2)),
        (ShuffleSplit(3, test_size=0.25), ShownDesign("holdout", test_fraction=0.25)),
        (ShuffleSplit(3, test_size=10), ShownDesign()),
        (TimeSeriesSplit(3), ShownDesign("time_series")),
    ],
)
def test_only_a_fitted_search_shows_its_design(cv, shown):
    fitted = search({"alpha": [1, 2]}, cv)
    assert matrix(fitted).design == shown
    assert matrix(fitted.cv_results_).design == ShownDesign()


def test_several_scorers():
    scoring = {"r2": "r2", "mae": "neg_mean_absolute_error"}
    fitted = search({"alpha": [1, 2]}, scoring=scoring, return_train_score=True)
    assert codes(matrix(fitted)) == ["metric_assumed"]
    read = matrix(fitted, metric="mae")
    assert read.reading.better == "higher"
    assert read.values[1].tolist() == fitted.cv_results_["split1_test_mae"].tolist()


@pytest.mark.filterwarnings("ignore")
def test_failed_candidates_are_left_out():
    for source in forms(search({"alpha": [0.1, -1, 10]})):
        read = matrix(source)
        assert (codes(read), read.source_rows) == (["models_dropped"], (0, 2))
        assert simplest_first(source) == ["alpha=10", "alpha=0.1"]


def test_other_grids_need_complexity():
    fitted = search([{"max_depth": [3, None]}, {"min_samples_leaf": [5]}])
    for source in forms(fitted):
        assert matrix(source).models == ("max_depth=3", "max_depth=None", "min_samples_leaf=5")
        with pytest.raises(InputError, match="grid over 'max_depth', 'min_samples_leaf'"):
            simplest_first(source)
    crossed = search({"max_depth": [3, 1], "min_samples_leaf": [1, 5]})
    assert simplest_first(crossed, "param_max_depth")[0].startswith("max_depth=1")
    assert simplest_first(crossed, "-min_samples_leaf")[0].endswith("leaf=5")


def test_a_halving_search_gives_its_last_round():
    read = matrix(
        "iter,n_resources,param_C,split0_test_score,split1_test_score\n"
        "0,10,1,.5,.6\n0,10,2,.6,.6\n0,10,3,.4,.4\n1,30,1,.7,.8\n1,30,2,.8,.9\n"
    )
    assert read.values.tolist() == [[0.7, 0.8], [0.8, 0.9]]


CARET = """"","Resample","GLM~RMSE","GLM~Rsquared","RF~RMSE","RF~Rsquared"
"1","Fold1",1.5,0.5,1.2,0.6
"2","Fold2",1.6,0.4,1.1,0.7
"""
TIDYMODELS = "id,penalty,.metric,.estimator,.estimate,.config\n" + "".join(
    f"{row},{penalty},{metric},standard,{base + step + penalty},Preprocessor1_Model{model}\n"
    for step, row in enumerate(["Bootstrap1", "Bootstrap2", "Apparent"])
    for model, penalty in [(1, 0.25), (2, 0.5)]
    for metric, base in [("rmse", 10), ("rsq", -5)]
)


def test_caret():
    read = matrix(CARET)
    assert (read.models, read.reading.better, read.design.folds) == (("GLM", "RF"), "lower", 2)
    assert matrix(CARET, metric="r2").values.tolist() == [[0.5, 0.6], [0.4, 0.7]]
    with pytest.raises(InputError, match="several metrics"):
        matrix(CARET, better="higher")
    tuned = (
        "RMSE,Rsquared,cp,Resample\n1,.5,.1,Fold1\n2,.4,.2,Fold1\n3,.3,.1,Fold2\n4,.2,.2,Fold2\n"
    )
    assert simplest_first(tuned, metric="RMSE") == ["cp=0.2", "cp=0.1"]


def test_tidymodels():
    read = matrix(TIDYMODELS)
    assert read.values.tolist() == [[10.25, 10.5], [11.25, 11.5]]
    assert (read.reading.metric, read.design.name) == ("rmse", "bootstrap")
    assert simplest_first(TIDYMODELS) == ["Preprocessor1_Model2", "Preprocessor1_Model1"]


@pytest.mark.parametrize(
    ("source", "advice"),
    [
        ("param_C,mean_test_score,std_test_score\n1,.8,.1\n2,.9,.1\n", "split0_test_"),
        ("k,.metric,mean,n,std_err,.config\n1,rmse,3,10,.1,a\n2,rmse,2,10,.1,b\n", "summarize"),
        ("k,Accuracy,Kappa,AccuracySD,KappaSD\n5,.7,.4,.1,.1\n7,.8,.5,.1,.1\n", "resamples"),
    ],
)
def test_means_alone_are_refused(source, advice):
    with pytest.raises(InputError, match=f"every fold.*{advice}"):
        matrix(source)
