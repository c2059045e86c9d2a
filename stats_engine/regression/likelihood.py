"""The log-likelihood of logistic regression, for two classes or more, and its derivatives.

Here a model's weights are one flat vector, column by column and within that class by class,
so that a model on the first k columns is a prefix of it.
"""

import math
from functools import cached_property

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.blocks import ONE_THREAD, sum_over_blocks
from stats_engine.runtime import Runtime

#: Above this log-likelihood every row's own class has over half the probability, which proves
#: that the classes are completely separated.
SEPARATED_LOGLIK = -math.log(2)
_LARGEST_EXPONENT = 600


def flatten(weights: Floats) -> Floats:
    """From (..., outcomes, columns) to flat vectors."""
    return weights.mT.reshape(*weights.shape[:-2], -1)


def unflatten(flat: Floats, outcomes: int) -> Floats:
    return flat.reshape(*flat.shape[:-1], -1, outcomes).mT


def flat_places(columns: Ints, outcomes: int) -> Ints:
    """Where the weights of the columns (along the last axis) stand in a flat vector."""
    places = columns[..., None] * outcomes + np.arange(outcomes)
    return places.reshape(*columns.shape[:-1], -1)


def to_probabilities(scores: Floats) -> Floats:
    """Turn log-odds of shape (..., outcomes, rows) into probabilities, in place.

    Returns each row's log of the normalising sum.
    """
    shift: Floats | None = None
    if scores.max() > _LARGEST_EXPONENT:
        shift = np.maximum(scores.max(axis=-2, keepdims=True), 0)
        scores -= shift
    np.exp(scores, out=scores)
    total = scores if scores.shape[-2] == 1 else scores.sum(axis=-2, keepdims=True)
    total = total + (1 if shift is None else np.exp(-shift))
    scores /= total
    np.log(total, out=total)
    return (total if shift is None else total + shift)[..., 0, :]


class Likelihood:
    def __init__(
        self,
        design: Floats,
        y: Ints,
        classes: int,
        counts: Floats | None = None,
        runtime: Runtime = ONE_THREAD,
    ) -> None:
        self.design, self.y, self.outcomes = design, y, classes - 1
        self.counts, self.runtime = counts, runtime
        self.rows = len(y)
        self.total = float(self.rows if counts is None else counts.sum())
        #: A Newton step that promises less than this is lost in the round-off of the sums.
        self.tolerance = 1e-8 + 1e-12 * self.total
        #: The same for curvature, on columns of unit variance.
        self.jitter = 1e-14 * self.total

    @cached_property
    def _observed(self) -> Floats:
        def block_sums(block: slice) -> Floats:
            members = (self.y[block] == np.arange(1, self.outcomes + 1)[:, None]).astype(float)
            if self.counts is not None:
                members *= self.counts[block]
            return np.asarray(members @ self.design[:, block].T)

        return flatten(sum_over_blocks(block_sums, self.rows, self.outcomes, self.runtime))

    def null_log_odds(self) -> Floats:
        """The intercepts of the model without features. An absent class gets a tiny share."""
        sizes = np.maximum(np.bincount(self.y, self.counts, self.outcomes + 1), self.jitter)
        return np.asarray(np.log(sizes[1:] / sizes[0]))

    def evaluate(self, weights: Floats) -> tuple[Floats, Floats]:
        """The log-likelihoods and gradients of several models, whose weights are the rows."""
        models, size = weights.shape
        columns = size // self.outcomes
        stacked = np.ascontiguousarray(unflatten(weights, self.outcomes)).reshape(-1, columns)

        def block_sums(block: slice) -> Floats:
            design = self.design[:columns, block]
            scores = stacked @ design
            logs = to_probabilities(scores.reshape(models, self.outcomes, -1))
            if self.counts is not None:
                logs *= self.counts[block]
                scores *= self.counts[block]
            sums = np.empty((models, size + 1))
            sums[:, 0] = logs.sum(axis=1)
            sums[:, 1:] = flatten((scores @ design.T).reshape(models, self.outcomes, columns))
            return sums

        width = max(2 * len(stacked), columns)
        sums = sum_over_blocks(block_sums, self.rows, width, self.runtime)
        observed = self._observed[:size]
        return weights @ observed - sums[:, 0], observed - sums[:, 1:]

    def information(self, weights: Floats) -> Floats:
        """Minus the Hessian, at one model's weights."""
        outcomes, size = self.outcomes, len(weights)
        matrix = unflatten(weights, outcomes)

        def block_sums(block: slice) -> Floats:
            design = self.design[: size // outcomes, block]
            shares = matrix @ design
            to_probabilities(shares)
            if self.counts is not None:
                design = design * np.sqrt(self.counts[block])
            if outcomes == 1:
                scaled = design * np.sqrt(shares * (1 - shares))
                return np.asarray(scaled @ scaled.T)
            scaled = (design[:, None] * shares).reshape(size, -1)
            information = -(scaled @ scaled.T)
            own = scaled @ design.T
            for outcome in range(outcomes):
                information[outcome::outcomes, outcome::outcomes] += own[outcome::outcomes]
            return np.asarray(information)

        return sum_over_blocks(block_sums, self.rows, size, self.runtime)
