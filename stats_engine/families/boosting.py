"""Gradient-boosted trees with more and more rounds."""

from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from stats_engine.arrays import Floats
from stats_engine.datasets.dataset import Dataset
from stats_engine.families.ladder import Rung, complexity_range, thinned
from stats_engine.families.recipes import RecipeLadder
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime


class BoostingLadder(RecipeLadder):
    family, estimator_stem = "boosting", "sklearn.ensemble.HistGradientBoosting"

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        span = complexity_range(options, least=1, first=1, last=200, most=10_000)
        self.rungs = [Rung(f"{count} round{'s' * (count > 1)}", count) for count in thinned(span)]

    @property
    def task_size(self) -> int:
        # The trees are grown from Python, which holds the interpreter's lock unless rows are many.
        return self.dataset.row_count * len(self.dataset.features) // 2

    def parameters(self, rung: Rung) -> dict[str, Any]:
        return {
            "max_iter": rung.complexity,
            "learning_rate": 0.1,
            "max_leaf_nodes": 8,
            "min_samples_leaf": min(20, max(1, self.dataset.row_count // 10)),
            "early_stopping": False,
            "random_state": self.options.seed,
        }

    def predict_encoded(self, train: Floats, y: Floats, test: Floats) -> Floats:
        """The top rung's stages are the other rungs."""
        top = self.parameters(self.rungs[-1])
        if self.dataset.classes:
            stages = HistGradientBoostingClassifier(**top).fit(train, y).staged_predict_proba(test)
        else:
            stages = HistGradientBoostingRegressor(**top).fit(train, y).staged_predict(test)
        wanted = {rung.complexity for rung in self.rungs}
        return np.array([stage for rounds, stage in enumerate(stages, 1) if rounds in wanted])


build = BoostingLadder
