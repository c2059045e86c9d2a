"""Features that all but give the target away."""

import numpy as np

from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import quote, quote_all
from stats_engine.options.fit import FitOptions
from stats_engine.regression import mutual_information
from stats_engine.regression.blocks import ONE_THREAD
from stats_engine.regression.features import feature_terms
from stats_engine.regression.terms import Terms
from stats_engine.results.base import Note

#: A feature this informative alone is suspect: a share of the classes' entropy that 98% accuracy
#: would give, or for numbers the nats of an R squared of 0.98.
_LEAKY_SHARE, _LEAKY_NATS = 0.85, 2.0
_ROWS_SEARCHED = 2000


def search_for_leaks(dataset: Dataset, options: FitOptions) -> list[Note]:
    """For a fit that has not ranked its features."""
    rows = np.arange(0, dataset.row_count, dataset.row_count // _ROWS_SEARCHED + 1)
    if dataset.y[rows].min() == dataset.y[rows].max():
        return []
    return leakage_notes(dataset, feature_terms(dataset, options, rows, ONE_THREAD))


def leakage_notes(dataset: Dataset, terms: Terms) -> list[Note]:
    if terms.information is None or (len(terms.names) == 1 and not dataset.classes):
        return []
    limit = _LEAKY_NATS
    if dataset.classes:
        limit = _LEAKY_SHARE * mutual_information.entropy(terms.problem.y.astype(np.intp))
    leaky = [terms.names[at] for at in np.flatnonzero(terms.information > limit)]
    message = (
        f"{quote_all(leaky)} alone predicts {quote(dataset.target)} almost perfectly. Check for"
        " leakage: if it is derived from the target, or not known at the time of prediction, leave"
        " it out of 'features'."
    )
    return [Note(code="possible_leakage", message=message)] if leaky else []
