"""What to show where there is no room for all."""

from collections.abc import Sequence

lazy from stats_engine.results.repeated_measures import RepeatedMeasuresResult

_SIMPLER_RIVALS = 8


def priorities(result: RepeatedMeasuresResult) -> list[float]:
    """Lowest first: the verdict's models, the nearest simpler ones that it rejects, the rest."""
    verdict = result.verdict
    simpler = [row for row in result.models if row.complexity < verdict.complexity]
    rivals = sorted(simpler, key=lambda row: row.gap)[:_SIMPLER_RIVALS]
    first = {verdict.selected, verdict.best, *(row.name for row in rivals)}
    return [-1 if row.name in first else row.gap for row in result.models]


def first_few(priorities: Sequence[float], most: int) -> list[int]:
    """The indices of the lowest, in their own order."""
    return sorted(sorted(range(len(priorities)), key=priorities.__getitem__)[:most])
