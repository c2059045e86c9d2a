"""The intervals themselves: against slow plain versions, and by their error rates."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from benchmarks import gate_calibration as study
from benchmarks import gate_learners, gate_trials
from stats_engine.selection.designs import Design
from stats_engine.selection.gaps import ProportionGaps
from stats_engine.selection.margins import estimate_gaps, gap_bounds


@pytest.mark.parametrize(("lost", "won", "rows"), [(0, 0, 20), (5, 1, 50), (30, 45, 1000)])
def test_score_bounds_match_a_likelihood_maximised_numerically(lost, won, rows):
    def score(gap):
        def misfit(share):
            return -special.xlogy(
                [lost, won, rows - lost - won], [share + gap, share, 1 - gap - 2 * share]
            ).sum()

        ends = max(0, -gap), (1 - gap) / 2
        share = optimize.minimize_scalar(misfit, bounds=ends, options={"xatol": 1e-12}).x
        return (abs(lost - won - rows * gap) - 0.5) / np.sqrt(rows * (2 * share + gap - gap**2))

    gaps = ProportionGaps(np.array([lost / rows]), np.array([won / rows]), rows, 1)
    assert [score(bound[0]) for bound in gaps.bounds(0.05)] == pytest.approx([1.644854] * 2, 1e-5)


@pytest.mark.parametrize("rows", [10, 30, 100])
def test_exact_error_rates_of_the_score_interval(rows):
    lost, won = np.nonzero(np.add.outer(np.arange(rows + 1), np.arange(rows + 1)) <= rows)
    lower, upper = ProportionGaps(lost / rows, won / rows, rows, 1).bounds(0.05)
    counts, worst = np.column_stack([lost, won, rows - lost - won]), 0
    for loses in np.geomspace(0.001, 0.5, 40):
        for wins in (0, 0.002, 0.02, 0.1, 0.4):
            chances = stats.multinomial.pmf(counts, rows, [loses, wins, 1 - loses - wins])
            worst = max(worst, chances @ (upper <= loses - wins), chances @ (lower > loses - wins))
    assert 0.04 < worst <= 0.075


@pytest.mark.parametrize("name", ["independent", "bootstrap", "time_series"])
@pytest.mark.parametrize("binary", [False, True])
def test_chances_agree_with_bounds(name, binary):
    scores = np.random.default_rng(0).lognormal(size=(2, 40))
    scores = (scores > 1.5) * 1.0 if binary else scores
    gaps = estimate_gaps(scores[1:], scores[0], Design(name))
    chances = [gaps.chance_above(bound[0])[0] for bound in gaps.bounds(0.02)]
    assert chances == pytest.approx([0.98, 0.02])


@pytest.mark.parametrize("name", ["independent", "holdout", "time_series"])
@pytest.mark.parametrize("rows", [2, 3, 25])
def test_many_models_at_once_and_at_any_scale(name, rows):
    design = Design(name, test_fraction=0.25 if name == "holdout" else None)
    scores = np.random.default_rng(0).lognormal(size=(4, rows))
    singly = np.hstack([gap_bounds(one[None], scores[0], design, 0.05) for one in scores])
    for scale in (1, 1e-250, 1e250):
        together = np.array(gap_bounds(scores * scale, scores[0] * scale, design, 0.05))
        assert together / scale == pytest.approx(singly)


def test_repeated_folds_and_drifting_periods_hold_their_level():
    random = np.random.default_rng(0)
    world = gate_trials.World(40, (1, 0.6, 0.6), 0.5, 1)
    repeated = gate_trials.resampled_scores(world, False, 200, random)["10-fold"]
    drifting = gate_trials.monitored_scores(world, 40, 0.8, 2000, random)
    for scores, pairs, design in (
        (repeated, gate_trials.PAIRS, Design("kfold", 10)),
        (drifting, gate_trials.POPULATION_PAIRS, Design("time_series")),
    ):
        ours, textbook, plain, _ = np.mean(study.judge_scores(scores, pairs, design), axis=0)
        assert ours[:2].max() < min(0.075, textbook[:2].max(), plain[:2].max())
        assert ours[2] > 0.5  # endless bounds would hold any level


@pytest.mark.parametrize("metric", ["auc", "f1", "log_loss"])
def test_rare_positives_hold_their_level(metric):
    random = np.random.default_rng(0)
    x = random.normal(size=50_000)
    y = (random.random(len(x)) < special.expit(2.5 * x - 4.5)) * 1.0
    # Among the four, the second is rarely but badly wrong.
    noise = random.normal(size=(4, len(x))) * [[0.3], [0.3], [1], [0.4]]
    noise[1] -= 8 * (random.random(len(x)) < 0.08)

    def draw():
        return random.integers(len(x), size=200), study.each_row(200)

    outcomes = study.judge_predictions(y, special.expit(2.5 * x - 4.5 + noise), metric, draw, 250)
    assert np.array(outcomes)[:, 0, :2].mean(axis=0).max() < 0.075


@pytest.mark.parametrize(
    ("learn", "settings", "model"),
    [
        (gate_learners.least_squares, {}, LinearRegression()),
        (gate_learners.neighbours, {"k": 5}, KNeighborsRegressor(5)),
        (gate_learners.tree, {"depth": 2}, DecisionTreeRegressor(max_depth=2, random_state=0)),
    ],
)
def test_the_studys_learners_are_scikit_learns(learn, settings, model):
    random = np.random.default_rng(0)
    x = random.normal(size=(200, 3))
    y = x.sum(axis=1) + random.normal(size=200)
    counts = random.multinomial(200, np.full(200, 1 / 200), 4)
    expected = [model.fit(x.repeat(c, axis=0), y.repeat(c)).predict(x[c == 0]) for c in counts]
    predicted = learn(x, y, counts, np.nonzero(counts == 0), **settings)
    assert predicted == pytest.approx(np.concatenate(expected))
