"""The published procedure: ANOVA with Holm's t tests, or else Friedman's test with Nemenyi's."""

from stats_engine.results.repeated_measures import TestName
from stats_engine.selection.evidence import Evidence
from stats_engine.selection.screening import Screening


def screen(evidence: Evidence, margin: float | None) -> Screening:
    name: TestName
    if evidence.assumptions_hold:
        name, omnibus_p = "paired_t", evidence.anova.p
        p, adjusted = evidence.paired_p, evidence.paired_p_holm
    else:
        name, omnibus_p = "nemenyi", evidence.friedman.p
        p = adjusted = evidence.nemenyi_p
    differs = (adjusted < evidence.alpha) & (omnibus_p < evidence.alpha)
    return Screening(
        "not significantly different from the best",
        {"significantly different from the best": differs},
        (name, p, adjusted),
    )
