import numpy as np
import pytest

from stats_engine import InputError, fit
from stats_engine.selection.designs import Design
from tests.fit.samples import cubic, several, splits_of

SHUFFLED = [Design("bootstrap"), Design("kfold", folds=5), Design("holdout", test_fraction=0.3)]


@pytest.mark.parametrize("design", [*SHUFFLED, Design("time_series")], ids=lambda d: d.name)
def test_a_group_stays_on_one_side(design):
    frame = several(2).assign(patient=np.arange(150) // 4, day=range(150))
    time = "day" if design.name == "time_series" else None
    for split in splits_of(frame, design, group="patient", time=time):
        assert len(split.test)
        assert not set(frame.patient[split.train]) & set(frame.patient[split.test])


@pytest.mark.parametrize("design", SHUFFLED, ids=lambda design: design.name)
def test_a_rare_class_is_on_both_sides(design):
    frame = several().assign(y=np.arange(150) % 30 == 0)
    for split in splits_of(frame, design):
        assert frame.y[split.test].any()
        assert frame.y[split.train].mean() == pytest.approx(1 / 30, abs=0.006)


def test_a_bootstrap_draws_every_row_equally_and_tests_the_rest():
    splits = splits_of(cubic(100), resamples=400)
    for split in splits:
        assert len(split.train) == 100
        assert set(split.test) == set(range(100)) - set(split.train)
    assert np.mean([len(split.test) for split in splits]) == pytest.approx(36.6, abs=0.6)
    assert np.mean([split.counts for split in splits], axis=0) == pytest.approx(1, abs=0.2)


def test_each_round_of_folds_tests_every_row_once():
    splits = splits_of(cubic(103), Design("kfold", folds=5), resamples=17)
    assert len(splits) == 15
    for start in (0, 5, 10):
        tested = np.concatenate([split.test for split in splits[start : start + 5]])
        assert sorted(tested) == list(range(103))
    assert set(splits[0].test) != set(splits[5].test)


def test_a_time_series_trains_only_on_the_past():
    frame = cubic(120).assign(day=np.random.default_rng(0).integers(40, size=120))
    days = np.sort(frame.day)
    splits = splits_of(frame, Design("time_series"), resamples=8, time="day")
    assert len(splits) == 8
    for split in splits:
        assert days[split.train].max() < days[split.test].min()
    assert np.concatenate([split.test for split in splits]).tolist() == list(
        range(splits[0].test[0], 120)
    )


def test_time_orders_the_rows_whatever_their_order_in_the_file():
    frame = cubic().assign(day=np.arange(200))
    in_order = fit(frame, target="y", time="day")
    shuffled = fit(frame.sample(frac=1, random_state=0), target="y", time="day")
    assert in_order.settings["design"] == "time_series"
    assert shuffled.errors == in_order.errors


def test_repeated_rows_of_one_subject_overfit_unless_grouped():
    subjects = cubic(40).assign(subject=range(40))
    frame = subjects.loc[subjects.index.repeat(10)].reset_index(drop=True)
    frame["y"] += np.random.default_rng(0).normal(0, 0.01, 400)
    assert fit(frame, target="y", features="x").verdict.complexity > 10
    assert fit(frame, target="y", group="subject").verdict.complexity == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"group": "pair", "design": "kfold", "folds": 3}, "2 groups, too few"),
        ({"group": "pair", "time": "day", "resamples": 4}, "share no group"),
        ({"time": "day", "design": "bootstrap"}, "train on the future"),
        ({"time": "pair"}, "at least 4 distinct times"),
        ({"group": "gappy"}, "'gappy' has no value in"),
    ],
)
def test_impossible_splits_are_refused(options, message):
    frame = cubic(40).assign(pair=[0, 1] * 20, day=range(40), gappy=[None, *"abc" * 13])
    with pytest.raises(InputError, match=message):
        fit(frame, target="y", features="x", **options)
