"""One-way repeated-measures ANOVA, with Mauchly's test and Greenhouse and Geisser's correction."""

import math

import numpy as np
from scipy import special

from stats_engine.arrays import Floats
from stats_engine.results.repeated_measures import Anova, Mauchly

#: A variance this far below the mean one is what round-off leaves of an exact dependence.
_SINGULAR = 1e-12


def anova_and_sphericity(differences: Floats, noise: float) -> tuple[Anova, Mauchly | None]:
    """Test whether the models' means differ.

    `differences` has shape (models, rows) and holds each model's scores minus one model's, which
    changes no statistic and removes a large offset. Residuals up to `noise` are round-off.
    """
    models, rows = differences.shape
    residuals = differences - differences.sum(axis=0) / models
    effects = residuals.sum(axis=1) / rows
    residuals -= effects[:, None]
    # Both Gram matrices have the same non-zero eigenvalues, so the smaller one serves.
    gram = residuals @ residuals.T if models <= rows else residuals.T @ residuals
    between, within = rows * float(effects @ effects), float(gram.trace())
    df1, df2 = models - 1, (models - 1) * (rows - 1)
    if within <= noise**2 * differences.size:
        p = float(between == 0)
        return Anova(f=None, df1=df1, df2=df2, p=p, epsilon_gg=None, p_gg=p), None
    gram *= df1 / within
    f = between / within * (rows - 1)
    epsilon = min(df1 / float(np.vdot(gram, gram)), 1.0)
    anova = Anova(
        f=f,
        df1=df1,
        df2=df2,
        p=special.fdtrc(df1, df2, f),
        epsilon_gg=epsilon,
        p_gg=special.fdtrc(df1 * epsilon, df2 * epsilon, f),
    )
    return anova, _mauchly(gram, rows) if 2 < models <= rows else None


def _mauchly(covariance: Floats, rows: int) -> Mauchly | None:
    """`covariance` is doubly centred, and its contrasts have a mean variance of 1."""
    k = len(covariance) - 1
    # Giving the direction of the models' mean a variance of 1 leaves the contrasts' determinant.
    try:
        variances = np.linalg.cholesky(covariance + 1 / (k + 1)).diagonal() ** 2
    except np.linalg.LinAlgError:
        return None
    if variances.min() < _SINGULAR:
        return None
    log_w = min(float(np.log(variances).sum()), 0.0)
    # Box's expansion of the null distribution, to its second-order term.
    scaled_df = rows - 1 - (2 * k**2 + k + 2) / (6 * k)
    second_order = (k + 2) * (k - 1) * (k - 2) * (2 * k**3 + 6 * k**2 + 3 * k + 2)
    second_order_weight = second_order / (288 * (k * scaled_df) ** 2)
    df = k * (k + 1) / 2 - 1
    first, second = special.chdtrc((df, df + 4), -scaled_df * log_w)
    return Mauchly(w=math.exp(log_w), p=min(first + second_order_weight * (second - first), 1))
