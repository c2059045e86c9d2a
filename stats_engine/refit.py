"""leanpick's rule as the `refit` of a scikit-learn search."""

from collections.abc import Mapping
from typing import Any

from stats_engine.comparing import compare_matrix
from stats_engine.errors import InputError
from stats_engine.options.compare import CompareOptions
from stats_engine.results.repeated_measures import RepeatedMeasuresResult
from stats_engine.runtime import Limits
from stats_engine.tables.matrix import read_matrix
from stats_engine.tables.read import read_table


class SimplestAdequate:
    """Make a search refit the simplest candidate that is as good as the best.

    Parameters
    ----------
    **options
        As for `compare`. A search doesn't hand its splitter to `refit`, so give ``folds`` for a
        repeated cross-validation, and ``design`` for other splitters.

    Attributes
    ----------
    result : RepeatedMeasuresResult or None
        The comparison behind the last choice.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.model_selection import GridSearchCV
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> grid = {"max_depth": [None, 6, 3, 1]}
    >>> tree = DecisionTreeClassifier(random_state=0)
    >>> search = GridSearchCV(tree, grid, refit=SimplestAdequate())
    >>> search.fit(*load_iris(return_X_y=True)).best_params_
    {'max_depth': 3}
    """

    def __init__(self, **options: Any) -> None:
        self.options = CompareOptions.parse(options)
        self.result: RepeatedMeasuresResult | None = None

    def __call__(self, cv_results: Mapping[str, Any]) -> int:
        table = read_table(cv_results, self.options, Limits())
        matrix = read_matrix(table, self.options, Limits())
        if matrix.reading.export != "scikit-learn":
            raise InputError("SimplestAdequate takes a scikit-learn search's cv_results_.")
        self.result = compare_matrix(matrix, self.options, table.sha256)
        return int(matrix.source_rows[matrix.models.index(self.result.verdict.selected)])
