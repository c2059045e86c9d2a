import numpy as np
import pytest
from scipy.special import expit


@pytest.fixture
def make_table():
    """Independent normal features x0, x1, ...; the first few have the given slopes."""

    def make(rows, features, slopes=(), *, intercept=0.0, classes=True, seed=0):
        random = np.random.default_rng(seed)
        x = random.normal(size=(features, rows))
        score = intercept + np.array(slopes) @ x[: len(slopes)]
        y = 1 * (random.random(rows) < expit(score)) if classes else random.normal(score)
        return {f"x{index}": column for index, column in enumerate(x)} | {"y": y}

    return make


@pytest.fixture
def notes():
    return lambda result: {note.code: note.message for note in result.notes}
