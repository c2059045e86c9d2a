from functools import cache

import numpy as np
import pytest

from stats_engine import compare, fit, gate, load_result

GATE = {"baseline": "v1", "candidate": "v2"}


@pytest.fixture(scope="session")
def scores():
    """Scores that fall steeply and then creep up, for the given model names."""

    def make(names, rows=30):
        random, size = np.random.default_rng(0), np.arange(1, len(names) + 1)
        values = 0.2 + size**-2.0 + size / 5000 + random.normal(0, 0.02, (rows, 1))
        values += random.normal(0, 0.006, values.shape)
        return dict(zip(names, values.T, strict=True))

    return make


@pytest.fixture(scope="session")
def stored(examples):
    """A usual result of each kind, read back from its JSON as a server would."""
    jobs = {
        "compare": lambda: compare(examples / "errors.csv", better="lower"),
        "curve": lambda: fit(examples / "curve.csv", target="response"),
        "bic": lambda: fit(examples / "churn.csv", target="churned"),
        "gate": lambda: gate(
            examples / "predictions.csv",
            target="y",
            metrics="auc:0.2,accuracy:-0.3,brier:0",
            **GATE,
        ),
    }
    return cache(lambda name: load_result(jobs[name]().model_dump_json()))
