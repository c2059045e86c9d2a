"""Breiman's rule: keep the models within one standard error of the best model's mean."""

from stats_engine.selection.evidence import Evidence
from stats_engine.selection.screening import Screening


def screen(evidence: Evidence, margin: float | None) -> Screening:
    tolerance = float(evidence.mean_errors[evidence.best])
    return Screening(
        "within one standard error of the best",
        {"over one standard error behind the best": evidence.gaps > tolerance + evidence.noise},
        evidence.design_test,
        tolerance * evidence.unit,
    )
