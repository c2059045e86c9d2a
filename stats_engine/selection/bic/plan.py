"""From the options to the rows that select and the rows that judge."""

from dataclasses import dataclass

import numpy as np

from stats_engine.arrays import Ints
from stats_engine.datasets.dataset import Dataset
from stats_engine.errors import InputError
from stats_engine.options.fit import FitOptions
from stats_engine.resampling.splits import Resampler, Split, single_split
from stats_engine.selection.designs import (
    DEFAULT_TEST_FRACTION,
    Design,
    named_design,
    refuse_foreign_options,
    refuse_shuffled_time,
)

#: A held-out part is too small to judge by with fewer rows of some class, or fewer groups.
FEWEST_HELD_OUT_ROWS, FEWEST_HELD_OUT_GROUPS = 50, 20
_FOLDS = 5
_FEWEST_PERIODS = 4
_OF_THE_OTHER_ENGINE = ("rule", "margin", "resamples", "extrapolate")


@dataclass(frozen=True)
class Plan:
    #: The rows that the reported ladder and M3 are fitted on.
    train: Ints
    #: The rows that score them. None if all rows train.
    test: Ints | None
    #: The splits on which the whole procedure is rerun to validate it, if any.
    folds: list[Split]
    design: Design | None
    #: Whether cross-validation was not asked for, but a held-out part would be too small.
    small: bool = False

    @property
    def settings(self) -> dict[str, object]:
        return (self.design or Design("holdout", test_fraction=0.0)).settings


def make_plan(dataset: Dataset, options: FitOptions) -> Plan:
    name, everything = named_design(options), np.arange(dataset.row_count)
    _check(dataset, options, name)
    if options.test_fraction == 0:
        return Plan(everything, None, [], None)
    if name in ("kfold", "time_series"):
        return Plan(everything, None, *cross_validation(dataset, options))
    fraction = options.test_fraction or DEFAULT_TEST_FRACTION
    split, design = single_split(dataset, fraction, options.seed), Design("holdout", None, fraction)
    too_few_periods = dataset.periods is not None and dataset.periods[-1] + 1 < _FEWEST_PERIODS
    if too_few_periods or _large_enough(dataset, split.test):
        return Plan(split.train, split.test, [], design)
    folds, folded = cross_validation(dataset, options)
    if name == "holdout":
        return Plan(split.train, split.test, folds, design, small=True)
    # Few rows are better spent all on the selection, which then hangs on no lucky split.
    return Plan(everything, None, folds, folded, small=True)


def best_fit_metric(dataset: Dataset, options: FitOptions) -> str:
    """The held-out score that chooses M2."""
    allowed = ("accuracy", "log_loss", "auc") if dataset.classes else ("mse",)
    if options.metric not in (None, *allowed):
        raise InputError(
            f"'metric': engine 'bic' scores {dataset.task} by {', '.join(allowed)}; got"
            f" '{options.metric}'. Use one of those, or engine 'repeated_measures'."
        )
    if options.metric or not dataset.classes:
        return options.metric or "mse"
    return "log_loss" if is_imbalanced(class_counts(dataset)) else "accuracy"


def is_imbalanced(counts: Ints) -> bool:
    return bool(counts.min() < counts.mean() / 2)


def class_counts(dataset: Dataset, rows: Ints | slice = slice(None)) -> Ints:
    return np.bincount(dataset.y[rows].astype(np.intp), minlength=len(dataset.classes or ()))


def _check(dataset: Dataset, options: FitOptions, design: str | None) -> None:
    for option in _OF_THE_OTHER_ENGINE:
        if getattr(options, option) != FitOptions.model_fields[option].default:
            raise InputError(
                f"'{option}' belongs to engine 'repeated_measures', but this fit uses engine 'bic'."
                " Drop it, or set that engine."
            )
    if design == "bootstrap":
        raise InputError(
            "Engine 'bic' has no design 'bootstrap'. Use 'holdout' or 'kfold', or set engine"
            " 'repeated_measures'."
        )
    if design == "kfold" and dataset.periods is not None:
        refuse_shuffled_time(design)
    refuse_foreign_options(design, options)
    if options.family == "polynomial" and (options.keep or options.ranking == "given"):
        raise InputError(
            f"'{'keep' if options.keep else 'ranking'}' steers a choice among features, but a"
            " polynomial has them all, and only its degree is chosen. Drop it."
        )


def _large_enough(dataset: Dataset, test: Ints) -> bool:
    if dataset.groups is not None and len(np.unique(dataset.groups[test])) < FEWEST_HELD_OUT_GROUPS:
        return False
    fewest = class_counts(dataset, test).min() if dataset.classes else len(test)
    return bool(fewest >= FEWEST_HELD_OUT_ROWS)


def cross_validation(dataset: Dataset, options: FitOptions) -> tuple[list[Split], Design]:
    count = options.folds or _usual_folds(dataset)
    design = Design("kfold", folds=count) if dataset.periods is None else Design("time_series")
    resampler = Resampler(dataset, design, resamples=count, seed=options.seed)
    return [resampler.split(index) for index in range(len(resampler.labels))], design


def _usual_folds(dataset: Dataset) -> int:
    """Five, or fewer if a fold would then lack a class or hold a single row."""
    units = np.arange(dataset.row_count) if dataset.groups is None else dataset.groups
    labels = range(len(dataset.classes or ()))
    parts = [units[dataset.y == label] for label in labels] or [units]
    return max(2, min(_FOLDS, dataset.row_count // 3, *(len(np.unique(part)) for part in parts)))
