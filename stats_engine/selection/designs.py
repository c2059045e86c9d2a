"""What the rows of a matrix are, and the standard error that follows from it."""

from dataclasses import dataclass
from typing import NoReturn

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.errors import InputError
from stats_engine.options.base import DesignName, InferenceOptions
from stats_engine.results.base import Note
from stats_engine.tables.scores import ScoreMatrix

DEFAULT_FOLDS = 10
DEFAULT_TEST_FRACTION = 0.25
_OUT_OF_BAG_SHARE = 0.368
_MOST_ROWS_TAKEN_FOR_FOLDS = 200

_CHOICES = (
    "'independent' for separate data sets, subjects or examples of one test set; 'kfold' (with"
    " 'folds') for cross-validation, repeated or not; 'holdout' (with 'test_fraction') for repeated"
    " random splits; 'bootstrap' for out-of-bag scores; 'time_series' for consecutive periods"
)


@dataclass(frozen=True)
class Design:
    name: DesignName
    folds: int | None = None
    test_fraction: float | None = None

    @property
    def overlap(self) -> float:
        """Test rows over training rows: Nadeau and Bengio's (2003) addition to 1/J."""
        if self.folds:
            return 1 / (self.folds - 1)
        share = _OUT_OF_BAG_SHARE if self.name == "bootstrap" else self.test_fraction or 0
        return share / (1 - share)

    @property
    def settings(self) -> dict[str, object]:
        return {"design": self.name, "folds": self.folds, "test_fraction": self.test_fraction}


def named_design(options: InferenceOptions) -> DesignName | None:
    """The design that the options give, or imply through `folds` or `test_fraction`."""
    if options.design is None and options.folds is not None:
        return "kfold"
    if options.design is None and options.test_fraction is not None:
        return "holdout"
    return options.design


def refuse_foreign_options(name: str | None, options: InferenceOptions) -> None:
    """Refuse a parameter that the design would ignore."""
    for option, owner in (("folds", "kfold"), ("test_fraction", "holdout")):
        if getattr(options, option) is not None and name != owner:
            raise InputError(f"'{option}' belongs to design '{owner}', but the design is '{name}'.")


def refuse_shuffled_time(name: str) -> NoReturn:
    raise InputError(
        f"Design '{name}' shuffles the rows, so it would train on the future of 'time'. Use"
        " design 'time_series', or drop 'time'."
    )


def refuse_unknown_folds(assumed: Design) -> NoReturn:
    raise InputError(
        "The decision hangs on the number of folds, which the table doesn't show. Set"
        f" 'folds': {assumed.folds} if the rows are one round of a cross-validation, 2 if they are"
        " repeats of a 2-fold one."
    )


def may_be_two_folds(rows: int, design_notes: list[Note]) -> bool:
    """Whether rows that were taken for one round could be the design with the widest bounds."""
    return rows % 2 == 0 and any(note.code == "design_assumed" for note in design_notes)


def make_design(name: DesignName, options: InferenceOptions, folds: int) -> Design:
    """The design with its one parameter."""
    refuse_foreign_options(name, options)
    if options.test_fraction == 0:
        raise InputError("Design 'holdout' needs a 'test_fraction' above 0.")
    if name == "holdout":
        return Design(name, test_fraction=options.test_fraction or DEFAULT_TEST_FRACTION)
    return Design(name, folds=options.folds or folds) if name == "kfold" else Design(name)


def resolve_design(
    matrix: ScoreMatrix, options: InferenceOptions, *, may_assume: bool
) -> tuple[Design, list[Note]]:
    """Take the design from the options, else from the table, else (if allowed) assume one."""
    shown, rows = matrix.design, len(matrix.values)
    name = named_design(options) or shown.name
    assumed = name is None
    if name is None:
        if not may_assume:
            raise InputError(
                "A decision against a margin depends on what the rows are, and the table doesn't"
                f" show it. Set 'design': {_CHOICES}."
            )
        name = "independent" if _looks_independent(matrix) else "kfold"
    if name == "kfold" and not (options.folds or shown.folds):
        if not may_assume and rows > DEFAULT_FOLDS:
            raise InputError(
                f"The table doesn't show how many folds make one round of its {rows} rows. Set"
                f" 'folds': 5 for a repeated 5-fold cross-validation, {rows} for a single round."
            )
        assumed = True
    design = make_design(name, options, shown.folds or min(rows, DEFAULT_FOLDS))
    if name == "holdout" and options.test_fraction is None and shown.test_fraction:
        design = Design(name, test_fraction=shown.test_fraction)
    notes = []
    if assumed:
        what = f"folds of a {design.folds}-fold cross-validation" if design.folds else name
        message = f"The rows were taken to be {what}. If not, set 'design' and 'folds'."
        notes.append(Note(code="design_assumed", message=message))
    if shown.name and (name != shown.name or shown.folds not in (None, design.folds)):
        what = f"{shown.folds}-fold cross-validation" if shown.folds else f"design '{shown.name}'"
        message = f"The row labels show {what}, but the options say otherwise and were followed."
        notes.append(Note(code="design_overridden", message=message))
    return design, notes


def _looks_independent(matrix: ScoreMatrix) -> bool:
    values = matrix.values
    return (
        matrix.design.named_rows
        or len(values) > _MOST_ROWS_TAKEN_FOR_FOLDS
        or bool(((values == 0) | (values == 1)).all())
    )


def standard_errors(differences: Floats, design: Design) -> Floats:
    """The standard error of each mean of paired differences, shape (models, rows).

    It is s * sqrt(1/J + overlap) for J rows, or Newey and West's for a time series.
    """
    rows = differences.shape[1]
    centred = differences - differences.sum(axis=1, keepdims=True) / rows
    squares: Floats = np.vecdot(centred, centred)
    if design.name == "time_series":
        lags = min(int(4 * (rows / 100) ** (2 / 9)), rows - 1)
        for lag in range(1, lags + 1):
            squares += 2 * (1 - lag / (lags + 1)) * np.vecdot(centred[:, lag:], centred[:, :-lag])
    variances: Floats = np.maximum(squares, 0) * ((1 / rows + design.overlap) / (rows - 1))
    return np.sqrt(variances)
