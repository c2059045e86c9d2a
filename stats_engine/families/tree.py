"""Decision trees with more and more leaves."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from stats_engine.arrays import Floats
from stats_engine.datasets.dataset import Dataset
from stats_engine.families.ladder import Rung, complexity_range, thinned
from stats_engine.families.recipes import RecipeLadder
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime

_LEAF_ROWS = 5


class TreeLadder(RecipeLadder):
    family, estimator_stem = "tree", "sklearn.tree.DecisionTree"

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        self._leaf_rows = min(_LEAF_ROWS, max(1, dataset.row_count // 10))
        most = max(2, dataset.row_count // self._leaf_rows)
        span = complexity_range(options, least=2, first=2, last=200, most=most)
        self.rungs = [Rung(f"{leaves} leaves", leaves) for leaves in thinned(span)]
        self.can_grow = span[-1] < most

    def parameters(self, rung: Rung) -> dict[str, Any]:
        return {
            "max_leaf_nodes": rung.complexity,
            "min_samples_leaf": self._leaf_rows,
            "random_state": self.options.seed,
        }

    def predict_encoded(self, train: Floats, y: Floats, test: Floats) -> Floats:
        """One tree serves every rung.

        With `max_leaf_nodes` scikit-learn splits the best leaf first and numbers nodes as it makes
        them, so the tree with k leaves is the first 2k - 1 nodes of any larger one.
        """
        kind = DecisionTreeClassifier if self.dataset.classes else DecisionTreeRegressor
        fitted = kind(**self.parameters(self.rungs[-1])).fit(train, y)
        tree = fitted.tree_
        values = tree.value[:, 0] if self.dataset.classes else tree.value[:, 0, 0]
        parents, inner = np.zeros(tree.node_count, np.intp), np.flatnonzero(tree.children_left > 0)
        parents[tree.children_left[inner]] = parents[tree.children_right[inner]] = inner
        leaves, stand_ins = fitted.apply(test), np.arange(tree.node_count)
        predictions = []
        for rung in reversed(self.rungs):
            while (pruned := stand_ins >= 2 * rung.complexity - 1).any():
                stand_ins[pruned] = parents[stand_ins[pruned]]
            predictions.append(values[stand_ins][leaves])
        return np.array(predictions[::-1])


build = TreeLadder
