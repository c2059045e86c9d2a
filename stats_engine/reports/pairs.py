"""Nemenyi's comparison of every pair of models, from their mean ranks."""

import bisect
from collections.abc import Iterator, Sequence

import numpy as np

from stats_engine.results.repeated_measures import RepeatedMeasuresResult
from stats_engine.selection.hypotheses.friedman import critical_difference, nemenyi_p

_MOST_RUNGS = 10**6 + 1


def pair_rows(result: RepeatedMeasuresResult) -> Iterator[Sequence[object]]:
    """The header, then one row for each pair. Differences are the first minus the second."""
    yield ["model_a", "model_b", "mean_difference", "rank_difference", "p_nemenyi", "significant"]
    models, alpha = result.models, result.settings["alpha"]
    ranks, ranked = np.array([row.mean_rank for row in models]), _ranked_models(result)
    # Ranks are whole or half, so many pairs share a gap, and each p-value is an integral.
    known: dict[float, float] = {}
    steps = np.rint(ranks * 2 * result.rows)
    for index, first in enumerate(models[:-1]):
        gaps = ((steps[index] - steps[index + 1 :]) / (2 * result.rows)).tolist()
        new = list(set(gaps).difference(known))
        known |= zip(new, nemenyi_p(np.array(new), ranked, result.rows).tolist(), strict=True)
        for second, gap in zip(models[index + 1 :], gaps, strict=True):
            p = known[gap]
            yield first.name, second.name, first.mean - second.mean, gap, p, p < alpha


def _ranked_models(result: RepeatedMeasuresResult) -> int:
    """With a fit's left-out rungs. The critical difference grows with each, and so tells."""
    return bisect.bisect_left(
        range(_MOST_RUNGS),
        result.tests.critical_difference * (1 - 1e-9),
        lo=len(result.models),
        key=lambda models: critical_difference(models, result.rows, result.settings["alpha"]),
    )
