"""The CSV tables."""

import csv
import io
import itertools

import numpy as np
import pytest
import scikit_posthocs

from stats_engine import compare, fit, reports


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"folds": 5},
        {"design": "holdout"},
        {"test_fraction": 0.3},
        {"design": "time_series"},
        {"family": "rbf", "metric": "mae"},
        {"family": "knn"},
        {"family": "ridge"},
    ],
    ids=str,
)
def test_compare_reads_a_fits_errors_back(examples, options):
    fitted = fit(examples / "curve.csv", target="response", resamples=10, **options)
    again = compare(fitted.to_csv("errors").encode(), metric=fitted.settings["metric"])
    assert (again.rules, again.verdict.kept) == (fitted.rules, fitted.verdict.kept)
    for setting in ("design", "folds", "test_fraction"):
        assert again.settings[setting] == fitted.settings[setting]
    figures = [[(row.name, row.mean, row.p) for row in each.models] for each in (again, fitted)]
    assert figures[0] == figures[1]


def test_escaped_names_are_read_back_as_they_were(examples):
    fitted = fit(examples / "curve.csv", target="response", max_complexity=4)
    names = ["=1+1", "@user", "-x", '+a,"b"']
    rows = [row.model_copy(update={"name": n}) for row, n in zip(fitted.models, names, strict=True)]
    text = fitted.model_copy(update={"models": rows}).to_csv("errors")
    assert ",'=1+1,'@user,'-x," in text
    assert [row.name for row in compare(text.encode(), better="lower").models] == names


def test_pairs_equal_scikit_posthocs(scores):
    table = scores([f"m{size}" for size in range(1, 9)], rows=12)
    expected = scikit_posthocs.posthoc_nemenyi_friedman(np.column_stack(list(table.values())))
    pairs = records(compare(table, better="lower").to_csv("pairs"))
    places = itertools.combinations(range(8), 2)
    for row, (first, second) in zip(pairs, places, strict=True):
        assert (row["model_a"], row["model_b"]) == (f"m{first + 1}", f"m{second + 1}")
        assert float(row["p_nemenyi"]) == pytest.approx(expected.iloc[first, second], abs=1e-8)
        difference = np.mean(table[row["model_a"]] - table[row["model_b"]])
        assert float(row["mean_difference"]) == pytest.approx(difference)


def test_pairs_count_the_rungs_that_were_left_out():
    x = np.linspace(0, 1, 24)
    result = fit({"x": x, "y": np.sin(5 * x) + np.cos(90 * x) / 9}, target="y")
    assert len(result.models) < 25
    with_best = {
        other: float(row["p_nemenyi"])
        for row in records(result.to_csv("pairs"))
        for model, other in itertools.permutations([row["model_a"], row["model_b"]])
        if model == result.verdict.best
    }
    assert with_best == pytest.approx(result.tests.nemenyi_vs_best)


def test_models_and_coefficients_keep_every_digit(stored):
    result = stored("curve")
    rows = records(result.to_csv())
    assert [float(row["gap_interval_low"]) for row in rows] == [
        row.gap_interval[0] for row in result.models
    ]
    assert [row["name"] for row in rows if row["selected"] == "true"] == [result.verdict.selected]
    estimates = [float(row["estimate"]) for row in records(result.to_csv("coefficients"))]
    assert estimates == [term.estimate for term in result.model.coefficients]


def test_the_models_of_the_bic_engine_include_m3(stored):
    (m3,) = (row for row in records(stored("bic").to_csv()) if row["m3"] == "true")
    assert m3["features"].split(", ") == stored("bic").verdict.features


def test_a_gate_has_a_row_for_each_metric(stored):
    rows = [
        (row["decision"], float(row["bounds_high"])) for row in records(stored("gate").to_csv())
    ]
    assert rows == [(metric.decision, metric.bounds[1]) for metric in stored("gate").metrics]


def test_predictions_escape_formulas_but_not_numbers():
    x = np.arange(60.0)
    result = fit(
        {"x": x, "y": np.where(x + 20 * np.sin(x) > 30, "=1+1", "-1")}, target="y", text_columns="y"
    )
    rows = records(reports.predictions_csv(result.predict({"x": [1, 99]})))
    assert [(row["prediction"], row["outside_range"]) for row in rows] == [
        ("-1", "false"),
        ("'=1+1", "true"),
    ]
    assert float(rows[1]["p_=1+1"]) > 0.9
