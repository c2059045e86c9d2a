"""Which columns of a design add rank, taken in order, and an orthogonal basis for them."""

import numpy as np
from scipy.linalg import lapack

from stats_engine.arrays import Floats, Ints

#: A column adds no rank if the earlier ones leave less than this share of its sum of squares.
REDUNDANT_SHARE = 1e-11
#: Round-off in that share grows with the weights that express the column in the earlier ones.
_LARGEST_GROWTH = 1e13


def whitening(gram: Floats) -> tuple[Ints, Floats]:
    """The columns that add rank, and a matrix T for which `T @ design` has orthonormal rows.

    Row i of T combines the first i + 1 of those columns alone, so nested models stay nested.
    """
    norms = np.sqrt(gram.diagonal())
    alive = np.flatnonzero(norms)
    while True:
        unit = gram[alive][:, alive] / np.outer(norms[alive], norms[alive])
        inverse = _leading_inverse_factor(unit)
        sound = len(inverse)
        if sound == len(alive):
            break
        left = 1 - np.square(inverse @ unit[:sound]).sum(axis=0)
        left[:sound], left[sound] = 1, 0
        alive = alive[left > REDUNDANT_SHARE]
    transform = np.zeros((len(alive), len(gram)))
    transform[:, alive] = inverse / norms[alive]
    return alive, transform


def _leading_inverse_factor(unit: Floats) -> Floats:
    """The inverse Cholesky factor, up to the first column that adds no rank."""
    factor, failed_at = lapack.dpotrf(unit, lower=True)
    if failed_at:
        return _leading_inverse_factor(unit[: failed_at - 1, : failed_at - 1])
    sound = np.logical_and.accumulate(factor.diagonal() ** 2 > REDUNDANT_SHARE).sum()
    inverse: Floats = lapack.dtrtri(factor[:sound, :sound], lower=True)[0]
    sound = np.logical_and.accumulate(np.vecdot(inverse, inverse) < _LARGEST_GROWTH).sum()
    return inverse[:sound, :sound]


def inverse_factor(matrix: Floats, jitter: float) -> Floats:
    """The inverse of the lower Cholesky factor of `matrix` plus `jitter` on its diagonal.

    The jitter grows until round-off no longer makes the matrix indefinite.
    """
    factorise, invert = lapack.get_lapack_funcs(("potrf", "trtri"), dtype=matrix.dtype)
    while True:
        shifted = matrix.copy()
        shifted.flat[:: len(matrix) + 1] += jitter
        factor, failed_at = factorise(shifted.T, lower=True, overwrite_a=True)
        if not failed_at:
            inverse: Floats = invert(factor, lower=True, overwrite_c=True)[0]
            return inverse
        jitter *= 100
