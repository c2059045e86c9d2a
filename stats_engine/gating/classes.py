"""The true classes, and a model's output as labels, scores or probabilities."""

from collections.abc import Mapping, Sequence

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.datasets.target import positive_class
from stats_engine.errors import InputError, quote, quote_all
from stats_engine.gating.measures import Needs
from stats_engine.tables.cells import number_text
from stats_engine.tables.roles import is_whole
from stats_engine.tables.table import Column, folded

_AS_NUMBER = {"true": "1", "yes": "1", "false": "0", "no": "0"}
#: Pairs of labels that show which is positive: the second.
_CONVENTIONS = (
    *(("0", "1"), ("-1", "1"), ("n", "y"), ("f", "t")),
    *(("negative", "positive"), ("neg", "pos")),
)
#: Probabilities that were rounded to two decimals may miss a sum of 1 by about this much.
_SUM_TOLERANCE = 0.03
_FEW_CLASSES = 10


def _key(label: str) -> str:
    """What a label has in common with its other spellings: 1, 1.0, True, ' yes'."""
    try:
        return number_text(float(label))
    except ValueError:
        return _AS_NUMBER.get(folded(label), folded(label))


def class_names(column: Column) -> list[str]:
    """The target's classes, sorted. A lone 0 or 1 is joined by its opposite."""
    present = np.unique(column.values[~np.isnan(column.values)])
    if column.kind == "text":
        names = sorted(column.levels[int(code)] for code in present.tolist())
    elif column.kind == "number" and is_whole(column):
        names = [number_text(value) for value in present.tolist()]
    else:
        raise InputError(
            f"The target {quote(column.name)} holds quantities, not classes. Choose 'metric' rmse,"
            " mae or mse, or name the column of true classes in 'target'."
        )
    if len(names) == 1 and _key(names[0]) in ("0", "1"):
        return ["0", *names] if _key(names[0]) == "1" else [*names, "1"]
    return names


class Classes:
    """`y` indexes `names`. Of two classes, the second is the positive one."""

    def __init__(self, target: Column, positive: str | None, threshold: float | None) -> None:
        self.target, self.threshold = target.name, threshold
        self.names = class_names(target)
        self.count = len(self.names)
        self.positive = None
        keys = set(map(_key, self.names))
        if positive is None and self.count == 2:
            positive = next((pair[1] for pair in _CONVENTIONS if keys == set(pair)), None)
        #: Nothing but the sort order says which of two classes is the positive one.
        self.is_guess = positive is None and self.count == 2
        if positive is not None or self.count == 2:
            spelled = [name for name in self.names if positive and _key(name) == _key(positive)]
            self.positive = positive_class(
                self.names, spelled[0] if len(spelled) == 1 else positive
            )
        if self.count == 2:
            self.names.sort(key=lambda name: name == self.positive)
        elif threshold is not None:
            raise InputError(
                f"'threshold' needs two classes, but the target {quote(self.target)} has"
                f" {self.count:,}."
            )
        self._index = {name: index for index, name in enumerate(self.names)}
        self._by_key: dict[str, int | None] = {}
        for index, name in enumerate(self.names):
            self._by_key[_key(name)] = None if _key(name) in self._by_key else index
        self.y = self._codes(target)

    def read(self, output: Column | Mapping[str, Column], needs: Needs, metric: str) -> Floats:
        """Class indices for `labels`; otherwise an array of shape (rows, classes)."""
        if not isinstance(output, Column):
            table = self._per_class(output, metric)
            if needs != "labels":
                return table
            if self.threshold is not None:
                return (table[:, 1] > self.threshold).astype(float)
            return table.argmax(axis=1).astype(float)
        is_labels = self.holds_labels(output)
        if needs == "labels" and is_labels:
            return self._labels(output)
        name = quote(output.name)
        if self.count != 2:
            choice = "predicted labels, or " if needs == "labels" else ""
            raise InputError(
                f"The target {quote(self.target)} has {self.count:,} classes, so for {metric} the"
                f" one column {name} won't do. Give {choice}a"
                f" column of probabilities for each class: {self._example(output)}."
            )
        scores = output.values / 100 if output.percent else output.values
        if needs != "labels" and (is_labels or ((scores == 0) | (scores == 1)).all()):
            raise InputError(
                f"Column {name} holds predicted labels, but {metric} needs {needs}: write"
                " predict_proba(X)[:, 1], or gate on accuracy or f1. If these are probabilities of"
                f" exactly 0 and 1, give a column for each class: {self._example(output)}."
            )
        if needs == "probabilities" or (needs == "labels" and self.threshold is None):
            _require_probabilities(scores, output, metric, may_cut=needs == "labels")
        if needs == "labels":
            return (scores > (0.5 if self.threshold is None else self.threshold)).astype(float)
        return np.column_stack([1 - scores, scores])

    def holds_labels(self, column: Column) -> bool:
        return column.kind == "text" or (
            is_whole(column) and (self.count != 2 or self._knows(column))
        )

    def ask_for_positive(self, why: str) -> InputError:
        first, second = (
            f"{quote(name)} ({np.count_nonzero(self.y == index):,} rows)"
            for index, name in enumerate(self.names[:2])
        )
        return InputError(
            f"{why} The target {quote(self.target)} has {first} and {second}. Name the class in"
            " 'positive'."
        )

    def _example(self, column: Column) -> str:
        return quote_all((f"{column.name}_{name}" for name in self.names[: self.count]), 3)

    def _find(self, label: str) -> int | None:
        return self._index[label] if label in self._index else self._by_key.get(_key(label))

    def _knows(self, column: Column) -> bool:
        distinct = np.unique(column.values).tolist()
        return len(distinct) <= 2 and all(self._find(number_text(v)) is not None for v in distinct)

    def _register(self, label: str) -> int:
        """The label's index. One that the truth lacks gets an index beyond the true classes."""
        if (index := self._find(label)) is None:
            index = self._index[label] = len(self.names)
            self.names.append(label)
        return index

    def _codes(self, column: Column) -> Floats:
        distinct = np.unique(column.values)
        labels = [
            column.levels[int(value)] if column.kind == "text" else number_text(value)
            for value in distinct.tolist()
        ]
        indices = np.array([self._register(label) for label in labels], float)
        return np.asarray(indices[distinct.searchsorted(column.values)])

    def _labels(self, column: Column) -> Floats:
        codes = self._codes(column)
        foreign = codes >= self.count
        if not foreign.any():
            return codes
        unused = np.setdiff1d(np.arange(self.count), codes).tolist()
        # Among many classes a test set may well lack some that a model predicts, and the reverse.
        looks_misspelt = self.count <= _FEW_CLASSES or (codes == self.y).mean() < 2 / self.count
        if unused and (looks_misspelt or foreign.mean() > 0.25):
            strays = (self.names[int(code)] for code in np.unique(codes[foreign]))
            never = quote_all(self.names[index] for index in unused)
            raise InputError(
                f"Column {quote(column.name)} predicts {quote_all(strays)}, which the target"
                f" {quote(self.target)} lacks, and never {never}."
                " Spell the classes the same way in both."
            )
        return codes

    def _per_class(self, columns: Mapping[str, Column], metric: str) -> Floats:
        by_index = {self._register(label): column for label, column in columns.items()}
        table = np.zeros((len(self.y), max(by_index) + 1))
        for index, column in by_index.items():
            table[:, index] = column.values / 100 if column.percent else column.values
            _require_probabilities(table[:, index], column, metric, may_cut=False)
        if not sum_to_one(list(columns.values())):
            raise InputError(
                f"The columns {quote_all(c.name for c in columns.values())} don't sum to 1 in every"
                f" row, so they aren't the probabilities that {metric} needs. Give one column for"
                " each class that the model knows."
            )
        return table


@np.errstate(over="ignore", invalid="ignore")
def sum_to_one(columns: Sequence[Column]) -> bool:
    total = sum(column.values / (100 if column.percent else 1) for column in columns)
    return not (np.abs(total - 1) > _SUM_TOLERANCE).any()


def _require_probabilities(scores: Floats, column: Column, metric: str, *, may_cut: bool) -> None:
    if scores.min() < 0 or scores.max() > 1:
        fix = (
            "Set 'threshold' to the score above which the positive class is predicted (0 for"
            " logits), or give predicted labels."
            if may_cut
            else "Give probabilities."
        )
        raise InputError(
            f"Column {quote(column.name)} runs from {scores.min():.4g} to {scores.max():.4g}, so it"
            f" doesn't hold probabilities, and {metric} can't be computed. {fix}"
        )
