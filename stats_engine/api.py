"""The library's calls."""

from typing import Any

from stats_engine.options.compare import CompareOptions
from stats_engine.options.fit import FitOptions
from stats_engine.options.gate import GateOptions
from stats_engine.runtime import Runtime
lazy from stats_engine.comparing import run_compare
lazy from stats_engine.fitting import run_fit
lazy from stats_engine.gating.job import run_gate
lazy from stats_engine.results.bic import BicResult
lazy from stats_engine.results.gate import GateResult
lazy from stats_engine.results.repeated_measures import RepeatedMeasuresResult


def compare(data: Any, /, **options: Any) -> RepeatedMeasuresResult:
    """Select the simplest model whose scores are as good as the best model's.

    By default a model is kept if it is not significantly worse than the best, after Holm's
    adjustment, and its mean is within one standard error of the best mean. For J overlapping
    resamples the test's standard error is ``s * sqrt(1/J + test rows / training rows)`` [1]_.

    Parameters
    ----------
    data : path, bytes, data frame, array, map of columns, ``cv_results_`` or fitted search
        Scores of shape (resamples, models), simplest model first.
    **options
        The fields of `stats_engine.options.compare.CompareOptions`. ``better`` is required
        unless the metric is a known one.

    Raises
    ------
    InputError
        If the options or the table can't be used.

    References
    ----------
    .. [1] C. Nadeau and Y. Bengio, "Inference for the generalization error", 2003.

    Examples
    --------
    >>> errors = {
    ...     "linear": [0.31, 0.29, 0.33, 0.30],
    ...     "tree": [0.21, 0.18, 0.23, 0.20],
    ...     "forest": [0.20, 0.19, 0.22, 0.20],
    ... }
    >>> compare(errors, better="lower", design="kfold").verdict.selected
    'tree'
    """
    return run_compare(data, CompareOptions.parse(options), Runtime())


def fit(data: Any, /, **options: Any) -> RepeatedMeasuresResult | BicResult:
    """Fit a ladder of models to a data set, and select the simplest adequate one.

    Parameters
    ----------
    data : path, bytes, data frame, array or map of columns
        Shape (rows, columns): the target and the candidate features.
    **options
        The fields of `stats_engine.options.fit.FitOptions`. ``target`` is required.

    Raises
    ------
    InputError
        If the options or the table can't be used.

    Examples
    --------
    >>> x = [step / 10 for step in range(60)]
    >>> fit({"x": x, "y": [value**2 - value for value in x]}, target="y").verdict.selected
    'degree 2'
    """
    return run_fit(data, FitOptions.parse(options), Runtime())


def gate(data: Any, candidate_data: Any = None, /, **options: Any) -> GateResult:
    """Decide whether a candidate may replace a baseline.

    The gap is the candidate's mean loss minus the baseline's. The gate passes if the gap's upper
    bound is at most the margin, fails if its lower bound is above it, and is else inconclusive.

    Parameters
    ----------
    data : path, bytes, data frame or map of columns
        Paired scores of shape (resamples, models), or predictions beside the truth.
    candidate_data : optional
        The candidate's table, when `data` holds only the baseline's.
    **options
        The fields of `stats_engine.options.gate.GateOptions`. ``margin`` is required.

    Raises
    ------
    InputError
        If the options or the tables can't be used.

    Examples
    --------
    >>> scores = {"v1": [0.91, 0.93, 0.90, 0.92, 0.94], "v2": [0.92, 0.93, 0.91, 0.91, 0.95]}
    >>> options = {"better": "higher", "design": "kfold", "folds": 5, "margin": 0.02}
    >>> gate(scores, baseline="v1", candidate="v2", **options).verdict.decision
    'pass'
    """
    sources = [data] if candidate_data is None else [data, candidate_data]
    return run_gate(sources, GateOptions.parse(options), Runtime())
