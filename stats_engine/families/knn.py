"""Nearest neighbours. Fewer neighbours make a more complex model."""

from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

from stats_engine.arrays import Floats
from stats_engine.datasets.dataset import Dataset
from stats_engine.families.ladder import Rung, complexity_range, thinned
from stats_engine.families.recipes import RecipeLadder
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime

_MOST_NEIGHBOURS = 200


class NeighbourLadder(RecipeLadder):
    """A rung's complexity is its place on the ladder, counted from 1."""

    family, estimator_stem = "knn", "sklearn.neighbors.KNeighbors"

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        most = min(_MOST_NEIGHBOURS, dataset.row_count // 3)
        counts = thinned(range(1, most + 1))[::-1]
        places = complexity_range(options, least=1, first=1, last=len(counts), most=len(counts))
        self._counts = {place: counts[place - 1] for place in places}
        self.rungs = [
            Rung(f"{count} neighbour{'s' * (count > 1)}", place)
            for place, count in self._counts.items()
        ]
        self.can_grow = places[-1] < len(counts)

    def parameters(self, rung: Rung) -> dict[str, Any]:
        return {"n_neighbors": self._counts[rung.complexity]}

    def predict_encoded(self, train: Floats, y: Floats, test: Floats) -> Floats:
        """One search for the most neighbours serves every rung."""
        classes = self.dataset.classes
        votes = (y[:, None] == np.arange(len(classes))).astype(float) if classes else y[:, None]
        counts = np.array([count for count in self._counts.values() if count <= len(y)][::-1])
        predictions = np.full((len(self.rungs), len(test), votes.shape[1]), np.nan)
        if len(counts):
            search = NearestNeighbors(n_neighbors=counts[-1]).fit(train)
            block = 4096  # bounds the neighbours' memory
            for start in range(0, len(test), block):
                rows = slice(start, start + block)
                nearest = search.kneighbors(test[rows], return_distance=False)
                totals = np.add.reduceat(votes[nearest.T], [0, *counts[:-1]]).cumsum(axis=0)
                predictions[-len(counts) :, rows] = (totals / counts[:, None, None])[::-1]
        return predictions if classes else predictions[..., 0]


build = NeighbourLadder
