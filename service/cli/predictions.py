"""Predictions as CSV."""

import csv
import io

from stats_engine.results.predictions import Predictions


def predictions_csv(answer: Predictions) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(
        ["prediction", *(f"p_{name}" for name in answer.classes or ()), "outside_range"]
    )
    for row, prediction in enumerate(answer.predictions):
        shares = answer.probabilities[row] if answer.probabilities else []
        writer.writerow([prediction, *shares, str(answer.outside_range[row]).lower()])
    return text.getvalue()
