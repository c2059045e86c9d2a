"""Ridge regression, and logistic regression with the same penalty."""

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.dataset import Dataset
from stats_engine.families.penalised import PenalisedLadder
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime


class RidgeLadder(PenalisedLadder):
    family = "ridge"

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        # At this penalty a standardised feature keeps about a hundredth of its slope.
        top = dataset.row_count * (25 if dataset.classes else 100)
        super().__init__(dataset, options, runtime, top=top, decades=7, per_decade=3)

    def cost(self, slopes: Floats) -> float:
        return float(np.vdot(slopes, slopes)) / 2

    def minimise(self, factor: Floats, target: Floats, penalties: Floats, start: Floats) -> Floats:
        gram, pull = factor.T @ factor, target @ factor
        if len(penalties) == 1:
            return np.linalg.solve(gram + penalties[0] * np.eye(len(gram)), pull)[None]
        variances, axes = np.linalg.eigh(gram)
        return np.asarray((pull @ axes / (variances + penalties[:, None])) @ axes.T)


build = RidgeLadder
