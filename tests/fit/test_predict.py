import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

from stats_engine import InputError, compare, fit, load_result
from stats_engine.reports import predictions_csv
from tests.fit.samples import codes, cubic, dataset_of, several
from tests.tables.helpers import text, workbook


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


def plans():
    frame = pd.DataFrame({"plan": ["Std", "Premium", "Basic"] * 20, "x": np.arange(60) % 7 + 0.5})
    return frame.assign(y=frame.x + [5, 0, 9] * 20 + np.sin(np.arange(60)) / 100)


@pytest.mark.parametrize("features", ["plan,x", "x"])
@pytest.mark.parametrize(
    "rows",
    [
        [{"plan": "Basic", "x": 2}, {"plan": "Std", "x": 3}],
        b"plan,x\nBasic,2\nStd,3\n",
        b"plan,x\nBasic,2\nStd,3\nTotal,5\n",
        b"plan,x\nBasic,2\nStd,3\nGesamt,5\nSource: sales,\n",
    ],
)
def test_a_level_named_like_a_summary_gets_its_prediction(rows, features):
    result = fit(plans(), target="y", features=features, family="ridge")
    expected = result.predict({"plan": ["Std", "Basic"], "x": [3, 2]}).predictions[::-1]
    assert result.predict(rows).predictions == approx(expected)


def test_a_row_that_sums_up_by_chance_gets_its_prediction():
    result = fit(plans(), target="y")
    assert len(result.predict(b"plan,x\nBasic,2\nPremium,4\nstd,1\n").predictions) == 3
    assert len(result.predict({"plan": ["Basic", "Std", "Total"], "x": [1, 2, 3]}).predictions) == 3


@pytest.mark.parametrize(
    ("source", "lines"),
    [
        (b"plan,x\nBasic,2\nPremium,3\n\nTotal,5\n", None),
        (b"plan,x\nBasic,2\n\nPremium,3\nTotal,5\n", [2, 4]),
        (b"plan,x\n,\nBasic,2\nPremium,3\n", [3, 4]),
        (b"plan,x\n\nBasic,2\nPremium,3\n", [3, 4]),
        (workbook(s=[["plan", "x"], [], ["Basic", 2], ["Premium", 3]]), [3, 4]),
        (b"Title\n\nplan,x\nBasic,2\nPremium,3\n", None),
        (b"|plan|x|\n|---|---|\n|Basic|2|\n|Premium|3|\n", None),
    ],
    ids=range(7),
)
def test_lines_match_the_predictions(source, lines):
    answer = fit(plans(), target="y").predict(source)
    assert answer.lines == lines
    assert len(predictions_csv(answer).splitlines()) == 3


def prices(separator=";", marks=".,", **options):
    """A fit of price = area / 10, from a file with these thousands and decimal marks."""
    written = str.maketrans(",.", marks)
    rows = ([f"{a:,}", f"{a / 10 + 0.01 * (a % 7):.2f}"] for a in range(800, 2600, 60))
    rows = [["area", "price"], *([cell.translate(written) for cell in row] for row in rows)]
    result = fit(text(rows, delimiter=separator).encode(), target="price", **options)
    return load_result(result.model_dump_json())


@pytest.mark.parametrize(
    ("training", "source", "area"),
    [
        ({}, b"id;area\n1;1.250\n2;1.500\n", 1250),
        ({"decimal": "comma"}, b"id;area\n1;1.250\n2;1.500\n", 1250),
        ({}, b"area\n1.250\n", 1250),
        ({}, b"id\tarea\n" + b"1\t1.250\n" * 3000, 1250),
        ({"separator": ","}, b"id,area\n1,1.250\n", 1250),
        ({}, b"id;area\n1;1.250\n2;12.5\n", 1.25),
        ({}, b"z,area\n0.25,1.250\n", 1.25),
        ({}, {"area": [1.251]}, 1.25),
        ({"marks": ",."}, b"id;area\n1;1,250\n", 1250),
        ({"marks": ",.", "separator": "\t"}, b'id,area\n1,"1,250"\n', 1250),
    ],
    ids=range(10),
)
def test_the_decimal_mark_is_inherited_unless_the_rows_show_theirs(training, source, area):
    assert prices(**training).predict(source).predictions[0] == approx(area / 10, abs=0.1)


@pytest.mark.parametrize(
    ("training", "source"),
    [
        ({}, b"id,area\n1,1.250\n"),
        ({}, [{"area": "1.250"}]),
        ({"marks": ",.", "separator": ","}, b"id;area\n1;1,250\n"),
        ({"marks": ",.", "separator": ","}, b"id;area\n1;1.250\n"),
    ],
)
def test_a_format_that_suggests_the_other_mark_is_refused(training, source):
    result = prices(**training)
    with pytest.raises(InputError, match="Set 'decimal'"):
        result.predict(source)
    readings = [result.predict(source, decimal=mark).predictions[0] for mark in ("point", "comma")]
    assert sorted(readings) == approx([0.125, 125], abs=0.1)


def test_a_stored_model_without_its_notation_uses_the_option():
    stored = prices(decimal="comma").model_dump(mode="json")
    del stored["model"]["inputs"][0]["decimal_mark"], stored["model"]["inputs"][0]["separator"]
    answer = load_result(json.dumps(stored)).predict(b"id;area\n1;1.250\n")
    assert answer.predictions == approx([125], abs=0.1)


@pytest.mark.parametrize("levels", [[3, -1, 2], ["01234", "90210", "10001"]])
@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame,
        lambda frame: {name: series.array for name, series in frame.items()},
        pd.DataFrame.to_parquet,
        lambda frame: pl.from_pandas(frame.astype({"g": str})).cast({"g": pl.Categorical}),
    ],
)
def test_declared_categories_are_no_quantity(levels, form):
    frame = pd.DataFrame({"g": pd.Categorical(levels * 20), "y": [0.5, 100, 7] * 20})
    result = fit(form(frame), target="y", family="ridge")
    assert set(result.model.inputs[0].levels) == set(map(str, levels))
    for rows in (form(frame[:3]), {"g": list(map(float, levels))}, frame[:3].to_csv().encode()):
        assert result.predict(rows).predictions == approx([0.5, 100, 7], abs=0.1)


def test_numbers_that_parquet_holds_as_text_are_not_declared_categories():
    assert dataset_of(cubic().astype(str).to_parquet()).features[0].kind == "number"


def test_a_gap_does_not_make_an_identifier_a_feature():
    frame = cubic(30).assign(customer_id=np.arange(1000.0, 1030), line=np.arange(30.0))
    frame.loc[3, ["customer_id", "line"]] = np.nan
    frame.loc[:2, "visits"] = [1, 4, 2]
    assert [column.name for column in dataset_of(frame).features] == ["x", "visits"]


def test_a_point_between_semicolons_needs_training_to_have_shown_it():
    x = np.arange(1001, 2900, 37)
    with pytest.raises(InputError, match="Set 'decimal'"):
        fit({"x": x, "y": x % 5 + x}, target="y").predict(b"id;x\n1;1.250\n")
    source = text([["x", "y"], *([f"{n / 1000:.3f}", n] for n in x)], delimiter=";").encode()
    assert fit(source, target="y").predict(b"id;x\n1;1.250\n").predictions == approx([1250])


def test_refusals_name_what_the_rows_have_or_lack(result):
    with pytest.raises(InputError, match="'features': there is no column 'kind'"):
        result.predict(b"a,b,c\n1,2,3\n")
    with pytest.raises(InputError, match="such as '#DIV/0!' in line 2"):
        result.predict(b"a,b,c,kind\n1,#DIV/0!,3,Red\n")
