"""The lasso, and logistic regression with the same penalty."""

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import InputError
from stats_engine.families.penalised import PenalisedLadder
from stats_engine.options.fit import FitOptions
from stats_engine.runtime import Runtime


class LassoLadder(PenalisedLadder):
    family = "lasso"

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        if dataset.keep:
            raise InputError("The lasso may drop any feature, so it can't honour 'keep'.")
        # No standardised feature pulls harder than this, so the first rung has no slopes.
        top = dataset.row_count / 2 if dataset.classes else float(dataset.y.std())
        super().__init__(dataset, options, runtime, top=top, decades=4, per_decade=5)

    def cost(self, slopes: Floats) -> float:
        return float(np.abs(slopes).sum())

    def penalty_scale(self, rows: int) -> float:
        return 1 if self.dataset.classes else rows

    def minimise(self, factor: Floats, target: Floats, penalties: Floats, start: Floats) -> Floats:
        gram, pull = factor.T @ factor, target @ factor
        path = []
        for penalty in penalties:
            start = _active_set_search(gram, pull, penalty, start.copy())
            path.append(start)
        return np.array(path)


def _active_set_search(gram: Floats, pull: Floats, penalty: float, weights: Floats) -> Floats:
    """Minimise w @ gram @ w / 2 - pull @ w + penalty * |w|_1 exactly, starting from `weights`.

    With the signs fixed the problem is a linear system. Each round solves it, dropping weights
    that would change sign, and then admits the features that pull harder than the penalty. Every
    round lowers the objective. Coordinate descent, as in scikit-learn, takes hundreds of times
    longer on correlated features.
    """
    signs = np.sign(weights)
    for _ in range(10 * len(weights)):  # a bound on round-off's cycles; a few rounds are usual
        while len(active := np.flatnonzero(signs)):
            now, sides = weights[active], signs[active]
            goal = np.linalg.solve(gram[active][:, active], pull[active] - penalty * sides)
            crossing = goal * sides < 0
            if not crossing.any():
                weights[active] = goal
                break
            shares = now[crossing] / (now[crossing] - goal[crossing])
            weights[active] = now + shares.min() * (goal - now)
            stopped = active[crossing][shares == shares.min()]
            weights[stopped] = signs[stopped] = 0
        slope = pull - gram @ weights
        admitted = (signs == 0) & (np.abs(slope) > penalty * (1 + 1e-7))
        if not admitted.any():
            break
        signs[admitted] = np.sign(slope[admitted])
    return weights


build = LassoLadder
