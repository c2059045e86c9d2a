"""The default: a model must pass a test that suits the design, and also be close to the best.

A test alone reads "not significant" as "as good", and one wild resample can hide any gap from it.
With a margin the user has said what is good enough, and a model must be shown to be within it.
"""

from stats_engine.selection.evidence import Evidence
from stats_engine.selection.rules import one_se
from stats_engine.selection.screening import Screening


def screen(evidence: Evidence, margin: float | None) -> Screening:
    if margin is not None:
        unproven = evidence.margin_bounds[1] > margin + evidence.noise
        faults = {"not shown to be within the margin": unproven}
        return Screening(
            "shown to be within the margin of the best", faults, evidence.design_test, margin
        )
    closeness = one_se.screen(evidence, None)
    _, _, adjusted = evidence.design_test
    return Screening(
        "within one standard error of the best and not significantly worse",
        {"significantly worse than the best": adjusted < evidence.alpha, **closeness.faults},
        evidence.design_test,
        closeness.tolerance,
    )
