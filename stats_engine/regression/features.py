"""A data set's features as terms: encoded and ranked on the training rows alone."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, chain, pairwise

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.datasets.encoding import ALL_ROWS, Rows, column_names, encode, learn_inputs
from stats_engine.errors import LimitError
from stats_engine.options.fit import FitOptions
from stats_engine.parallel import map_in_order
from stats_engine.regression import mutual_information
from stats_engine.regression.terms import Terms, make_problem
from stats_engine.results.models import Input
from stats_engine.runtime import Runtime
from stats_engine.tables.table import Column

#: Features are handled together up to this many values, which saves calls and fits the cache.
_BATCH_VALUES = 32_768
_MOST_ENCODED_VALUES = 150_000_000
#: A numeric target needs a search tree for each feature. More rows would barely move the ranking.
MOST_ROWS_TO_RANK_NUMBERS = 20_000


def feature_terms(dataset: Dataset, options: FitOptions, rows: Ints, runtime: Runtime) -> Terms:
    """`rows` rise, and may repeat."""
    features = dataset.features
    inputs = learn_features(features, rows, runtime)
    design = encode_features(inputs, features, rows, runtime)
    blocks = _blocks(inputs)
    information = _information(dataset, design, blocks, rows, options.seed, runtime)
    # Rounding lets exact copies of a feature tie, so that the first of them leads.
    merit = information.round(10) * (options.ranking != "given")
    merit[list(dataset.keep)] = np.inf
    order = (-merit).argsort(kind="stable").tolist()
    return Terms(
        problem=make_problem(dataset, design, rows, runtime),
        names=[features[index].name for index in order],
        blocks=[blocks[index] for index in order],
        kept=len(dataset.keep),
        design_of=lambda others: encode_features(inputs, features, others, runtime),
        information=np.maximum(information[order], 0),
        column_names=["", *chain.from_iterable(map(column_names, inputs))],
    )


def learn_features(features: Sequence[Column], rows: Rows, runtime: Runtime) -> list[Input]:
    batches = _in_batches(
        lambda batch: learn_inputs(features[batch], rows),
        len(features),
        len(features[0].values) if features else 1,
        runtime,
    )
    return list(chain.from_iterable(batches))


def encode_features(
    inputs: Sequence[Input], features: Sequence[Column], rows: Ints, runtime: Runtime
) -> Floats:
    """The design on `rows`: ones, then the encoded inputs."""
    starts = _starts(inputs)
    if starts[-1] * len(rows) > _MOST_ENCODED_VALUES:
        raise LimitError(
            f"With a column for each level, the features take {starts[-1]:,} columns on"
            f" {len(rows):,} rows; the limit is {_MOST_ENCODED_VALUES:,} values. Name fewer"
            " 'features', or merge rare levels."
        )
    design = np.empty((starts[-1], len(rows)))
    design[0] = 1

    def fill(batch: slice) -> None:
        taken = [replace(column, values=column.values.take(rows)) for column in features[batch]]
        design[starts[batch.start] : starts[batch.stop]] = encode(inputs[batch], taken, ALL_ROWS)

    _in_batches(fill, len(inputs), len(rows), runtime)
    return design


def _starts(inputs: Sequence[Input]) -> list[int]:
    return list(accumulate((len(column_names(item)) for item in inputs), initial=1))


def _blocks(inputs: Sequence[Input]) -> list[Ints]:
    return [np.arange(start, stop) for start, stop in pairwise(_starts(inputs))]


def _information(
    dataset: Dataset, design: Floats, blocks: list[Ints], rows: Ints, seed: int, runtime: Runtime
) -> Floats:
    # A row that a bootstrap drew twice would be its own nearest neighbour, whatever the feature.
    places = np.flatnonzero(np.diff(rows, prepend=-1))
    if not dataset.classes and len(places) > MOST_ROWS_TO_RANK_NUMBERS:
        places = np.random.default_rng(seed).choice(places, MOST_ROWS_TO_RANK_NUMBERS, False)
    y = dataset.y[rows[places]]
    if y.min() == y.max():
        return np.zeros(len(blocks))
    labels = y.astype(np.intp) if dataset.classes else None
    y = (y - y.mean()) / y.std()
    is_text = [column.kind == "text" for column in dataset.features]

    def on_places(columns: Ints) -> Floats:
        return design[columns] if len(places) == len(rows) else design[np.ix_(columns, places)]

    def of_category(index: int) -> float:
        dummies = on_places(blocks[index])
        levels = (np.arange(1, len(dummies) + 1) @ dummies).astype(np.intp)
        if labels is None:
            return float(mutual_information.numbers_with_classes(y[None], levels)[0])
        return mutual_information.classes_with_classes(levels, labels)

    def of_batch(batch: slice) -> Floats:
        texts = np.array(is_text[batch])
        indices = np.arange(batch.start, batch.stop)
        numbers = on_places(np.array([blocks[index][0] for index in indices[~texts]], np.intp))
        found = np.empty(len(indices))
        found[texts] = [of_category(index) for index in indices[texts]]
        if labels is None:
            found[~texts] = [mutual_information.numbers_with_numbers(x, y) for x in numbers]
        else:
            found[~texts] = mutual_information.numbers_with_classes(numbers, labels)
        return found

    weight = 1 if dataset.classes else 10  # a tree costs about ten times a sort
    return np.concatenate(_in_batches(of_batch, len(blocks), weight * len(places), runtime))


def _in_batches[Outcome](
    work: Callable[[slice], Outcome], features: int, rows: int, runtime: Runtime
) -> list[Outcome]:
    size = max(1, _BATCH_VALUES // rows)
    batches = [slice(start, min(start + size, features)) for start in range(0, features, size)]
    return list(map_in_order(work, batches, runtime, task_size=rows))
