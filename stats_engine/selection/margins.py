"""Decisions against a margin: its size, and the bounds that are held to it."""

from scipy import special

from stats_engine.arrays import Floats
from stats_engine.errors import InputError
from stats_engine.selection.designs import Design, standard_errors


def margin_in_units(margin: float | str, reference_mean: float, *, percent: bool) -> float:
    """A margin in the metric's units. A share is of the reference model's absolute mean."""
    if not isinstance(margin, str):
        return margin
    number = float(margin.removesuffix("%"))
    if percent:
        raise InputError(
            f"The scores are percentages, so a margin of {margin} could be points or a share."
            f" Give it in points, without the sign: {number:g}, or"
            f" {abs(reference_mean) * number / 100:.4g} for that share of the mean."
        )
    return abs(reference_mean) * number / 100


def gap_bounds(
    losses: Floats, reference: Floats, design: Design, alpha: float
) -> tuple[Floats, Floats]:
    """One-sided 1 - alpha bounds on each model's mean loss minus the reference's.

    `losses` has shape (models, rows) and `reference` (rows,). Lower is better.
    """
    differences = losses - reference
    reach = -special.stdtrit(len(reference) - 1, alpha) * standard_errors(differences, design)
    gaps = differences.mean(axis=1)
    return gaps - reach, gaps + reach
