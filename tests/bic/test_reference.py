import json

import numpy as np
import pandas as pd
import pytest

import stats_engine

CLASS_SETS = "sonar ionosphere breast_cancer_wisconsin spam saheart titanic vehicle"


@pytest.fixture(scope="module")
def expected(reference):
    return json.loads((reference / "datasets" / "expected.json").read_text())


def complete_rows(reference, name):
    return pd.read_csv(reference / "datasets" / f"{name}.csv").dropna()


def check_ladder(frame, target, rungs):
    features = [rung["added"] for rung in rungs[1:]]
    result = stats_engine.fit(
        frame, target=target, features=features, ranking="given", test_fraction=0
    )
    # A constant column is left out, and has no rung.
    by_last = {(model.features or [None])[-1]: model for model in result.models}
    assert len(by_last) >= len(rungs) - 1
    for rung in rungs:
        if model := by_last.get(rung["added"]):
            assert model.parameters == rung["n_params"]
            assert model.separated != rung["mle_exists"]
            if rung["loglik"] is not None:
                assert model.loglik == pytest.approx(rung["loglik"], abs=1e-4)
                assert model.bic == pytest.approx(rung["bic"], abs=2e-4)


@pytest.mark.parametrize("name", CLASS_SETS.split())
def test_loglik_bic_and_separation_equal_rs(reference, expected, name):
    frame, known = complete_rows(reference, name), expected[name]
    check_ladder(frame, known["target"], known["nested"])
    if "with_categorical" in known:
        check_ladder(frame, known["target"], known["with_categorical"]["nested"])


def gaussian_loglik(rss, rows):
    return -rows / 2 * (np.log(2 * np.pi * rss / rows) + 1)


@pytest.mark.parametrize("name", ["auto", "wage", "prostate"])
def test_polynomial_loglik_equals_rs(reference, expected, name):
    known = expected[name]
    result = stats_engine.fit(
        complete_rows(reference, name),
        target=known["target"],
        features=[known["predictor"]],
        engine="bic",
        test_fraction=0,
    )
    for degree, rss in {"0": known["tss"], **known.get("rss_exact", known["rss"])}.items():
        model, loglik = result.models[int(degree)], gaussian_loglik(rss, known["n"])
        assert model.loglik == pytest.approx(loglik, abs=1e-6)
        assert model.bic == pytest.approx((int(degree) + 1) * np.log(known["n"]) - 2 * loglik)


def test_linear_loglik_equals_rs(reference, expected):
    result = stats_engine.fit(reference / "datasets" / "prostate.csv", target="lpsa")
    rss = expected["prostate"]["additive_rss"]["1"]
    assert result.models[-1].loglik == pytest.approx(gaussian_loglik(rss, 97), abs=1e-8)
    assert set(result.verdict.features) == {"lcavol", "lweight", "svi"}


@pytest.mark.parametrize(
    ("name", "needs", "most", "accuracy"),
    [
        ("titanic", {"Sex", "Pclass", "Age"}, 4, 0.77),
        ("spam", {"charDollar", "remove", "free", "hp", "george"}, 32, 0.91),
        ("sonar", {"V11", "V36"}, 10, 0.7),
        ("vehicle", {"Comp", "Max.L.Rect"}, 13, 0.73),
    ],
)
def test_verdicts_on_real_data(reference, expected, name, needs, most, accuracy):
    path, target = reference / "datasets" / f"{name}.csv", expected[name]["target"]
    result = stats_engine.fit(path, target=target)
    assert needs <= set(result.verdict.features)
    assert result.verdict.complexity <= most
    assert result.m3.accuracy > accuracy
    assert result.model.estimable
    assert stats_engine.fit(path, target=target) == result
