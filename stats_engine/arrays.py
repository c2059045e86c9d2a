"""Short names for array types, and a quick count."""

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[np.intp]
type Mask = NDArray[np.bool_]


def distinct_up_to(values: Floats, most: int) -> int:
    """How many distinct values there are, or `most` if more. The first few often settle it."""
    if len(np.unique(values[: 4 * most], sorted=False)) >= most:
        return most
    return min(len(np.unique(values)), most)
