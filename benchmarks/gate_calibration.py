"""How often the gate decides wrongly when the true gap is exactly at the margin.

    python -m benchmarks.gate_calibration [--trials 4000] [--seed 7]

Each setting is run for several pairs of learners, and the table gives the worst pair's rates. The
corrections were tuned on other worlds.
"""

import argparse
import itertools
from functools import partial

import numpy as np
from scipy import special

from benchmarks import gate_trials as trials
from benchmarks.gate_trials import PAIRS, POPULATION_PAIRS, World
from benchmarks.timing import print_table
from stats_engine.gating.evidence import weigh_predictions
from stats_engine.gating.measures import MEASURES, Units
from stats_engine.selection.designs import Design, standard_errors
from stats_engine.selection.gaps import StudentGaps
from stats_engine.selection.margins import gap_bounds

ALPHA = 0.05
NUMBERS = World(70, (0.9, 0.7, 0.5), 0.7, 1.1)
CLASSES = World(120, (1.1, 0.6, 0.4), 0.4, 0.8)
DRIFTING = World(0, (0.8, 0.8, 0.6), 0.75, 1.0)
INDEPENDENT, TIME_SERIES = Design("independent"), Design("time_series")
HEADER = ["Setting", "Gate", "Textbook correction", "Plain paired t", "Means alone"]


def rates(bounds, gaps, truth):
    """Wrong passes and wrong fails with the margin at the truth, and passes with it 3 SD above."""
    lower, upper = bounds
    passes = upper <= truth + 3 * gaps.std()
    return np.mean(upper <= truth), np.mean(lower > truth), np.mean(passes)


def table_row(setting, outcomes):
    """`outcomes` has shape (pairs, methods, 3). A method that doesn't apply is NaN."""
    cells = [setting]
    for method in 100 * np.swapaxes(outcomes, 0, 1):
        passes, fails, power = method[:, 0].max(), method[:, 1].max(), method[:, 2].mean()
        cells.append("" if np.isnan(power) else f"{passes:.1f} / {fails:.1f} / {power:.0f}")
    return cells


def judge_scores(scores, pairs, design, true_scores=None):
    """`scores` has shape (learners, trials, rows). By default their overall mean is the truth."""
    true_scores = scores.mean(axis=(1, 2)) if true_scores is None else true_scores
    outcomes = []
    for first, second in pairs:
        differences = scores[second] - scores[first]
        gaps, truth = differences.mean(axis=1), true_scores[second] - true_scores[first]
        textbook, plain = (
            StudentGaps(gaps, standard_errors(differences, taken), scores.shape[2] - 1).bounds(
                ALPHA
            )
            for taken in (design, INDEPENDENT)
        )
        ours = gap_bounds(scores[second], scores[first], design, ALPHA)
        outcome = [rates(bounds, gaps, truth) for bounds in (ours, textbook, plain, (gaps, gaps))]
        if design == INDEPENDENT:
            outcome[1] = [np.nan] * 3
        outcomes.append(outcome)
    return outcomes


def resampling_rows(count, random):
    worlds = [(NUMBERS, False), (CLASSES, True)]
    runs = [trials.resampled_scores(world, classes, count, random) for world, classes in worlds]
    settings = [
        ("5-fold", "5-fold", 5, Design("kfold", 5)),
        ("10-fold", "10-fold", 10, Design("kfold", 10)),
        ("5 x 2-fold", "2-fold", 10, Design("kfold", 2)),
        ("4 x 5-fold", "5-fold", 20, Design("kfold", 5)),
        ("3 x 10-fold", "10-fold", 30, Design("kfold", 10)),
        ("10 x 10-fold", "10-fold", 100, Design("kfold", 10)),
        ("Leave-one-out", "leave-one-out", None, None),
        ("10 holdouts", "holdout", 10, Design("holdout", test_fraction=0.25)),
        ("50 holdouts", "holdout", 50, Design("holdout", test_fraction=0.25)),
        ("10 bootstraps", "bootstrap", 10, Design("bootstrap")),
        ("60 bootstraps", "bootstrap", 60, Design("bootstrap")),
    ]
    for name, split, rows, design in settings:
        parts = [run[split][..., :rows] for run in runs]
        outcomes = [judge_scores(p, PAIRS, design or Design("kfold", p.shape[2])) for p in parts]
        yield table_row(name, np.vstack(outcomes))
    for sets in (8, 30):
        picks = random.integers(count, size=(count, sets))
        pools = [run["5-fold"][..., :5].mean(axis=2) for run in runs]
        outcomes = [judge_scores(p[:, picks], PAIRS, INDEPENDENT, p.mean(axis=1)) for p in pools]
        yield table_row(f"{sets} independent data sets", np.vstack(outcomes))


def period_rows(count, random):
    for periods, persistence in ((8, 0.5), (24, 0.8)):
        scores = trials.backtest_scores(DRIFTING, periods, persistence, count, random)
        name = f"{periods} periods, refitted, drift {persistence}"
        yield table_row(name, judge_scores(scores, PAIRS, TIME_SERIES))
    for periods, persistence in ((12, 0), (12, 0.8), (52, 0.5), (52, 0.8), (365, 0.8), (52, 0.95)):
        scores = trials.monitored_scores(DRIFTING, periods, persistence, count, random)
        name = f"{periods} periods, drift {persistence}"
        yield table_row(name, judge_scores(scores, POPULATION_PAIRS, TIME_SERIES))


def each_row(count):
    return Units("rows", np.arange(count), count)


def rows_drawn(size):
    """Like the next two, it gives a function that draws a test set's rows and their units."""
    return lambda by_risk, random: (
        random.integers(trials.GROUPS * trials.GROUP_SIZE, size=size),
        each_row(size),
    )


def groups_drawn(count):
    """Groups of 1 to 50 rows, most of them small."""

    def draw(by_risk, random):
        sizes = np.ceil(random.lognormal(2.5, 0.8, count)).clip(max=trials.GROUP_SIZE).astype(int)
        return _members(random.integers(trials.GROUPS, size=count), sizes, "groups")

    return draw


def periods_drawn(count, persistence):
    """Periods of 25 rows, whose mean risk drifts."""

    def draw(by_risk, random):
        ranks = special.ndtr(trials.drift((count,), persistence, random)) * trials.GROUPS
        return _members(by_risk[ranks.astype(int)], np.full(count, 25), "periods")

    return draw


def _members(groups, sizes, kind):
    unit, member = np.nonzero(np.arange(trials.GROUP_SIZE) < sizes[:, None])
    return groups[unit] * trials.GROUP_SIZE + member, Units(kind, unit, len(groups))


def judge_predictions(y, predictions, metric, draw, count):
    measure = MEASURES[metric]
    if measure.needs == "labels":
        predictions = (predictions > 0.5).astype(float)
    elif measure.needs != "numbers":
        predictions = np.stack([1 - predictions, predictions], axis=-1)
    sign = 1 if measure.better == "lower" else -1
    losses = [sign * measure.measure(y, one, each_row(len(y))).value for one in predictions]
    outcomes = []
    for first, second in POPULATION_PAIRS:
        results = []
        while len(results) < count:
            rows, units = draw()
            truth = y[rows]
            if measure.needs != "numbers" and np.count_nonzero(units.sum(truth)) < 2:
                continue  # for most metrics the gate refuses such a test set
            sample = truth, predictions[first][rows], predictions[second][rows]
            ours = plain = weigh_predictions(measure, *sample, units)
            if units.kind != "rows":
                plain = weigh_predictions(measure, *sample, each_row(len(rows)))
            results.append(
                [*ours.gaps.bounds(ALPHA), plain.textbook.error, ours.gaps.gap, [len(rows)]]
            )
        lower, upper, errors, gaps, sizes = np.array(results)[..., 0].T
        plain, true_gap = (
            StudentGaps(gaps, errors, sizes - 1).bounds(ALPHA),
            losses[second] - losses[first],
        )
        outcome = [
            rates(bounds, gaps, true_gap) for bounds in ((lower, upper), plain, (gaps, gaps))
        ]
        outcomes.append([outcome[0], [np.nan] * 3, *outcome[1:]])
    return outcomes


def prediction_rows(count, random):
    populations = [
        (CLASSES, {"positives": 0.35}, [
            ("accuracy", "40 rows", rows_drawn(40)),
            *((metric, "400 rows", rows_drawn(400))
              for metric in ("accuracy", "f1", "auc", "log_loss", "brier")),
        ]),
        (CLASSES, {"positives": 0.05}, [
            *((metric, "200 rows, 5% positive", rows_drawn(200))
              for metric in ("f1", "auc", "log_loss")),
            *((metric, "1,000 rows, 5% positive", rows_drawn(1000)) for metric in ("f1", "auc")),
        ]),
        (NUMBERS, {}, [("rmse", "50 rows", rows_drawn(50)), ("mae", "50 rows", rows_drawn(50))]),
        (NUMBERS, {"tails": 3}, [("rmse", "300 rows, t(3) noise", rows_drawn(300))]),
        (CLASSES, {"positives": 0.35, "shared": 0.5}, [
            ("accuracy", "8 groups", groups_drawn(8)),
            ("auc", "8 groups", groups_drawn(8)),
            ("f1", "50 groups", groups_drawn(50)),
            ("auc", "30 periods, drift 0.7", periods_drawn(30, 0.7)),
        ]),
        (NUMBERS, {"shared": 0.5}, [("mae", "12 groups", groups_drawn(12))]),
    ]  # fmt: skip
    for world, kind, settings in populations:
        y, predictions = trials.population(world, random, **kind)
        by_risk = predictions[0].reshape(trials.GROUPS, -1).mean(axis=1).argsort()
        for metric, name, draw in settings:
            outcomes = judge_predictions(
                y, predictions, metric, partial(draw, by_risk, random), count
            )
            yield table_row(f"`{metric}`, {name}", outcomes)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=7)
    parts = {"resamples": resampling_rows, "periods": period_rows, "predictions": prediction_rows}
    parser.add_argument("--part", choices=parts, help="default: all")
    arguments = parser.parse_args()
    error = 100 * np.sqrt(ALPHA * (1 - ALPHA) / arguments.trials)
    print(
        f"Wrong passes / wrong fails / power, in %. Monte Carlo error at 5%: {error:.2f} points.\n"
    )
    rows = (
        make(arguments.trials, np.random.default_rng((arguments.seed, index)))
        for index, (name, make) in enumerate(parts.items())
        if arguments.part in (None, name)
    )
    print_table(HEADER, itertools.chain.from_iterable(rows))


if __name__ == "__main__":
    main()
