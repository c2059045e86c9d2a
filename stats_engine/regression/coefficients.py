"""The selected model's table of coefficients."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from stats_engine.arrays import Floats
from stats_engine.results.models import Coefficient

INTERCEPT = "(intercept)"


def coefficient_table(
    terms: Sequence[str],
    estimates: Floats,
    covariance: Floats | None,
    *,
    alpha: float,
    df: int | None,
    outcome: str | None = None,
    odds: bool = False,
) -> list[Coefficient]:
    """Wald intervals and tests: Student's t on `df` degrees of freedom, or normal for None.

    With `odds` the estimates are log-odds. What can't be computed, or overflows, is None.
    """
    with np.errstate(all="ignore"):
        errors = np.sqrt(covariance.diagonal()) if covariance is not None else estimates * np.nan
        degrees = np.inf if df is None else df
        reach = -special.stdtrit(degrees, alpha / 2) * errors
        p = 2 * special.stdtr(degrees, -np.abs(estimates / errors))
        figures = np.array([estimates, estimates - reach, estimates + reach])
        ratios = np.exp(figures) if odds else figures * np.nan
    columns = zip(
        terms, errors.tolist(), p.tolist(), *figures.tolist(), *ratios.tolist(), strict=True
    )
    return [
        Coefficient(
            term=term,
            outcome=outcome,
            estimate=_finite(estimate),
            se=_finite(se),
            interval=_interval(low, high),
            p=_finite(p_value),
            odds_ratio=_finite(ratio),
            odds_ratio_interval=_interval(ratio_low, ratio_high),
        )
        for term, se, p_value, estimate, low, high, ratio, ratio_low, ratio_high in columns
    ]


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


def _interval(low: float, high: float) -> tuple[float, float] | None:
    return (low, high) if math.isfinite(high - low) else None
