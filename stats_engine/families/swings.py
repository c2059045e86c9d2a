"""Where a fitted curve swings between sparse points, which no held-out row can reveal."""

import numpy as np

from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import quote
from stats_engine.predicting import curve
from stats_engine.results.base import Note
from stats_engine.results.models import FittedModel, PolynomialModel, RbfModel

#: These smooth curves have no room to swing in a smaller share of the range.
_NARROWEST_GAP = 0.01
_PROBES = 9
#: A swing leaves the band between a gap's ends by this many residual standard deviations, or by
#: this much probability.
_DEVIATIONS, _PROBABILITY = 2, 0.3


def mark_swings(model: FittedModel, dataset: Dataset) -> tuple[FittedModel, list[Note]]:
    """The model with its swings recorded, so that predictions within them are flagged."""
    x = dataset.curve_x
    if x is None or not isinstance(model, PolynomialModel | RbfModel):
        return model, []
    points = x[dataset.curve_order]
    gaps = np.flatnonzero(np.diff(points) > _NARROWEST_GAP * (points[-1] - points[0]))
    if not len(gaps):
        return model, []
    probes = np.linspace(points[gaps], points[gaps + 1], _PROBES)
    rows = slice(None, None, len(x) // 2000 + 1)
    fitted = curve(model, np.concatenate([probes.ravel(), x[rows]]))
    values = fitted[: probes.size].reshape(*probes.shape, -1)
    ends = values[[0, -1]]
    excess = np.maximum(
        values.max(axis=0) - ends.max(axis=0), ends.min(axis=0) - values.min(axis=0)
    )
    allowed = _PROBABILITY
    if not dataset.classes:
        # A smooth curve that fits exactly still peaks a little between its points.
        residuals = dataset.y[rows] - fitted[probes.size :]
        allowed = max(_DEVIATIONS * residuals.std(), np.ptp(dataset.y) / 20)
    swinging = gaps[excess.max(axis=1) > allowed]
    if not len(swinging):
        return model, []
    (feature,) = model.inputs
    spans = list(zip(points[swinging].tolist(), points[swinging + 1].tolist(), strict=True))
    message = (
        f"The curve swings in {len(spans)} of the gaps between the values of {quote(feature.name)},"
        " where no row holds it. Predictions there are flagged as outside the range. If the feature"
        " is skewed, fit its logarithm."
    )
    inputs = [feature.model_copy(update={"swings": spans})]
    return model.model_copy(update={"inputs": inputs}), [Note(code="curve_swings", message=message)]
