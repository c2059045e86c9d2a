"""The default: a model must pass a test that suits the design, and also be close to the best.

A test alone reads "not significant" as "as good", and one wild resample can hide any gap from it.
With a margin the user has said what is good enough, and a model must be shown to be within it.
"""

from stats_engine.results.repeated_measures import LARGEST_SHARE
from stats_engine.selection.evidence import Evidence
from stats_engine.selection.rules import one_se
from stats_engine.selection.screening import Screening


def screen(evidence: Evidence, margin: float | None) -> Screening:
    if margin is not None:
        unproven = evidence.margin_bounds[1] > margin + evidence.noise * evidence.unit
        faults = {"not shown to be within the margin": unproven}
        return Screening(
            "shown to be within the margin of the best", faults, evidence.design_test, margin
        )
    closeness = _closeness(evidence)
    _, _, adjusted = evidence.design_test
    return Screening(
        f"{closeness.standard} and not significantly worse",
        {"significantly worse than the best": adjusted < evidence.alpha, **closeness.faults},
        evidence.design_test,
        closeness.tolerance,
    )


def _closeness(evidence: Evidence) -> Screening:
    """One standard error; and where a perfect score is known, at most 2% of the best's error."""
    if evidence.perfect_loss is not None:
        cap = LARGEST_SHARE * max(evidence.means[evidence.best] - evidence.perfect_loss, 0)
        if cap < evidence.mean_errors[evidence.best]:
            share = f"{LARGEST_SHARE:.0%}"
            faults = {f"over {share} behind the best": evidence.gaps > cap + evidence.noise}
            return Screening(
                f"within {share} of the best", faults, evidence.design_test, cap * evidence.unit
            )
    return one_se.screen(evidence, None)
