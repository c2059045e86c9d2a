"""Small data sets for the tests of `fit`, and the splits that a fit ran."""

import numpy as np
import pandas as pd

from stats_engine.datasets.dataset import read_dataset
from stats_engine.options.fit import FitOptions
from stats_engine.resampling.splits import Resampler
from stats_engine.runtime import Limits
from stats_engine.selection.designs import Design
from stats_engine.tables.read import read_table


def cubic(rows=200, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(-2, 2, rows)
    return pd.DataFrame({"x": x, "y": x**3 - 2 * x + random.normal(0, 0.5, rows)})


def several(classes=0, rows=150, seed=0):
    """Three features, of which two matter. The target is a number, or one of `classes` labels."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal([0, 50, 5], [1, 10, 2], (rows, 3)), columns=["a", "b", "c"])
    y = frame.a + frame.a**2 / 2 + frame.b / 10 + random.normal(0, 1, rows)
    return frame.assign(y=pd.qcut(y, classes, list("pqrs")[:classes]).astype(str) if classes else y)


def dataset_of(data, **options):
    options = FitOptions(target="y", **options)
    return read_dataset(read_table(data, options, Limits()), options)


def splits_of(data, design=Design("bootstrap"), resamples=30, seed=0, **options):  # noqa: B008
    resampler = Resampler(dataset_of(data, **options), design, resamples=resamples, seed=seed)
    return [resampler.split(index) for index in range(len(resampler.labels))]


def codes(result):
    return {note.code for note in result.notes}
