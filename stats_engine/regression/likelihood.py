"""The log-likelihood of logistic regression, for two classes or more, and its derivatives.

Here a model's weights are one flat vector, column by column and within that class by class,
so that a model on the first k columns is a prefix of it.
"""

import math

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.blocks import sum_over_blocks
from stats_engine.runtime import Runtime

#: Above this log-likelihood every row's own class has over half the probability, which proves
#: that the classes are completely separated.
SEPARATED_LOGLIK = -math.log(2)
#: Sums of exponentials up to this stay finite in single precision too.
_LARGEST_EXPONENT = 80
#: Products of smaller probabilities could be subnormal, which processors handle slowly.
_NEGLIGIBLE = 1e-17
_FEW_MODELS = 5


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


def indicators(y: Ints, classes: int) -> Floats:
    """Shape (outcomes, rows): 1 where a row has that class. The first class has no outcome."""
    return np.asarray(y == np.arange(1, classes)[:, None], float)


class Likelihood:
    """It computes in the precision of `design`. `members` are the classes' `indicators`."""

    def __init__(
        self, design: Floats, members: Floats, runtime: Runtime, counts: Floats | None = None
    ) -> None:
        self.design, self.members = design, members.astype(design.dtype, copy=False)
        self.counts, self.runtime = counts, runtime
        self.outcomes, self.rows = members.shape
        self.total = float(self.rows if counts is None else counts.sum())
        epsilon = float(np.finfo(design.dtype).eps)
        #: A smaller change of the log-likelihood may be the round-off of its sum.
        self.tolerance = 1e-8 + max(1e-12, 10 * epsilon) * self.total
        #: The same for curvature, on columns of unit variance.
        self.jitter = max(1e-14, epsilon / 10) * self.total

    def null_log_odds(self) -> Floats:
        """The intercepts of the model without features. An absent class gets a tiny share."""
        sizes = self.members.sum(axis=1) if self.counts is None else self.members @ self.counts
        logs = np.log(np.maximum([self.total - sizes.sum(), *sizes], self.jitter))
        return np.asarray(logs[1:] - logs[0])

    def evaluate(self, weights: Floats, *, gradients: bool = True) -> tuple[Floats, Floats]:
        """The log-likelihoods and gradients of several models, whose weights are the rows."""
        models, size = weights.shape
        columns = size // self.outcomes
        stacked = np.ascontiguousarray(unflatten(weights, self.outcomes), self.design.dtype)
        stacked = stacked.reshape(-1, columns)
        # A matrix product first copies the design, which a few models can't repay.
        product = np.vecmat if len(stacked) <= _FEW_MODELS else np.matmul

        def block_sums(block: slice) -> Floats:
            design, members = self.design[:columns, block], self.members[:, block]
            counts = None if self.counts is None else self.counts[block]
            scores = product(stacked, design)
            by_model = scores.reshape(models, self.outcomes, -1)
            sums = np.zeros((models, size + 1))
            logs = by_model * members
            logs = logs[:, 0] if self.outcomes == 1 else logs.sum(axis=1)
            logs -= to_probabilities(by_model)
            sums[:, 0] = logs.sum(axis=1) if counts is None else logs @ counts
            if gradients:
                np.subtract(members, by_model, out=by_model)
                if counts is not None:
                    scores *= counts
                sums[:, 1:] = flatten(product(scores, design.T).reshape(models, -1, columns))
            return sums

        width = max(2 * len(stacked), columns) * self.design.itemsize // 8
        sums = sum_over_blocks(block_sums, self.rows, max(width, 1), self.runtime)
        return sums[:, 0], sums[:, 1:]

    def information(self, weights: Floats) -> Floats:
        """Minus the Hessian, at one model's weights."""
        outcomes, size = self.outcomes, len(weights)
        matrix = unflatten(weights, outcomes).astype(self.design.dtype)

        def block_sums(block: slice) -> Floats:
            design = self.design[: size // outcomes, block]
            shares = matrix @ design
            to_probabilities(shares)
            shares[shares < _NEGLIGIBLE] = 0
            if self.counts is not None:
                design = design * np.sqrt(self.counts[block])
            if outcomes == 1:
                roots = np.sqrt(shares * (1 - shares))[0]
                if 3 * np.count_nonzero(roots) < 2 * len(roots):  # as near a separation
                    design, roots = design.compress(roots > 0, axis=1), roots[roots > 0]
                scaled = design * roots
                return np.asarray(scaled @ scaled.T)
            scaled = (design[:, None] * shares).reshape(size, -1)
            information = -np.asarray(scaled @ scaled.T)
            own = scaled @ design.T
            for outcome in range(outcomes):
                information[outcome::outcomes, outcome::outcomes] += own[outcome::outcomes]
            return information

        return sum_over_blocks(block_sums, self.rows, size, self.runtime)
