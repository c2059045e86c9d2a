"""Least squares on the top k features. Each resample ranks them anew."""

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.dataset import Dataset
from stats_engine.families.ladder import Ladder, Rung, complexity_range
from stats_engine.options.fit import FitOptions
from stats_engine.regression.blocks import ONE_THREAD
from stats_engine.regression.features import feature_terms
from stats_engine.regression.refit import refit_features
from stats_engine.regression.terms import predictions
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Note
from stats_engine.results.models import LinearModel
from stats_engine.runtime import Runtime

_USUAL_FEATURES = 500


class FeatureLadder(Ladder):
    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        super().__init__(dataset, options, runtime)
        kept, features = len(dataset.keep), len(dataset.features)
        counts = complexity_range(
            options, least=kept, first=kept, last=_USUAL_FEATURES, most=features
        )
        self.rungs = [Rung(f"top {count}", count) for count in counts]
        self.can_grow = counts[-1] < features

    def predict(self, split: Split) -> Floats:
        terms = feature_terms(self.dataset, self.options, split.train, ONE_THREAD)
        fits = terms.ladder(self.rungs[-1].complexity)
        first = self.rungs[0].complexity - terms.kept
        weights = np.full((len(self.rungs), *fits[0].weights.shape), np.nan)
        for row, fit in zip(weights, fits[first:], strict=False):
            if fit.rank < np.count_nonzero(split.counts):
                row[:] = fit.weights
        design = terms.design_of(split.test)
        return predictions(weights, design, classes=bool(self.dataset.classes))

    def refit(self, rung: Rung) -> tuple[LinearModel, list[Note]]:
        rows = np.arange(self.dataset.row_count)
        terms = feature_terms(self.dataset, self.options, rows, self.runtime)
        names = terms.names[: rung.complexity]
        return refit_features(self.dataset, names, self.options.alpha, self.runtime)


build = FeatureLadder
