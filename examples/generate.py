"""Write the example files. All of them are simulated, from a fixed seed."""

import csv
from pathlib import Path

import numpy as np
from scipy.special import expit


def write(name, columns):
    with (Path(__file__).parent / name).open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows(zip(*columns.values(), strict=True))


def fold_errors(rng):
    means = {"stump": 0.31, "linear": 0.24, "tree": 0.205, "forest": 0.181, "boosted": 0.179}
    means["stacked"] = 0.178
    difficulty = rng.normal(0, 0.02, 10)
    errors = {
        name: (mean + difficulty + rng.normal(0, 0.006, 10)).round(4)
        for name, mean in means.items()
    }
    return {"fold": [f"Fold{fold:02}" for fold in range(1, 11)], **errors}


def curve(rng):
    dose = rng.uniform(0, 10, 300)
    response = 20 + 12 * np.sin(dose * 0.8) + 2 * dose + rng.normal(0, 3, 300)
    return {"dose": dose.round(2), "response": response.round(2)}


def churn(rng, rows=1000):
    tenure, tickets = rng.integers(1, 73, rows), rng.poisson(1.5, rows)
    plan = rng.choice(["monthly", "annual", "two_year"], rows, p=[0.5, 0.3, 0.2])
    risk = expit(-0.3 - 0.04 * tenure + 0.45 * tickets + 1.2 * (plan == "monthly"))
    return {
        "customer": [f"C{number:04}" for number in range(1, rows + 1)],
        "tenure": tenure,
        "tickets": tickets,
        "plan": plan,
        "age": rng.integers(18, 80, rows),
        "spend": rng.gamma(9, 7, rows).round(2),
        "region": rng.choice(["north", "south", "east", "west"], rows),
        "churned": np.where(rng.random(rows) < risk, "yes", "no"),
    }


def fold_accuracies(rng):
    baseline = rng.normal(0.91, 0.01, 10)
    return {
        "fold": [f"Fold{fold:02}" for fold in range(1, 11)],
        "v1": baseline.round(4),
        "v2": (baseline + rng.normal(0.001, 0.003, 10)).round(4),
    }


def predictions(rng, rows=2000):
    logit = rng.normal(0, 2, rows)
    return {
        "y": (rng.random(rows) < expit(logit)).astype(int),
        "v1": expit(logit + rng.normal(0, 0.7, rows)).round(4),
        "v2": expit(logit + rng.normal(0, 0.6, rows)).round(4),
    }


if __name__ == "__main__":
    files = {
        "errors.csv": fold_errors,
        "curve.csv": curve,
        "churn.csv": churn,
        "folds.csv": fold_accuracies,
        "predictions.csv": predictions,
    }
    for seed, (name, make) in enumerate(files.items()):
        write(name, make(np.random.default_rng(seed)))
