"""The gate's decisions in plain sentences."""

import decimal
import math
from collections.abc import Sequence
from dataclasses import dataclass

from stats_engine.errors import quote
from stats_engine.results.gate import MetricVerdict

_HEADLINES = {
    "pass": "Pass: {candidate} may replace {baseline}.",
    "fail": "Fail: {candidate} should not replace {baseline}.",
    "inconclusive": "Inconclusive: the data can't tell whether {candidate} may replace {baseline}.",
}


@dataclass(frozen=True)
class Claim:
    """What the gate was asked."""

    #: None for a model that has a file of its own and no name.
    baseline: str | None
    candidate: str | None
    metrics: Sequence[str]
    alpha: float
    #: What the test set is made of, such as rows or groups; None for resamples.
    units: str | None


def metric_summary(claim: Claim, verdict: MetricVerdict) -> str:
    gap, (lower, upper), margin = verdict.gap, verdict.bounds, verdict.margin
    digits = 4
    if gap and verdict.baseline:  # enough for the two scores to look different
        digits = min(max(4, 2 + math.ceil(math.log10(abs(verdict.baseline / gap)))), 15)
    scores = (
        f"The candidate's {verdict.name} is {verdict.candidate:.{digits}g} against the baseline's"
        f" {verdict.baseline:.{digits}g} ({verdict.better} is better): {_phrase(gap)}."
    )
    sure = f"With {100 * (1 - claim.alpha):.6g}% confidence it is"
    share = f" ({verdict.margin_share})" if verdict.margin_share else ""
    allows = (
        f"the margin allows {margin:.4g} worse{share}"
        if margin > 0
        else f"the margin demands {f'{-margin:.4g} better{share}' if margin else 'no worse'}"
    )
    worst, best = _phrase(_rounded(upper, up=True)), _phrase(_rounded(lower, up=False))
    if verdict.decision == "pass":
        return f"{scores} {sure} {f'at worst {worst}' if upper else 'no worse'}, and {allows}."
    if verdict.decision == "fail":
        return f"{scores} {sure} at best {best}, but {allows}."
    doubt = (
        f"That would fail by itself, but not after allowing for {len(claim.metrics)} metrics."
        if lower > margin
        else _way_out(claim, verdict)
    )
    return (
        f"{scores} It could be from {best} to {worst}, and {allows}; the smallest margin that would"
        f" pass is {_rounded(upper, up=True):g}. {doubt}"
    )


def overall_summary(claim: Claim, verdicts: Sequence[MetricVerdict], worst: MetricVerdict) -> str:
    headline = _HEADLINES[worst.decision].format(
        baseline="the baseline" if claim.baseline is None else quote(claim.baseline),
        candidate="the candidate" if claim.candidate is None else quote(claim.candidate),
    )
    if len(verdicts) == 1:
        return f"{headline} {worst.summary}"
    if worst.decision == "pass":
        tally = f"All {len(verdicts)} metrics pass; {worst.name} is the closest."
    else:
        tally = "; ".join(
            f"{heading}: {', '.join(names)}"
            for decision, heading in (
                ("fail", "failed"),
                ("inconclusive", "in doubt"),
                ("pass", "passed"),
            )
            if (names := [verdict.name for verdict in verdicts if verdict.decision == decision])
        )
        tally = f"{tally[0].upper()}{tally[1:]}."
    return f"{headline} {tally} {worst.summary}"


def _way_out(claim: Claim, verdict: MetricVerdict) -> str:
    if claim.units is None:
        return "More data would narrow the bounds; more repeats on the same data hardly would."
    distance = verdict.margin - verdict.gap
    reach = verdict.bounds[distance > 0] - verdict.gap
    if abs(reach) > 10 * abs(distance) or not distance:
        return f"A gap this close to the margin would take far more {claim.units} to settle."
    times, outcome = math.ceil((reach / distance) ** 2), "pass" if distance > 0 else "fail"
    return f"If the gap holds, up to {times} times as many {claim.units} would make it {outcome}."


def _phrase(gap: float) -> str:
    return f"{abs(gap):.3g} {'worse' if gap > 0 else 'better'}" if gap else "the same"


def _rounded(bound: float, *, up: bool) -> float:
    """Three digits, rounded outward, so that a margin copied from the summary does pass."""
    context = decimal.Context(3, decimal.ROUND_CEILING if up else decimal.ROUND_FLOOR)
    return float(context.create_decimal(f"{bound:.13g}"))
