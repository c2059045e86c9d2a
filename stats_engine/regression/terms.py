"""A ladder's terms on some training rows: ranked features, or a polynomial's degrees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import InputError, LimitError
from stats_engine.regression.fit import Fit
from stats_engine.regression.likelihood import to_probabilities
from stats_engine.regression.linear_problem import LinearProblem
from stats_engine.regression.logistic_problem import LogisticProblem
from stats_engine.regression.problem import Problem
from stats_engine.runtime import Runtime

#: Each step of a logistic fit factorises a square matrix of this size.
MOST_PARAMETERS = 2500


@dataclass(frozen=True)
class Terms:
    """Rung k of the ladder has the intercept and the first k terms."""

    problem: Problem
    names: list[str]
    #: Each term's columns in the design.
    blocks: list[Ints]
    #: How many of the first terms every model has.
    kept: int
    #: The design on other rows of the data set.
    design_of: Callable[[Ints], Floats]
    #: For features: each one's mutual information with the target, and its columns' names.
    information: Floats | None = None
    column_names: Sequence[str] = ()
    #: Whether a term may enter only after those before it, as degrees do.
    ordered: bool = False

    def columns(self, terms: range | list[int]) -> Ints:
        return np.concatenate([[0], *(self.blocks[term] for term in terms)]).astype(np.intp)

    def ladder(self, top: int, worth: float = MOST_PARAMETERS) -> list[Fit]:
        """The fits of rungs `kept` to `top`. They end early where the data can't carry them.

        They also end before a rung that adds more than `worth` parameters to the first.
        """
        problem = self.problem
        sizes = np.cumsum([1, *map(len, self.blocks[:top])])[self.kept :]
        if (least := sizes[0] * problem.outcomes) > MOST_PARAMETERS:
            raise LimitError(
                f"The features in 'keep' need {least:,} parameters; the limit is"
                f" {MOST_PARAMETERS:,}. Keep fewer."
            )
        sizes = sizes[sizes * problem.outcomes <= min(least + worth, MOST_PARAMETERS)]
        columns = self.columns(range(self.kept + len(sizes) - 1))
        if len(columns) >= problem.rows:
            ranks = np.isin(columns, problem.independent(columns)).cumsum()[sizes - 1]
            sizes = sizes[ranks < problem.rows]
        if not len(sizes):
            raise InputError(
                f"The features in 'keep' leave no freedom on {problem.rows:,} training rows."
                " Keep fewer, or add rows."
            )
        return problem.ladder(columns[: sizes[-1]], sizes)


def make_problem(
    dataset: Dataset, design: Floats, rows: Ints, runtime: Runtime, *, exact: bool = False
) -> Problem:
    if dataset.classes:
        return LogisticProblem(design, dataset.y[rows], len(dataset.classes), runtime)
    return LinearProblem(design, dataset.y[rows], runtime, exact=exact)


def predictions(weights: Floats, design: Floats, *, classes: bool) -> Floats:
    """Several models' predictions, shaped for `stats_engine.metrics`.

    `weights` has shape (models, outcomes, columns).
    """
    models, outcomes, columns = weights.shape
    scores = (weights.reshape(-1, columns) @ design).reshape(models, outcomes, -1)
    if not classes:
        return np.asarray(scores[:, 0])
    shares = np.empty((models, outcomes + 1, design.shape[1]))
    shares[:, 1:] = scores
    np.exp(-to_probabilities(shares[:, 1:]), out=shares[:, 0])
    return shares.mT
