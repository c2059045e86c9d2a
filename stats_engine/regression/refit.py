"""The selected features, fitted on all rows: the stored model and its coefficients."""

from collections.abc import Sequence

import numpy as np

from stats_engine.arrays import Floats, Mask
from stats_engine.datasets.dataset import Dataset
from stats_engine.datasets.encoding import ALL_ROWS, column_names
from stats_engine.errors import quote_all
from stats_engine.regression.coefficients import coefficient_table
from stats_engine.regression.features import encode_features, learn_features
from stats_engine.regression.fit import Fit
from stats_engine.regression.linear_problem import LinearProblem
from stats_engine.regression.logistic import fit_logistic
from stats_engine.regression.original_units import change_of_basis
from stats_engine.results.base import Note
from stats_engine.results.models import Coefficient, Input, LinearModel
from stats_engine.runtime import Runtime

#: For separated classes: a normal prior with a standard deviation of 10 on each scaled slope.
_SEPARATED_RIDGE = 0.01
#: In log-odds for a typical change of the input. Only a weight that runs off has such an error.
_RUNAWAY_ERROR = 300


def refit_features(
    dataset: Dataset,
    names: Sequence[str],
    alpha: float,
    runtime: Runtime,
    start: dict[str, Floats] | None = None,
) -> tuple[LinearModel, list[Note]]:
    """`start` maps the names of columns, "" for the intercept, to the weights of a fit nearby."""
    by_name = {column.name: column for column in dataset.features}
    features = [by_name[name] for name in names]
    inputs = learn_features(features, ALL_ROWS, runtime)
    design = encode_features(inputs, features, np.arange(dataset.row_count), runtime)
    terms = [name for item in inputs for name in column_names(item)]
    rss, notes = None, []
    if dataset.classes:
        labels, classes = dataset.y.astype(np.intp), len(dataset.classes)
        near = [(start or {}).get(term, np.zeros(classes - 1)) for term in ("", *terms)]
        fit = stored = fit_logistic(
            design, labels, classes, start=np.transpose(near), runtime=runtime
        )
        if fit.separated:
            stored = fit_logistic(design, labels, classes, ridge=_SEPARATED_RIDGE, runtime=runtime)
    else:
        fit, rss = LinearProblem(design, dataset.y, runtime).estimate()
        stored = fit
    table = _coefficients(dataset, fit, inputs, alpha)
    blank = dict.fromkeys(row.term for row in table if row.estimate is None)
    if fit.separated:
        message = (
            f"The selected model separates {'all' if fit.complete else 'some'} rows by class with"
            f" certainty, so no finite estimate exists for {quote_all(blank or terms)}. Predictions"
            " use weights held back by a slight ridge penalty."
        )
        notes.append(Note(code="separation", message=message))
    elif blank:
        message = f"{quote_all(blank)} follows from the other terms, so it has no estimate."
        notes.append(Note(code="aliased_terms", message=message))
    if not stored.converged:
        message = "The fit on all rows didn't converge, so its coefficients are approximate."
        notes.append(Note(code="not_converged", message=message))
    model = LinearModel(
        **dataset.model_fields,
        family="logistic" if dataset.classes else "linear",
        inputs=inputs,
        weights=stored.weights.tolist(),
        coefficients=table,
        rss=rss,
        penalty=_SEPARATED_RIDGE if fit.separated else None,
        estimable=not fit.separated,
    )
    return model, notes


def _coefficients(
    dataset: Dataset, fit: Fit, inputs: list[Input], alpha: float
) -> list[Coefficient]:
    classes, size = dataset.classes, fit.weights.shape[1]
    terms, to_original = change_of_basis(inputs, [(column, 1) for column in range(size - 1)])
    table = []
    for index, weights in enumerate(fit.weights):
        estimates, covariance = to_original @ weights, None
        blank: Mask = np.full(size, fit.complete)
        if fit.covariance is not None:
            span = slice(index * size, (index + 1) * size)
            covariance = to_original @ fit.covariance[span, span] @ to_original.T
            variances = fit.covariance[span, span].diagonal()
            blank = (variances == 0) & (weights == 0) & (fit.rank < size)
            if fit.separated:
                blank |= variances > _RUNAWAY_ERROR**2
                blank[0] |= blank @ np.abs(to_original[0]) > 0
            covariance[blank] = np.nan
        table += coefficient_table(
            terms,
            np.where(blank, np.nan, estimates),
            covariance,
            alpha=alpha,
            df=None if classes else dataset.row_count - fit.rank,
            outcome=classes[index + 1] if classes and len(classes) > 2 else None,
            odds=bool(classes),
        )
    return table
