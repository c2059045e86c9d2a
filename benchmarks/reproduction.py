"""Rerun the published study of the classic rule, and print the distance from its tables.

python -m benchmarks.reproduction PUBLISHED.csv [--data-sets 30]

The file has the columns family, function, n, noise_sd, mean_best and mean_selected.
"""

import argparse
import csv
from pathlib import Path

import numpy as np

import stats_engine
from benchmarks.curves import DEVELOPMENT, draw
from benchmarks.timing import print_table


def mean_rungs(setting, seed, data_sets):
    random, picks = np.random.default_rng(seed), []
    for index in range(data_sets):
        curve = DEVELOPMENT[setting["function"]]
        data = draw(random, curve, int(setting["n"]), float(setting["noise_sd"]))
        result = stats_engine.fit(
            data, target="y", family=setting["family"], rule="classic", extrapolate=True, seed=index
        )
        rungs = {model.name: model.complexity for model in result.models}
        picks.append((rungs[result.verdict.best], result.verdict.complexity))
    return np.mean(picks, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("published", type=Path)
    parser.add_argument("--data-sets", type=int, default=30)
    arguments = parser.parse_args()
    settings = list(csv.DictReader(arguments.published.read_text().splitlines()))
    distances = {}

    def row(seed, setting):
        ours = mean_rungs(setting, seed, arguments.data_sets)
        published = np.array([setting["mean_best"], setting["mean_selected"]], float)
        distances.setdefault(setting["family"], []).append(np.abs(ours - published))
        pairs = [f"{a:.1f} ({b:.1f})" for a, b in zip(ours, published, strict=True)]
        return [setting[key] for key in ("family", "function", "n", "noise_sd")] + pairs

    header = ["Family", "Curve", "Rows", "Noise", "Best (published)", "Selected (published)"]
    print_table(header, (row(*item) for item in enumerate(settings)))
    print_table(
        ["Family", "Settings", "Mean distance, best", "Mean distance, selected"],
        (
            [family, len(found), *(f"{value:.2f}" for value in np.mean(found, axis=0))]
            for family, found in distances.items()
        ),
    )


if __name__ == "__main__":
    main()
