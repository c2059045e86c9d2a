"""Every reference matrix against the values that R computed from it."""

import json

import pytest
from pytest import approx

from stats_engine import compare
from tests.conftest import REFERENCE

NAMES = sorted(path.stem for path in REFERENCE.glob("matrices/*.csv"))


def relative(expected, tolerance):
    return approx(expected, rel=tolerance, abs=0)


@pytest.fixture(scope="module", params=NAMES)
def case(request, reference):
    path = reference / "matrices" / f"{request.param}.csv"
    expected = json.loads(path.with_suffix(".expected.json").read_text())
    better = "higher" if expected["higher_is_better"] else "lower"
    return compare(path, better=better), expected


def test_means_and_ranks(case):
    result, expected = case
    assert result.rows == expected["n_blocks"]
    assert result.verdict.best == expected["best"]
    assert {row.name: row.mean for row in result.models} == relative(expected["means"], 1e-9)
    ranks = {row.name: row.mean_rank for row in result.models}
    assert ranks == relative(expected["mean_ranks"], 1e-9)


def test_assumption_checks(case):
    result, expected = case
    assert result.tests.shapiro_p == relative(expected["shapiro_p"], 1e-6)
    mauchly = expected["mauchly"]
    if mauchly is None:
        assert result.tests.mauchly is None
    else:
        assert result.tests.mauchly.w == relative(mauchly["w"], 1e-7)
        assert result.tests.mauchly.p == relative(mauchly["p"], 5e-3)
    spherical = len(expected["models"]) == 2 or (mauchly and mauchly["p"] >= 0.05)
    holds = spherical and min(expected["shapiro_p"].values()) >= 0.05
    assert result.tests.route == ("anova" if holds else "friedman")


def test_omnibus_tests(case):
    result, expected = case
    for name, value in result.tests.anova.model_dump().items():
        assert value == relative(expected["anova"][name], 1e-8 if name[0] == "p" else 1e-9), name
    assert result.tests.friedman.chi2 == relative(expected["friedman"]["chi2"], 1e-9)
    assert result.tests.friedman.p == relative(expected["friedman"]["p"], 1e-8)


def test_comparisons_with_the_best(case):
    result, expected = case
    assert result.tests.paired_t_vs_best.keys() == expected["paired_t_vs_best"].keys()
    for name, test in result.tests.paired_t_vs_best.items():
        assert test.model_dump() == relative(expected["paired_t_vs_best"][name], 1e-8)
    assert result.tests.nemenyi_vs_best == approx(expected["nemenyi_vs_best"], rel=0, abs=1e-6)
    assert result.tests.critical_difference == relative(expected["critical_difference"], 1e-7)


def test_row_labels_give_the_design_and_its_corrected_t(case):
    result, expected = case
    assert result.settings["design"] == expected["design"].removeprefix("repeated_")
    assert result.settings["folds"] == expected["folds"]
    p = {row.name: row.p for row in result.models}
    for name, test in (expected.get("corrected_t_vs_best") or {}).items():
        assert p[name] == relative(test["p"], 1e-8)
