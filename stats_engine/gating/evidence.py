"""What the data say about the gap on one metric, before any margin is applied."""

from dataclasses import dataclass, replace

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.gating.measures import MEASURES, Measure, Measured, Units, mean_of
from stats_engine.options.base import Better
from stats_engine.ranks import ROUND_OFF
from stats_engine.selection.designs import Design, standard_errors
from stats_engine.selection.gaps import Gaps, ProportionGaps, StudentGaps
from stats_engine.selection.margins import (
    binary_unit,
    estimate_gaps,
    serial_gaps,
    skewed_gaps,
    without_round_off,
)

_SIGN = {"lower": 1.0, "higher": -1.0}
#: Found by simulation: with 0, six positives gave 18% wrong passes; with 1, power was wasted.
_REORDERING_WEIGHT = 0.8
_FEW_CLASSES = 10
_SCORE_INTERVAL = "a score interval for paired proportions"
_COSINE_INTERVAL = "a t interval with the equal-weighted cosine variance"


@dataclass(frozen=True)
class Evidence:
    better: Better
    baseline: float
    candidate: float
    #: The source of the bounds and of the decision.
    gaps: Gaps
    #: The same gap with its textbook standard error.
    textbook: StudentGaps
    #: The source of the probabilities.
    posterior: Gaps
    rows: int
    #: Whether the two models had the same outcome on every row.
    identical: bool
    method: str
    percent: bool = False


def weigh_scores(baseline: Floats, candidate: Floats, better: Better, design: Design) -> Evidence:
    """From one score per row and model."""
    reference, losses = _SIGN[better] * baseline, _SIGN[better] * candidate[None]
    gaps = estimate_gaps(losses, reference, design)
    differences, rows = without_round_off(losses, reference), len(baseline)
    textbook = StudentGaps(gaps.gap, standard_errors(differences, design), rows - 1)
    correlated_t = bool(design.overlap) and isinstance(gaps, StudentGaps)
    if isinstance(gaps, ProportionGaps):
        method = _SCORE_INTERVAL
    elif correlated_t:
        method = "Nadeau and Bengio's corrected t interval with a floor on its variance"
    elif design.name == "time_series":
        method = _COSINE_INTERVAL
    else:
        method = "a skew-adjusted paired t interval"
    posterior = textbook if correlated_t else gaps
    means = float(baseline.mean()), float(candidate.mean())
    return Evidence(better, *means, gaps, textbook, posterior, rows, not differences.any(), method)


def weigh_pooled_scores(
    baseline: Floats, candidate: Floats, better: Better, units: Units
) -> Evidence:
    """From one score per row and model, where rows form groups or periods."""
    step = binary_unit(candidate, baseline) or 0
    return _weigh(mean_of(baseline, units), mean_of(candidate, units), better, units, step)


def weigh_predictions(
    measure: Measure, y: Floats, baseline: Floats, candidate: Floats, units: Units
) -> Evidence:
    """From the truth and each model's predictions, in the form that the measure needs."""
    if measure.per_row and measure.needs == "labels" and units.kind == "rows":
        hits = measure.per_row(y, baseline), measure.per_row(y, candidate)
        return weigh_scores(*hits, measure.better, Design("independent"))
    measured = measure.measure(y, baseline, units), measure.measure(y, candidate, units)
    evidence = _weigh(*measured, measure.better, units, step=float(measure.needs == "labels"))
    # Brier scores have a short tail, and foreseeing it takes time by the square of the classes.
    if measure.needs == "probabilities" and (
        measure is not MEASURES["brier"] or baseline.shape[1] <= _FEW_CLASSES
    ):
        return _widened(evidence, *_foreseen_tails(measure, baseline, candidate))
    if measure.needs == "scores":
        if units.kind == "rows":
            evidence = replace(evidence, method="a skew-adjusted DeLong interval")
        tail = _reordering_tail(y, *measured)
        return _widened(evidence, tail, tail)
    return evidence


def _weigh(
    baseline: Measured, candidate: Measured, better: Better, units: Units, step: float
) -> Evidence:
    """`step` times a unit's leverage is what a disagreement that the sample lacks would cost."""
    gap = np.array([_SIGN[better] * (candidate.value - baseline.value)])
    gap[np.abs(gap) <= ROUND_OFF * abs(baseline.value)] = 0
    shares = _SIGN[better] * (candidate.shares - baseline.shares)[None]
    leverage = np.maximum(baseline.leverage, candidate.leverage)
    if not leverage.any():
        leverage = np.ones(1)
    # A group's variance grows with a power of its size between 1 and 2, by how alike its rows are.
    weights = (leverage / leverage.max()) ** (2 if units.kind == "rows" else 1.5)
    # Satterthwaite's count: a few positives, or a few large groups, may carry all the variance.
    weights *= weights.sum() / (weights @ weights)
    df = max(float(weights.sum()) - 1, 1)
    rows, unseen = len(units.of_row), step * (leverage @ leverage) / leverage.sum()
    if unseen:  # It fades with the disagreements that were seen, whose spread speaks for itself.
        unseen /= 1 + np.square(shares / (unseen * units.count / rows)).sum() / 2
    if units.kind == "periods":
        gaps, method = serial_gaps(gap, shares, np.array([unseen])), _COSINE_INTERVAL
        gaps = replace(gaps, df=np.minimum(gaps.df, df))
    else:
        gaps = skewed_gaps(gap, shares, df, np.array([unseen]))
        method = f"a skew-adjusted paired t interval over {units.kind}"
    textbook = StudentGaps(gap, gaps.error, gaps.df)
    values = baseline.value, candidate.value
    identical = np.array_equal(baseline.outcomes, candidate.outcomes)
    return Evidence(better, *values, gaps, textbook, gaps, rows, identical, method)


def _widened(evidence: Evidence, rise: float, fall: float) -> Evidence:
    gaps = evidence.gaps
    assert isinstance(gaps, StudentGaps)
    gaps = replace(gaps, rise=np.maximum(gaps.rise, rise), fall=np.maximum(gaps.fall, fall))
    return replace(evidence, gaps=gaps, posterior=gaps)


def _foreseen_tails(measure: Measure, baseline: Floats, candidate: Floats) -> tuple[float, float]:
    """The upper and lower tails that the models themselves expect, and the sample may lack.

    A confident model loses heavily on a rare row. What each row would cost under each class is
    known, and the two models' probabilities say how likely that is.
    """
    assert measure.per_row
    rows, classes = baseline.shape
    second = upper = lower = 0.0
    for label in range(classes):
        y = np.full(rows, float(label))
        differences = measure.per_row(y, candidate) - measure.per_row(y, baseline)
        weighted = (baseline[:, label] + candidate[:, label]) * np.square(differences)
        second += weighted.sum()
        upper += weighted @ np.maximum(differences, 0)
        lower -= weighted @ np.minimum(differences, 0)
    return upper / (second * rows or 1), lower / (second * rows or 1)


def _reordering_tail(y: Floats, baseline: Measured, candidate: Measured) -> float:
    """What one more row of a rare class could do to a gap in AUC.

    A few positives may all be easy ones. The other rows show how far the two rankings can differ.
    """
    shifts = np.abs(candidate.outcomes - baseline.outcomes)
    if not shifts.any():
        return 1 / len(y)
    sizes = np.bincount(y.astype(np.intp))
    sizes = sizes[sizes > 0]
    reach = 1 / sizes.min() if len(sizes) == 2 else np.mean(1 / sizes) / len(sizes)
    return float(_REORDERING_WEIGHT * np.square(shifts) @ shifts / (shifts @ shifts) * reach)
