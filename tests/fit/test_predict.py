import numpy as np
import pandas as pd
import pytest
from pytest import approx

from stats_engine import InputError, compare, fit, load_result
from stats_engine.reports import predictions_csv
from tests.fit.samples import codes, cubic, several


@pytest.fixture(scope="module")
def result():
    frame = several().assign(kind=["Red", "green", "7"] * 50)
    frame["y"] += 3 * (frame.kind == "7")
    return load_result(fit(frame, target="y", family="ridge").model_dump_json())


def test_rows_outside_the_training_data_are_flagged(result):
    rows = {"kind": ["red", "Red", "blue"], "c": [5] * 3, "b": [50, 500, 50], "a": [0] * 3}
    answer = result.predict(rows)
    assert answer.outside_range == [False, True, True]
    assert "'b', 'kind'" in answer.notes[-1].message


def test_one_row_whose_category_looks_like_a_number(result):
    alone = result.predict(b"a,b,c,kind\n0,50,5,7\n").predictions
    both = result.predict(b"a,b,c,kind\n0,50,5,7\n0,50,5,green\n").predictions
    assert alone[0] == approx(both[0])
    assert both[0] - both[1] > 1.5


def test_a_gap_takes_the_training_median(result):
    median = result.model.inputs[1].fill
    answer = result.predict(f"a,b,c,kind\n0,,5,Red\n0,{median},5,Red\n".encode())
    assert answer.predictions[0] == approx(answer.predictions[1])
    assert median == approx(several().b.median())


def test_a_missing_or_changed_column_is_refused(result):
    with pytest.raises(InputError, match="no column 'b'"):
        result.predict({"a": [1], "c": [2], "kind": ["Red"]})
    with pytest.raises(InputError, match="'b' held numbers"):
        result.predict({"a": [1], "b": ["tall"], "c": [2], "kind": ["Red"]})


def test_a_recipe_and_a_comparison_say_why_they_cannot():
    with pytest.raises(InputError, match=r"DecisionTreeRegressor\(max_leaf_nodes="):
        fit(cubic(), target="y", family="tree", resamples=2).predict(cubic())
    with pytest.raises(InputError, match="Only a fit"):
        compare({"a": [1, 2], "b": [2, 4]}, better="lower").predict(cubic())


def test_dates():
    days = pd.date_range("2020-01-01", periods=50)
    result = fit(pd.DataFrame({"day": days, "y": np.arange(50) * 2.0}), target="y")
    assert result.predict(b"day\n2020-01-11\n").predictions == approx([20])


@pytest.mark.parametrize(
    ("levels", "options"),
    [
        (["EU", "NA", "APAC"], {}),
        (["Gold", "None", "Silver"], {}),
        (["01", "02", "10"], {"text_columns": "g"}),
        (["a", None, "b"], {}),
    ],
)
def test_a_row_gets_the_same_prediction_alone_as_among_others(levels, options):
    frame = pd.DataFrame({"g": levels * 20, "x": range(100, 160), "y": [0, 100, 7] * 20})
    result = fit(frame, target="y", task="regression", family="ridge", **options)
    for row, expected in enumerate([0, 100, 7]):
        for table in (frame[row : row + 1], frame[row : row + 1].to_csv(na_rep="NA").encode()):
            answer = result.predict(table)
            assert answer.predictions == approx([expected], abs=0.1)
            assert answer.outside_range == [False]


def test_the_fits_missing_values_and_units_hold_for_new_rows():
    frame = cubic().assign(x=lambda frame: (frame.x + 3).round(2))
    with_code = fit(frame, target="y", missing_values="-999")
    assert with_code.predict({"x": [-999]}) == with_code.predict({"x": [None]})
    weights = fit(frame.assign(x=frame.x.astype(str) + " kg"), target="y")
    assert weights.predict({"x": ["2 kg"]}) == weights.predict({"x": [2]})
    with pytest.raises(InputError, match="had 'kg' in training, but has 'lb'"):
        weights.predict({"x": ["2 lb"]})
    with pytest.raises(InputError, match="had '%' in training, but has no unit"):
        fit(frame.assign(x=frame.x.astype(str) + "%"), target="y").predict({"x": [0.02]})


def test_an_empty_line_shifts_no_prediction_unseen():
    result = fit(cubic(), target="y")
    assert result.predict(b"x,z\n1,1\n0,3\n").lines is None
    answer = result.predict(b"x,z\n1,1\n,\n0,3\n")
    assert answer.lines == [2, 4]
    assert [line.rpartition(",")[2] for line in predictions_csv(answer).split()] == [
        "line",
        "2",
        "4",
    ]


@pytest.mark.parametrize("family", ["polynomial", "rbf"])
def test_a_swing_between_sparse_points_is_flagged(family):
    random = np.random.default_rng(26)
    x = random.lognormal(0, 1, 400)
    result = fit({"x": x, "y": np.log(x) + random.normal(0, 0.2, 400)}, target="y", family=family)
    grid = np.linspace(x.min(), x.max(), 200)
    answer = load_result(result.model_dump_json()).predict({"x": grid})
    errors = np.abs(answer.predictions - np.log(grid))
    assert "curve_swings" in codes(result)
    assert errors.max() > 20
    assert errors[~np.array(answer.outside_range)].max() < 2
    assert "curve_swings" not in codes(fit(cubic(), target="y", family=family))
