"""Rerun O. Solovei's study, "Best fit vs parsimonious model for classification problem".

Run `python -m benchmarks.bic_published [REFERENCE]`. With the folder of reference data, the study's
own figures stand in brackets. The study gives no seeds, so these are other draws of the same kind.
"""

import csv
import sys
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification

import stats_engine
from benchmarks.timing import print_table
from benchmarks.workloads import as_columns
from stats_engine.results.bic import BicResult

ROWS, FEATURES, INFORMATIVE = 1_000, 45, range(5, 41, 5)
DRAWS = 20


def run(informative: int, draw: int) -> BicResult:
    x, y = make_classification(
        ROWS,
        FEATURES,
        n_informative=informative,
        n_redundant=FEATURES - informative,
        random_state=100 * draw + informative,
    )
    return stats_engine.fit(as_columns(x, y), target="y")


def objection(result: BicResult) -> str | None:
    """Why the study would drop this pair of M1 and M2, if it would."""
    if result.m1.grade == "uncertain":
        return "M1 uncertain"
    return "M1 ill-fitted" if result.m1.validation.ill_fitted else None


def published(reference: Path | None) -> dict[int, dict[str, str]]:
    if reference is None:
        return {}
    with (reference / "published" / "bic.csv").open() as file:
        return {int(row["informative"]): row for row in csv.DictReader(file)}


def main(reference: Path | None) -> None:
    printed = published(reference)
    draws = {count: [run(count, draw) for draw in range(DRAWS)] for count in INFORMATIVE}
    first = {count: results[0] for count, results in draws.items()}
    valid = [count for count, result in first.items() if not objection(result)]
    closest = min(valid, key=lambda count: first[count].m2.accuracy - first[count].m1.accuracy)

    def row(count: int) -> list[object]:
        result = first[count]
        ours = {
            "m1_features": result.m1.complexity,
            "m1_accuracy": f"{result.m1.accuracy:.2f}",
            "m1_weight": f"{result.m1.weight:.2f}",
            "m2_features": result.m2.complexity,
            "m2_accuracy": f"{result.m2.accuracy:.2f}",
        }
        beside = [f"{v} ({printed[count][name]})" if printed else v for name, v in ours.items()]
        pair = objection(result) or ("**closest**" if count == closest else "valid")
        mean = np.mean([other.m1.complexity for other in draws[count]])
        return [
            count,
            *beside,
            pair,
            result.m3.complexity,
            f"{result.m3.accuracy:.2f}",
            f"{mean:.1f}",
        ]

    header = ["Informative", "M1 size", "M1 accuracy", "M1 weight", "M2 size", "M2 accuracy"]
    header += ["Pair", "M3 size", "M3 accuracy", f"Mean M1 size, {DRAWS} draws"]
    print_table(header, map(row, INFORMATIVE))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else None)
