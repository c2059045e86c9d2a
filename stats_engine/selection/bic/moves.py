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

    def __init__(self, here: Surroundings, inside: Ints) -> None:
        """`inside` says where the model's own weights stand."""
        self._information, self._inside = here.information, inside
        rows = here.information[inside]
        self._factor = inverse_factor(rows[:, inside], 1e-16 * rows.max() + 1e-300)
        self._explained = self._factor @ rows
        self._gradient = here.gradient - self._factor @ here.gradient[inside] @ self._explained

    def gains(self, places: Ints) -> tuple[Floats, Ints]:
        """Of adding each feature; and how many parameters that adds."""
        whole = self._information[places[:, :, None], places[:, None, :]]
        return _statistics(self._gradient[places], whole - _blocks(self._explained, places), whole)

    def losses(self, weights: Floats, places: Ints) -> tuple[Floats, Ints]:
        """Of dropping each feature; and how many parameters that saves."""
        roots = np.zeros(self._explained.shape)
        roots[:, self._inside] = self._factor
        covariance = _blocks(roots, places)
        return _statistics(weights[places], covariance, covariance)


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
