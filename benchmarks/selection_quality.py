"""How often each rule picks a harmful model, and how far the verdict moves by chance.

python -m benchmarks.selection_quality [--data-sets 40] [--family polynomial]

A pick is harmful if its true error is over 10% above the best rung's. A rung's true error is the
expected squared error, noise included, of its fit to all rows, on fresh x from the same source.
"""

import argparse
import itertools

import numpy as np
import pandas as pd

import stats_engine
from benchmarks.curves import CONDITIONS, DEVELOPMENT, FRESH, draw, draw_x, spread
from benchmarks.timing import print_table
from stats_engine.datasets.dataset import Dataset
from stats_engine.families import build_ladder
from stats_engine.options.fit import FitOptions
from stats_engine.resampling.splits import Split
from stats_engine.runtime import Runtime
from stats_engine.tables.table import Column

SIZES = (50, 100, 300, 1000)
NOISES = (0.1, 0.3, 1.0)  # as shares of the curve's own standard deviation
RULES = ("guarded", "one_se", "best", "classic")
FRESH_ROWS = 3000


def true_errors(random, curve, data, noise, condition, family):
    """Each rung's true error on all fresh rows, and on those within the data's range."""
    rows, fresh = len(data["x"]), draw_x(random, curve, FRESH_ROWS, condition)
    x = Column("x", "number", np.concatenate([data["x"], fresh]))
    dataset = Dataset("y", np.concatenate([data["y"], np.zeros(FRESH_ROWS)]), None, (x,))
    counts = np.repeat([1, 0], [rows, FRESH_ROWS])
    ladder = build_ladder(family, dataset, FitOptions(target="y"), Runtime())
    predictions = ladder.predict(Split(counts, np.flatnonzero(counts == 0)))
    errors = (predictions - curve.function(fresh)) ** 2 + noise**2
    within = (fresh >= data["x"].min()) & (fresh <= data["x"].max())
    return errors.mean(axis=1), errors[:, within].mean(axis=1)


def trials(family, curves, condition, data_sets):
    random = np.random.default_rng([2027, CONDITIONS.index(condition), len(curves)])
    for curve, rows, share, seed in itertools.product(
        curves.values(), SIZES, NOISES, range(data_sets)
    ):
        noise = share * spread(curve)
        data = draw(random, curve, rows, noise, condition)
        result = stats_engine.fit(data, target="y", family=family, seed=seed)
        overall, within = true_errors(random, curve, data, noise, condition, family)
        rungs = {model.name: model.complexity for model in result.models}
        for rule, name in result.rules.items():
            rung = rungs[name]
            yield {
                "rows": rows,
                "rule": rule,
                "rung": rung,
                "harmful": within[rung - 1] > 1.1 * np.nanmin(within),
                "harmful beyond": overall[rung - 1] > 1.1 * np.nanmin(overall),
            }


def quality_rows(family, data_sets):
    blocks = [("fresh", FRESH, condition) for condition in CONDITIONS]
    for label, curves, condition in [*blocks, ("development", DEVELOPMENT, "gaussian")]:
        count = data_sets if (label, condition) == ("fresh", "gaussian") else max(data_sets // 4, 1)
        table = pd.DataFrame(trials(family, curves, condition, count))
        for rule in RULES:
            picks = table[table.rule == rule]
            usual = picks[picks.rows >= 100]
            shares = [*picks.groupby("rows").harmful.mean(), usual.harmful.mean()]
            shares.append(usual["harmful beyond"].mean())
            cells = [f"{share:.1%}" for share in shares]
            yield [f"{label}, {condition}", len(picks), rule, *cells, f"{usual.rung.mean():.1f}"]


def stability_rows(family):
    random = np.random.default_rng(1)
    for rows in (100, 1000):
        figures = []
        for curve in FRESH.values():
            noise = 0.3 * spread(curve)
            data = draw(random, curve, rows, noise)
            _, truth = true_errors(random, curve, data, noise, "gaussian", family)

            def pick(data=data, **options):
                result = stats_engine.fit(data, target="y", family=family, **options)
                return result.verdict.complexity

            picks = np.array([pick(seed=seed) for seed in range(20)])
            modal, settled = np.bincount(picks).argmax(), pick(resamples=1000, seed=99)
            figures.append(
                [
                    np.mean(picks == modal),
                    np.abs(picks - modal).mean(),
                    np.mean(picks == settled),
                    np.abs(picks - settled).mean(),
                    np.abs(truth[picks - 1] / truth[settled - 1] - 1).mean(),
                ]
            )
        formats = (".0%", ".2f", ".0%", ".2f", ".1%")
        yield [family, rows, *map(format, np.mean(figures, axis=0), formats, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-sets", type=int, default=40, help="per setting; RBF takes a fifth")
    parser.add_argument("--family", choices=["polynomial", "rbf"])
    arguments = parser.parse_args()
    families = [arguments.family] if arguments.family else ["polynomial", "rbf"]
    for family in families:
        print(f"{family}: harmful picks\n")
        header = ["Curves", "Data sets", "Rule", *(f"{rows} rows" for rows in SIZES)]
        header += ["100 to 1000", "The same, with x beyond the data", "Mean rung"]
        count = arguments.data_sets // (5 if family == "rbf" else 1)
        print_table(header, quality_rows(family, max(count, 1)))
    header = ["Family", "Rows", "Seeds with the usual pick", "Rungs from it"]
    header += ["Seeds with the pick of 1,000 resamples", "Rungs from it", "Change in true error"]
    print_table(header, itertools.chain.from_iterable(map(stability_rows, families)))


if __name__ == "__main__":
    main()
