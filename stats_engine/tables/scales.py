"""Scores whose signs or scales differ between models, so that the writing would decide."""

from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.errors import InputError, quote
from stats_engine.options.base import Better
from stats_engine.results.base import Note
from stats_engine.tables.metric_names import has_one_sign, is_share


@np.errstate(over="ignore", invalid="ignore")
def check_scales(
    values: Floats, models: Sequence[str], metric: str | None, better: Better, *, percent: bool
) -> list[Note]:
    """Refuse a plain mismatch in a matrix of shape (rows, models), and note a likely one."""
    lows, highs = values.min(axis=0), values.max(axis=0)

    def contrast(first: np.ndarray, second: np.ndarray) -> str:
        one, other = (
            f"{quote(models[at])} scores {lows[at]:.4g} to {highs[at]:.4g}"
            for at in (int(first.argmax()), int(second.argmax()))
        )
        return f"Model {one}, but {other}"

    negative, positive = (highs <= 0) & (lows < 0), (lows >= 0) & (highs > 0)
    if negative.any() and positive.any():
        found = contrast(negative, positive)
        if metric and has_one_sign(metric):
            raise InputError(
                f"{found}, and {quote(metric)} can't have both signs. One seems negated, as"
                " scikit-learn's errors are. Write all the scores with the same sign."
            )
        if better == "lower":
            return [Note(code="scales_differ", message=f"{found}. Check that neither is negated.")]

    is_known = metric is not None and is_share(metric)
    if percent or highs.max() <= 2 or lows.min() > 1:
        return []
    fractions = positive & (highs <= 1)
    if is_known and better == "higher" and not fractions.any() and 0 < np.median(values) <= 1:
        raise InputError(
            f"Most scores are fractions, but model {quote(models[int(highs.argmax())])} has"
            f" {highs.max():.4g}, which {quote(metric)} can't be. Remove what is not a score, such"
            " as a size; if all are percentages, add % signs."
        )
    percentages = positive & (highs > 2) & (highs <= 100)
    percentages &= highs > (10 if is_known else 50) * highs[fractions].min(initial=np.inf)
    if not percentages.any():
        return []
    found = f"{contrast(fractions, percentages)}: fractions seem to be mixed with percentages."
    if is_known and better == "higher":
        raise InputError(f"{found} Write all the same way; if all are percentages, add % signs.")
    if metric is None and better == "higher" and lows[fractions].min() >= 0.25:
        raise InputError(f"{found} Write all the same way; if they are, name the 'metric'.")
    # Error rates of 0.8% and 12% may well stand side by side, and so may any errors in a ladder.
    # A lone pair that differs about a hundredfold is suspect even without a name.
    is_hundredfold = metric is None and len(models) == 2 and highs.max() <= 200 * highs.min()
    return [Note(code="scales_differ", message=found)] if is_known or is_hundredfold else []
