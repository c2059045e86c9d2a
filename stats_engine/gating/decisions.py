"""Hold each metric's evidence to its margin, and join the decisions."""

from collections.abc import Sequence

import numpy as np

from stats_engine.gating.evidence import Evidence
from stats_engine.gating.wording import Claim, metric_summary, overall_summary
from stats_engine.ranks import ROUND_OFF
from stats_engine.results.gate import (
    GRAVEST_FIRST,
    Decision,
    GapTest,
    GateVerdict,
    MetricVerdict,
    Probabilities,
)
from stats_engine.selection.hypotheses.paired import holm, t_test_p
from stats_engine.selection.margins import margin_in_units


def decide(
    claim: Claim, evidence: Sequence[Evidence], margins: Sequence[float | str]
) -> list[MetricVerdict]:
    """To pass, all must pass, which needs no correction. Any one may fail, so Holm guards that."""
    in_units = [
        margin_in_units(margin, one.baseline, percent=one.percent)
        for one, margin in zip(evidence, margins, strict=True)
    ]
    # A gap that equals the margin but for round-off is within it.
    limits = [
        m + ROUND_OFF * (abs(one.baseline) or 1e-200)
        for one, m in zip(evidence, in_units, strict=True)
    ]
    p = [1 - one.gaps.chance_above(limit)[0] for one, limit in zip(evidence, limits, strict=True)]
    adjusted = holm(np.array([*p, 1]), len(p)).tolist()
    verdicts = []
    for index, one in enumerate(evidence):
        lower, upper = (float(bound[0]) for bound in one.gaps.bounds(claim.alpha))
        decision: Decision = "inconclusive"
        if upper <= limits[index]:
            decision = "pass"
        elif lower > limits[index] and adjusted[index] <= claim.alpha:
            decision = "fail"
        margin = margins[index]
        verdict = MetricVerdict(
            name=claim.metrics[index],
            better=one.better,
            decision=decision,
            baseline=one.baseline,
            candidate=one.candidate,
            gap=one.gaps.gap[0] + 0.0,
            bounds=(lower + 0.0, upper + 0.0),
            margin=in_units[index],
            margin_share=margin if isinstance(margin, str) else None,
            probabilities=_probabilities(one, limits[index]),
            p_fail=adjusted[index],
            test=_test(one),
            rows=one.rows,
            method=one.method,
            summary="",
        )
        verdicts.append(verdict.model_copy(update={"summary": metric_summary(claim, verdict)}))
    return verdicts


def overall(claim: Claim, verdicts: Sequence[MetricVerdict]) -> GateVerdict:
    def distance_from_passing(verdict: MetricVerdict) -> tuple[int, float]:
        reach = verdict.bounds[1] - verdict.gap
        excess = (verdict.gap - verdict.margin) / reach if reach else -np.inf
        return -GRAVEST_FIRST.index(verdict.decision), excess

    worst = max(verdicts, key=distance_from_passing)
    return GateVerdict(
        decision=worst.decision,
        metric=worst.name,
        gap=worst.gap,
        bounds=worst.bounds,
        margin=worst.margin,
        probabilities=worst.probabilities,
        summary=overall_summary(claim, verdicts, worst),
    )


def _probabilities(evidence: Evidence, margin: float) -> Probabilities:
    worse = float(evidence.posterior.chance_above(margin)[0])
    not_better = float(evidence.posterior.chance_above(-abs(margin))[0])
    return Probabilities(better=1 - not_better, within=max(not_better - worse, 0), worse=worse)


def _test(evidence: Evidence) -> GapTest:
    textbook = evidence.textbook
    gap, error, df = textbook.gap[0], textbook.error[0], float(np.ravel(textbook.df)[0])
    p = t_test_p(textbook.gap, textbook.error, df)[0]  # type: ignore[arg-type]
    return GapTest(standard_error=error, df=df, t=gap / error if error else None, p=p)
