"""Training and test rows for each resample.

Splits are drawn over units, a unit being a group or else a row, and within strata for classes.
Split i depends only on the seed and on i, so none is stored and any thread may draw it.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stats_engine.arrays import Ints, Mask
from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import InputError
from stats_engine.selection.designs import Design


@dataclass(frozen=True)
class Split:
    #: How often each row of the data set is in the training part.
    counts: Ints
    test: Ints

    @classmethod
    def of_all(cls, rows: int) -> Split:
        """Every row trains, and none is held out."""
        return cls(np.ones(rows, np.intp), np.arange(0))

    @cached_property
    def train(self) -> Ints:
        """The training rows in order; a row that a bootstrap drew twice is there twice."""
        return np.repeat(np.arange(len(self.counts)), self.counts)


class Resampler:
    """The splits of one design: `len(labels)` of them, drawn by `split(index)`."""

    def __init__(self, dataset: Dataset, design: Design, *, resamples: int, seed: int) -> None:
        self._design, self._seed = design, seed
        self._groups = dataset.groups
        self._unit = "rows" if dataset.groups is None else "groups"
        self._strata = _strata(dataset)
        self._units = sum(map(len, self._strata))
        if design.name == "time_series":
            assert dataset.periods is not None
            self._periods = dataset.periods
            self._cuts = _forward_cuts(int(self._periods[-1]) + 1, resamples)
            self.labels = _numbered("Period", len(self._cuts) - 1)
            return
        if max(map(len, self._strata)) < 2 or self._units < (design.folds or 2):
            raise InputError(
                f"The data set has {self._units} {self._unit}, too few to split"
                + (f" into {design.folds} folds. Lower 'folds'." if design.folds else ".")
            )
        if design.folds:
            repeats = _numbered("Rep", max(1, resamples // design.folds))
            folds = _numbered("Fold", design.folds)
            self.labels = [f"{fold}.{repeat}" for repeat in repeats for fold in folds]
        else:
            share = f".Test{design.test_fraction:.12g}" if design.test_fraction else ""
            self.labels = [stem + share for stem in _numbered(design.name.capitalize(), resamples)]

    def split(self, index: int) -> Split:
        if self._design.name == "time_series":
            return self._forward(index)
        if folds := self._design.folds:
            counts = self._fold(index // folds, index % folds, folds)
        elif fraction := self._design.test_fraction:
            counts = self._holdout(index, fraction)
        else:
            counts = self._bootstrap(index)
        if self._groups is not None:
            counts = counts[self._groups]
        return Split(counts, (counts == 0).nonzero()[0])

    def _random(self, index: int) -> np.random.Generator:
        return np.random.default_rng((self._seed, index))

    def _bootstrap(self, index: int) -> Ints:
        random = self._random(index)
        draws = [_draw_with_replacement(random, len(members)) for members in self._strata]
        if len(draws) == 1:
            return draws[0]
        counts = np.empty(self._units, np.intp)
        for members, drawn in zip(self._strata, draws, strict=True):
            counts[members] = drawn
        return counts

    def _holdout(self, index: int, fraction: float) -> Ints:
        random, counts = self._random(index), np.ones(self._units, np.intp)
        for members in self._strata:
            held = min(max(round(fraction * len(members)), 1), len(members) - 1)
            counts[random.choice(members, held, replace=False)] = 0
        return counts

    def _fold(self, repeat: int, fold: int, folds: int) -> Ints:
        random, counts = self._random(repeat), np.ones(self._units, np.intp)
        dealt = np.concatenate([random.permutation(members) for members in self._strata])
        counts[dealt[fold::folds]] = 0
        return counts

    def _forward(self, index: int) -> Split:
        start, stop = self._periods.searchsorted(self._cuts[index : index + 2])
        return forward_split(int(start), int(stop), len(self._periods), self._groups)


def single_split(dataset: Dataset, test_fraction: float, seed: int) -> Split:
    """One split: the latest rows if there is a time column, else a stratified random share."""
    if dataset.periods is None:
        design = Design("holdout", test_fraction=test_fraction)
        return Resampler(dataset, design, resamples=1, seed=seed).split(0)
    rows = dataset.row_count
    first_period = dataset.periods[min(int(rows * (1 - test_fraction)), rows - 1)]
    start = int(dataset.periods.searchsorted(max(first_period, 1)))
    if start == rows:
        raise InputError("The 'time' column has a single value, so it can't order a split.")
    return forward_split(start, rows, rows, dataset.groups)


def forward_split(start: int, stop: int, rows: int, groups: Ints | None) -> Split:
    """Test on rows start to stop; train on the earlier rows that share no group with them."""
    trains: Mask = np.arange(rows) < start
    if groups is not None:
        trains &= ~np.isin(groups, groups[start:stop])
    if trains.sum() < 2:
        raise InputError(
            "Too few rows come before a test period"
            + ("." if groups is None else " and share no group with it. Drop 'group' or 'time'.")
        )
    return Split(trains.astype(np.intp), np.arange(start, stop))


def _draw_with_replacement(random: np.random.Generator, size: int) -> Ints:
    """Drawn again if nothing is out of the bag: every class must be there to be scored."""
    while size > 1:
        counts = np.bincount(random.integers(size, size=size), minlength=size)
        if np.count_nonzero(counts) < size:
            return counts
    return np.ones(size, np.intp)


def _strata(dataset: Dataset) -> list[Ints]:
    """The units of each stratum. A group belongs to the stratum of its rarest class."""
    groups = dataset.groups
    units = dataset.row_count if groups is None else int(groups.max()) + 1
    if not dataset.classes:
        return [np.arange(units)]
    y = dataset.y.astype(np.intp)
    stratum = np.bincount(y).argsort(kind="stable").argsort()[y]
    if groups is not None:
        of_rows, stratum = stratum, np.full(units, len(dataset.classes))
        np.minimum.at(stratum, groups, of_rows)
    return [np.flatnonzero(stratum == value) for value in np.unique(stratum)]


def _forward_cuts(periods: int, resamples: int) -> Ints:
    """The first half only ever trains; the second is cut into consecutive test blocks."""
    first = math.ceil(periods / 2)
    if periods - first < 2:
        raise InputError(f"Design 'time_series' needs at least 4 distinct times; got {periods}.")
    return np.linspace(first, periods, min(resamples, periods - first) + 1).round().astype(np.intp)


def _numbered(stem: str, count: int) -> list[str]:
    digits = len(str(count))
    return [f"{stem}{number:0{digits}}" for number in range(1, count + 1)]
