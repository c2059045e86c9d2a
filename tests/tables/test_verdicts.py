"""The reader under the jobs: the awkward cases, and what may never change a verdict."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import stats_engine
from tests.tables.helpers import FORMS, frame

FOLDER = Path(__file__).parents[1] / "cases"
CASES = json.loads((FOLDER / "cases.json").read_text())
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_cases(case):
    job = getattr(stats_engine, case["job"])
    if case["expect"] == "refused":
        with pytest.raises(stats_engine.InputError) as refusal:
            job(FOLDER / case["file"], **case["options"])
        assert all(word in str(refusal.value) for word in case["message_mentions"])
        return
    result = job(FOLDER / case["file"], **case["options"])
    json.dumps(result.model_dump(), allow_nan=False)
    if "selected" in case:
        assert result.verdict.selected == case["selected"]
    if "selected_features" in case:
        assert list(result.verdict.features) == case["selected_features"]
    if "selected_degree" in case:
        assert result.verdict.complexity == case["selected_degree"]


def run(name, **options):
    case = next(case for case in CASES if case["file"] == f"{name}.csv")
    return getattr(stats_engine, case["job"])(FOLDER / case["file"], **case["options"] | options)


@pytest.mark.parametrize(
    ("name", "options", "word"),
    [
        ("three_rows_no_power", {}, "rows"),
        ("neg_mse", {"better": "lower"}, "negative"),
        ("perfect_separation", {}, "splitter"),
        ("collinear_features", {}, "signal"),
        ("string_labels", {}, "positive"),
        ("constant_feature", {}, "always_one"),
        ("missing_feature_values", {}, "noise_b"),
    ],
)
def test_cases_that_need_a_note(name, options, word):
    assert any(word in note.message for note in run(name, **options).notes)


@pytest.mark.parametrize(
    "name", ["accuracy_higher_better", "long_shuffled", "transposed", "tiny_values", "large_offset"]
)
def test_cases_that_are_one_table(name):
    assert_same(run(name), run("neg_mse"), tolerance=1e-4)


def test_collinear_features_count_once():
    assert len({"signal", "signal_doubled"} & set(run("collinear_features").verdict.features)) == 1


def test_near_ties_repeat():
    assert run("mi_near_ties") == run("mi_near_ties")


def test_a_zero_baseline_fails_the_candidate():
    options = {"baseline": "baseline", "candidate": "candidate", "design": "independent"}
    result = stats_engine.gate(FOLDER / "zero_baseline.csv", better="lower", margin=0.09, **options)
    assert result.verdict.decision == "fail"


def assert_same(result, other, tolerance=1e-7):
    assert result.rules == other.rules
    assert (result.verdict.best, result.verdict.kept) == (other.verdict.best, other.verdict.kept)
    assert [m.p for m in result.models] == pytest.approx([m.p for m in other.models], rel=tolerance)


@st.composite
def ladders(draw):
    """Errors that fall and level off, so that the verdict is a close one."""
    rng = np.random.default_rng(draw(st.integers(0, 2**16)))
    rows, models = draw(st.integers(4, 20)), draw(st.integers(2, 6))
    values = 1 + 0.3 ** np.arange(models) * 0.1 + rng.normal(0, 0.03, (rows, models))
    index = pd.Index([f"Resample{row:02}" for row in range(rows)], name="resample")
    return pd.DataFrame(values.round(6), index, [f"m{model}" for model in range(models)])


def as_rows(data):
    return [list(data.columns), *data.to_numpy(object).tolist()]


def saved(form, rows):
    source = FORMS[form](rows)
    return source.encode() if isinstance(source, str) else source


@pytest.mark.parametrize("form", FORMS)
@settings(seeded, max_examples=3)
@given(ladders())
def test_neither_format_nor_layout_matters(form, errors):
    expected = stats_engine.compare(errors, better="lower")
    wide = errors.reset_index()
    for layout in (
        wide,
        errors.T.rename_axis("model").reset_index(),
        wide.melt("resample", var_name="model", value_name="loss"),
    ):
        assert_same(stats_engine.compare(saved(form, as_rows(layout)), better="lower"), expected)


@seeded
@given(ladders(), st.sampled_from([1e-9, 0.01, 3.0, 1e9]), st.integers(0, 2**16))
def test_neither_scale_nor_sign_nor_row_order_matters(errors, scale, seed):
    expected = stats_engine.compare(errors, better="lower")
    assert_same(stats_engine.compare(errors * scale, better="lower"), expected)
    assert_same(stats_engine.compare(-errors, better="higher"), expected)
    shuffled = errors.sample(frac=1, random_state=seed)
    assert_same(stats_engine.compare(shuffled, better="lower"), expected)
    long = errors.reset_index().melt("resample").sample(frac=1, random_state=seed)
    assert stats_engine.compare(long, better="lower").rules == expected.rules


@pytest.mark.parametrize("form", FORMS)
def test_a_fit_survives_resaving(form, examples):
    rows = as_rows(pd.read_csv(examples / "churn.csv", nrows=60)[["plan", "tenure", "spend"]])
    options = {"target": "spend", "family": "polynomial", "max_complexity": 2, "resamples": 5}
    result, expected = (stats_engine.fit(s, **options) for s in (saved(form, rows), frame(rows)))
    assert (result.verdict, result.models) == (expected.verdict, expected.models)
