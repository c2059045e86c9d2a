"""Polynomial fits against NIST's certified values and R's."""

import json

import pytest
from pytest import approx

from stats_engine import fit

NIST = ["filip", "pontius", *(f"wampler{number}" for number in range(1, 6))]


def model_of(path, degree, **options):
    only = {"min_complexity": degree, "max_complexity": degree}
    return fit(path, family="polynomial", design="kfold", resamples=10, **only, **options).model


@pytest.mark.parametrize("name", NIST)
def test_nist_certified_fits(reference, name):
    expected = json.loads((reference / "nist/expected.json").read_text())[name]
    model = model_of(reference / f"nist/{name}.csv", expected["degree"], target="y")
    estimates = [term.estimate for term in model.coefficients]
    assert estimates == approx(expected["coefficients"], rel=1e-6, abs=0)
    if expected["rss"] == 0:
        assert model.rss < 1e-20 * expected["tss"]
    else:
        assert model.rss == approx(expected["rss"], rel=1e-9, abs=0)
        errors = [term.se for term in model.coefficients]
        assert errors == approx(expected["coefficient_sd"], rel=1e-6, abs=0)


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "datasets/expected.json").read_text())


@pytest.mark.parametrize("name", ["auto", "wage", "prostate"])
def test_residual_sums_of_squares(reference, expected, name):
    facts = expected[name]
    options = {"target": facts["target"], "features": [facts["predictor"]]}
    for degree, rss in facts.get("rss_exact", facts["rss"]).items():
        model = model_of(reference / f"datasets/{name}.csv", int(degree), **options)
        assert model.rss == approx(rss, rel=1e-9), degree


def test_additive_polynomials(reference, expected):
    facts = expected["prostate"]
    for degree, rss in facts["additive_rss"].items():
        model = model_of(reference / "datasets/prostate.csv", int(degree), target="lpsa")
        assert model.rss == approx(rss, rel=1e-8), degree
        assert len(model.terms) + 1 == facts["additive_rank"][degree]


@pytest.mark.parametrize("name", ["auto", "prostate"])
def test_leave_one_out_errors(reference, expected, name):
    facts = expected[name]
    options = {"target": facts["target"], "features": [facts["predictor"]], "folds": facts["n"]}
    result = fit(reference / f"datasets/{name}.csv", extrapolate=True, max_complexity=10, **options)
    assert [row.mean for row in result.models] == approx(list(facts["loocv_mse"].values()))


@pytest.mark.parametrize(("name", "target"), [("auto", "mpg"), ("wage", "wage")])
def test_textbook_curves_get_the_textbook_degree(reference, name, target):
    assert fit(reference / f"datasets/{name}.csv", target=target).verdict.selected == "degree 2"
