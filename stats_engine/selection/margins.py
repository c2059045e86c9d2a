"""Decisions against a margin: its size, and the bounds that are held to it."""

import numpy as np
lazy from scipy import fft

from stats_engine.arrays import Floats
from stats_engine.errors import InputError
from stats_engine.ranks import ROUND_OFF
from stats_engine.selection.designs import Design
from stats_engine.selection.gaps import Gaps, ProportionGaps, StudentGaps

#: Repeats give no more degrees of freedom than this many rows, or than one pass over the data.
_ROWS_THAT_GIVE_FREEDOM = 10
#: With fewer folds than this, scores of 0 and 1 are whole folds' and not single examples'.
_FEWEST_LEFT_OUT_EXAMPLES = 20
_MOST_WAVES = 30
_SKEW_OF_DRIFT = 0.75
_NORMAL_THIRD_MOMENT = (8 / np.pi) ** 0.5  # the mean of |z|^3
_TINY = np.finfo(float).tiny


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
    in_units = abs(float(reference_mean)) * (number / 100)
    if np.isinf(in_units):
        raise InputError(f"A margin of {margin} is too large to compute with. Lower it.")
    return in_units


def gap_bounds(
    losses: Floats, reference: Floats, design: Design, alpha: float
) -> tuple[Floats, Floats]:
    """One-sided 1 - alpha bounds on each model's mean loss minus the reference's.

    `losses` has shape (models, rows) and `reference` (rows,). Lower is better.
    """
    return estimate_gaps(losses, reference, design).bounds(alpha)


def estimate_gaps(losses: Floats, reference: Floats, design: Design) -> Gaps:
    """The gaps behind `gap_bounds`. `reference` may also have a row for each model."""
    differences = without_round_off(losses, reference)
    rows = differences.shape[1]
    worth, df = _worth(design, rows)
    of_examples = design.name == "independent" or (design.folds or 0) >= _FEWEST_LEFT_OUT_EXAMPLES
    if of_examples and (unit := binary_unit(losses, reference)):
        lost, won = (differences > 0).mean(axis=1), (differences < 0).mean(axis=1)
        return ProportionGaps(lost, won, worth, unit)
    # Squares of very large or very small scores would overflow or vanish. A power of two is exact.
    scale = np.ldexp(1.0, np.frexp(np.abs(differences).max(axis=1))[1])
    step = binary_unit(losses, reference) if design.name == "time_series" else None
    unseen = _unseen_step(differences, reference, step or 0) / (worth * scale)
    differences /= scale[:, None]
    gap = differences.mean(axis=1)
    shares = (differences - gap[:, None]) / np.sqrt(worth * (rows - 1))
    if design.name == "time_series":
        return serial_gaps(gap, shares, unseen).times(scale)
    if not design.overlap or of_examples:
        return skewed_gaps(gap, shares, df, unseen).times(scale)
    return StudentGaps(gap, np.sqrt(np.vecdot(shares, shares)), df, unseen, unseen).times(scale)


def _worth(design: Design, rows: int) -> tuple[float, int]:
    """How many independent rows these are worth, and their degrees of freedom.

    Nadeau and Bengio's variance is too small for many repeats, and for models that are nearly
    alike, whose spread is least when their gap is underestimated. So one pass over the data is
    worth at most a third of its rows. benchmarks/gate_calibration.py checks the divisors.
    """
    if not design.overlap:
        return rows, rows - 1
    one_pass = 1 + 1 / max(design.overlap, 1e-12)
    divisor = 3.0
    if design.name == "bootstrap":  # its rows already spread more, by the noise of the draw
        divisor = 2.25
    elif (
        round(one_pass) >= _FEWEST_LEFT_OUT_EXAMPLES
    ):  # the models hardly vary, so the rows hide it
        divisor = 4.0
    worth = min(1 / (1 / rows + design.overlap), one_pass / divisor)
    return worth, min(rows, max(round(one_pass), _ROWS_THAT_GIVE_FREEDOM)) - 1


def without_round_off(losses: Floats, reference: Floats) -> Floats:
    """The paired differences, with those that are only round-off set to zero."""
    differences = losses - reference
    differences[np.abs(differences) <= ROUND_OFF * np.abs(reference)] = 0
    return differences


def binary_unit(losses: Floats, reference: Floats) -> float | None:
    """1 or 100 if every score is 0 or that, whatever its sign."""
    for unit in (1.0, 100.0):
        if all(((part == 0) | (np.abs(part) == unit)).all() for part in (reference, losses)):
            low, high = min(losses.min(), reference.min()), max(losses.max(), reference.max())
            return unit if high - low <= unit else None
    return None


def _unseen_step(differences: Floats, reference: Floats, if_constant: float) -> Floats:
    """Where coarse scores differ alike on most rows, the step by which another row might not.

    Five small folds often show no spread by chance. Scores are coarse if the reference's repeat,
    and the step is their smallest. It fades with the rows that do stand apart.
    """
    steps = np.diff(np.sort(np.atleast_2d(reference)), axis=1)
    noise = 4 * ROUND_OFF * np.abs(reference).max()
    tied = steps <= noise
    step = np.where(tied, np.inf, steps).min(axis=1)
    step[~tied.any(axis=1)] = 0
    step[tied.all(axis=1)] = if_constant
    if not step.any():
        return np.zeros(len(differences))
    apart = (np.abs(differences - np.median(differences, axis=1, keepdims=True)) > noise).sum(
        axis=1
    )
    return np.asarray(step / (1 + apart) * (2 * apart <= differences.shape[1]))


def skewed_gaps(gap: Floats, shares: Floats, df: float, unseen: Floats) -> StudentGaps:
    """Gaps from independent units, whose `shares` (models, units) sum to a gap's error.

    The third moment over the second is how fast the variance grows with the mean. Where the tails
    are heavier than normal, a sample can't show which is the longer, so both are allowed for.
    """
    squares = np.square(shares)
    variance = squares.sum(axis=1)
    squares /= np.maximum(variance, _TINY)[:, None]
    slope = np.vecdot(squares, shares)
    normal = _NORMAL_THIRD_MOMENT * np.sqrt(variance / shares.shape[1])
    either = np.maximum(np.vecdot(squares, np.abs(shares)) - normal, unseen)
    rise, fall = np.maximum(slope, either), np.maximum(-slope, either)
    return StudentGaps(gap, np.sqrt(variance), df, rise, fall)


def serial_gaps(gap: Floats, shares: Floats, unseen: Floats) -> StudentGaps:
    """Gaps from consecutive periods, by the equal-weighted cosine estimator.

    The series' slowest waves vary as its mean does, and each gives one degree of freedom (Lazarus,
    Lewis, Stock and Watson 2018). The more persistent it is, the fewer waves are slow enough.
    Newey and West's error is too small in short or persistent series.
    """
    periods = shares.shape[1]
    apart = skewed_gaps(gap, shares, periods - 1, unseen)
    variance_apart = np.maximum(apart.error**2, _TINY)
    power = np.square(fft.dct(shares, norm="ortho")[:, 1 : _MOST_WAVES + 1]).cumsum(axis=1)
    inflation = np.ones(len(gap))
    for _ in range(2):  # the first pass measures the persistence
        waves = np.rint(1.5 * periods**0.4 / inflation).astype(np.intp).clip(2, power.shape[1])
        variance = power[np.arange(len(gap)), waves - 1] / waves * (periods - 1)
        inflation = np.maximum(variance / variance_apart, inflation)
    error = apart.error * np.sqrt(inflation)
    # A drifting series has few independent stretches, too few to show its skew.
    either = _SKEW_OF_DRIFT * error * (inflation / periods) ** 0.25
    rise, fall = (np.maximum(slope * inflation, either) for slope in (apart.rise, apart.fall))
    return StudentGaps(gap, error, waves, rise, fall)
