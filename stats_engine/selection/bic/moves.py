"""What every move from a model would gain, estimated from the likelihood's shape around it.

These are score statistics for adding a feature and Wald statistics for dropping one.
"""

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.regression.problem import Surroundings
from stats_engine.regression.rank import inverse_factor

#: Information under this share of a feature's own is the round-off of a redundant column.
_REDUNDANT = 1e-10


class Estimates:
    """Changes in twice the log-likelihood.

    `places` has a row for each feature asked about: where its weights stand in the flat arrays.
    """

    def __init__(self, here: Surroundings, weights: Floats, inside: Ints) -> None:
        """`inside` says where the model's own weights stand."""
        self._information, self._weights = here.information, weights
        rows = here.information[inside]
        own = rows[:, inside]
        scales = np.sqrt(np.maximum(own.diagonal(), 1e-20 * own.max() + 1e-300))
        factor = inverse_factor(own / np.outer(scales, scales), 1e-15) / scales
        self._explained = factor @ rows
        self._gradient = here.gradient - factor @ here.gradient[inside] @ self._explained
        self._roots = np.zeros(rows.shape)
        self._roots[:, inside] = factor

    def gains(self, places: Ints) -> tuple[Floats, Ints]:
        """Of adding each feature; and how many parameters that adds."""
        whole, left = self._unexplained(places)
        return _statistics(self._gradient[places], left, whole)

    def losses(self, places: Ints) -> tuple[Floats, Ints]:
        """Of dropping each feature; and how many parameters that saves."""
        covariance = _blocks(self._roots, places)
        return _statistics(self._weights[places], covariance, covariance)

    def swap_gains(self, dropped: Ints, added: Ints) -> Floats:
        """Of replacing each feature of the model by each outside it, shape (dropped, added)."""
        # Once a feature is gone, the gradient and information regain what it explained.
        axes = np.linalg.qr(self._roots.T[dropped].mT)
        effects = np.linalg.solve(axes.R.mT, self._weights[dropped][..., None])[..., 0]
        released = np.moveaxis((axes.Q.mT @ self._explained)[:, :, added], 1, -1)
        whole, left = self._unexplained(added)
        gradients = self._gradient[added] + np.matvec(released, effects[:, None])
        gains, _ = _statistics(gradients, left + released @ released.mT, whole)
        return np.asarray(gains - np.square(effects).sum(axis=1, keepdims=True))

    def _unexplained(self, places: Ints) -> tuple[Floats, Floats]:
        whole = self._information[places[:, :, None], places[:, None, :]]
        return whole, whole - _blocks(self._explained, places)


def _blocks(matrix: Floats, places: Ints) -> Floats:
    """For each row of `places`, that diagonal block of `matrix.T @ matrix`."""
    chosen = matrix.T[places]
    return np.asarray(chosen @ chosen.mT)


def _statistics(vectors: Floats, matrices: Floats, wholes: Floats) -> tuple[Floats, Ints]:
    """Each v' M^+ v and the rank of M, which is what is left of a matrix in `wholes`."""
    sizes = np.maximum(wholes.trace(axis1=1, axis2=2), 1e-300)[:, None]
    if vectors.shape[-1] == 1:
        values, along = matrices[..., 0], vectors
    else:
        values, axes = np.linalg.eigh(matrices)
        along = np.vecmat(vectors, axes)
    real = values > _REDUNDANT * sizes
    return (np.square(along) / np.where(real, values, np.inf)).sum(axis=-1), real.sum(axis=-1)
