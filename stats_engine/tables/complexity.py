"""Which models are simpler."""

import numpy as np

from stats_engine.tables.scores import Complexity, ScoreMatrix


def complexity_of(matrix: ScoreMatrix, complexity: str | dict[str, float] | None) -> Complexity:
    if isinstance(complexity, dict):
        return Complexity(np.array([complexity[name] for name in matrix.models]), "the given map")
    return Complexity(np.arange(1.0, len(matrix.models) + 1), "the order of the columns")
