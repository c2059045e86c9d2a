"""Keep only the best mean."""

from stats_engine.selection.evidence import Evidence
from stats_engine.selection.screening import Screening


def screen(evidence: Evidence, margin: float | None) -> Screening:
    faults = {"behind the best": evidence.gaps > 0}
    return Screening("level with the best", faults, evidence.design_test, tolerance=0)
