"""What a family gives the repeated-measures engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from stats_engine.arrays import Floats, Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import InputError, LimitError
from stats_engine.options.fit import FitOptions
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Note
from stats_engine.results.models import FittedModel
from stats_engine.runtime import Limits, Runtime

_BLOCK_ROWS = 4096
_STEPS = (1, 2, 3, 4, 5, 6, 8, 12, 15, 25)


class Rung(NamedTuple):
    name: str
    complexity: int


class Ladder(ABC):
    """Models of growing complexity on one data set."""

    #: Simplest first.
    rungs: Sequence[Rung]
    #: Whether the family has rungs above the top one.
    can_grow = True
    #: Whether the top rungs are usually all but one model, so that any of them may be the best.
    levels_off = False

    def __init__(self, dataset: Dataset, options: FitOptions, runtime: Runtime) -> None:
        self.dataset, self.options = dataset, options
        #: For work on all rows. A resample keeps to its own thread.
        self.runtime = runtime.quiet()

    @property
    def task_size(self) -> int:
        """About how many numbers one resample touches, which says whether threads will pay."""
        return self.dataset.row_count * max(len(self.rungs), len(self.dataset.features))

    @abstractmethod
    def predict(self, split: Split) -> Floats:
        """Train every rung on the split's training rows alone, and predict its test rows.

        The shape is (rungs, test rows) for numbers, and (rungs, test rows, classes) for
        probabilities. A rung that the training rows can't support is NaN. Threads call this.
        """

    def predict_in_blocks(self, split: Split) -> Iterator[Floats]:
        """`predict` on consecutive blocks of the test rows. Probabilities come in one."""
        yield self.predict(split)

    @abstractmethod
    def refit(self, rung: Rung) -> tuple[FittedModel, list[Note]]:
        """One rung, trained on all rows."""


class BlockLadder(Ladder):
    """One whose predictions are so cheap that holding them all at once would cost the most."""

    @abstractmethod
    def predict_in_blocks(self, split: Split) -> Iterator[Floats]: ...

    def predict(self, split: Split) -> Floats:
        return np.concatenate(list(self.predict_in_blocks(split)), axis=1)


def in_blocks(rows: Ints) -> Iterator[Ints]:
    """Few enough at a time that their predictions stay in the processor's cache."""
    return (rows[start : start + _BLOCK_ROWS] for start in range(0, len(rows), _BLOCK_ROWS))


def check_rung_count(rungs: int, limits: Limits) -> None:
    if rungs > limits.max_models:
        raise LimitError(
            f"The ladder has {rungs:,} rungs; the limit is {limits.max_models:,}. Lower"
            " 'max_complexity'."
        )


def complexity_range(options: FitOptions, *, least: int, first: int, last: int, most: int) -> range:
    """From `min_complexity` to `max_complexity`, which default to `first` and `last`.

    The family allows `least` to `most`; a `max_complexity` above that is cut down to it.
    """
    high = options.max_complexity
    low = options.min_complexity
    if low is None:
        low = first if high is None else max(min(first, high), least)
    high = min(max(last, low) if high is None else high, most)
    if not least <= low <= high:
        raise InputError(
            f"'min_complexity' and 'max_complexity' leave no rung: they must rise, and on this data"
            f" the family runs from {least} to {most}."
        )
    return range(low, high + 1)


def thinned(span: range, every_up_to: int = 6) -> list[int]:
    """The ends of `span`, and round numbers that lie about a quarter apart between them."""
    round_numbers = {step * 10**power for step in _STEPS for power in range(7)}
    inner = round_numbers | set(range(every_up_to + 1))
    return sorted({span[0], span[-1], *(size for size in inner if size in span)})
