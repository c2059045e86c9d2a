"""A table of typed columns, whatever format it came in."""

import unicodedata
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from stats_engine.arrays import Floats, Ints, Mask
from stats_engine.errors import InputError, quote, suggest
from stats_engine.results.base import Note
from stats_engine.tables.cells import Texts, number_text
from stats_engine.tables.scores import ShownDesign


@dataclass(frozen=True)
class Places:
    """Where each row stands in the user's file."""

    word: str
    numbers: range | Ints
    #: Where the rows begin, if the first ones may have been skipped.
    start: int | None = None

    def __getitem__(self, row: int) -> str:
        return f"{self.word} {self.numbers[row]}"

    def take(self, rows: Ints) -> Places:
        if isinstance(self.numbers, range):
            return Places(self.word, self.numbers.start + rows, self.start or self.numbers.start)
        return Places(self.word, self.numbers[rows], self.start)


class Categories(Texts):
    """Cells that their source declares to be categories, as a pandas Categorical does."""

    def __getitem__(self, rows: slice | Mask) -> Categories:
        cells = super().__getitem__(rows)
        return Categories(cells.codes, cells.texts)


@dataclass(frozen=True)
class Notation:
    """A decimal mark that was shown or stated, and the separator of the file that had it."""

    mark: str
    #: Empty for a text file of one column, and None for any other format.
    separator: str | None

    def carries_to(self, separator: str | None) -> bool:
        """Whether another file can be taken to have this mark: its separator may say otherwise."""
        usual = {";": ",", ",": ".", None: "."}.get(separator, self.mark)
        return usual == self.mark or separator == self.separator


@dataclass(frozen=True)
class Training:
    """What a model's training table showed, and a few new rows can't. Keys are folded names."""

    #: The gist of each level.
    levels: Mapping[str, Set[str | float]]
    notations: Mapping[str, Notation]


def folded(text: str) -> str:
    """What is left of a name without its letter case and padding."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def gist(label: str) -> str | float:
    """What is left of a label without its letter case, or without the way a number is written."""
    is_short_number = label.removeprefix("-").replace(".", "", 1).isdecimal() and len(label) < 16
    return float(label) if is_short_number else folded(label).removesuffix(".")


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The position of a name, forgiving letter case and padding where only one name fits."""
    if name in names:
        return names.index(name)
    wanted = folded(name)
    found = [position for position, other in enumerate(names) if folded(other) == wanted]
    return found[0] if len(found) == 1 else None


# Not frozen, which would triple the cost of making one; treat it as read-only.
@dataclass(slots=True, eq=False)
class Column:
    name: str
    kind: Literal["number", "date", "text"]
    #: Numbers; days since 1970-01-01 for dates; indices into `levels` for text. NaN is missing.
    values: Floats
    #: The distinct labels of a text (or boolean) column, in order of first appearance.
    levels: tuple[str, ...] = ()
    #: What was written beside the numbers, such as % or kg: 93.1% is held as 93.1.
    unit: str = ""
    #: Why `values` can't be trusted, such as a stray word among numbers. The labels still can.
    fault: str | None = None
    #: The cells as written, where `values` doesn't give them back.
    written: Texts | None = None
    places: Places | None = None
    notation: Notation | None = None
    #: The numbers were declared to be categories. They can still be a target or a parameter.
    categorical: bool = False

    @property
    def percent(self) -> bool:
        return self.unit == "%"

    def require_clean(self) -> None:
        """Refuse a column of numbers or dates that holds anything else. Call it before use."""
        if self.fault:
            raise InputError(self.fault)
        infinite = np.isinf(self.values)
        if infinite.any():
            row = int(infinite.argmax())
            place = self.places[row] if self.places else f"row {row + 1}"
            raise InputError(
                f"Column {quote(self.name)}, {place}: '{self.values[row]}' is not a finite number."
                " Correct the cell, or empty it if the value is missing."
            )

    def identities(self) -> Floats:
        """Numbers that are equal just where the labels are."""
        return (self.as_text() if self.written else self).values

    def take(self, rows: Ints) -> Column:
        """The column on some of its rows."""
        return replace(
            self,
            values=self.values[rows],
            written=self.written and Texts(self.written.codes[rows], self.written.texts),
            places=self.places and self.places.take(rows),
        )

    def labels(self) -> list[str | None]:
        """The text of each cell; None where it is missing."""
        text = self.as_text()
        codes = np.where(np.isnan(text.values), -1, text.values).astype(np.intp)
        labels: list[str | None] = np.array([*text.levels, None], dtype=object)[codes].tolist()
        return labels

    def as_text(self) -> Column:
        """The column as labels, such as groups. Stray cells and long identifiers are no harm."""
        if self.kind == "text":
            return self
        if self.written and len(self.written) == len(self.values):
            return text_column(self.name, self.written.codes, self.written.texts)
        distinct, codes = np.unique(self.values, return_inverse=True)
        spell = _date_text if self.kind == "date" else number_text
        return text_column(self.name, codes, [spell(value) for value in distinct.tolist()])


def _date_text(days: float) -> str:
    if days != days:
        return ""
    moment = np.datetime64(round(days * 86_400_000), "ms")
    return str(moment).removesuffix(".000").removesuffix("T00:00:00")


def text_column(name: str, codes: Ints, labels: Sequence[str]) -> Column:
    """The column whose cells are `labels[codes]`. Equal labels merge; an empty one is missing."""
    first_rows = np.full(len(labels), len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    order = np.argsort(first_rows)[: np.count_nonzero(first_rows < len(codes))].tolist()
    levels = tuple(dict.fromkeys(label for code in order if (label := labels[code])))
    if len(levels) == len(order):  # nothing merges, as with identifiers
        recoded = np.empty(len(labels))
        recoded[order] = np.arange(len(order))
    else:
        positions = {level: position for position, level in enumerate(levels)}
        recoded = np.array([positions.get(label, np.nan) for label in labels], dtype=float)
    return Column(name, "text", recoded[codes], levels)


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    sha256: str
    notes: tuple[Note, ...] = ()
    #: A saved row index or a data frame's index. It is data only to those who ask for it by name.
    index: tuple[Column, ...] = ()
    places: Places | None = None
    #: The columns were a JSON object's keys, which a client may have sorted.
    keyed: bool = False
    #: What a fitted search says of itself.
    design: ShownDesign | None = None
    metric: str | None = None

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str, option: str) -> Column:
        """The column that `option` names."""
        columns = self.columns + self.index
        names = [column.name for column in columns]
        position = find_name(name, names)
        if position is None:
            raise InputError(
                f"'{option}': there is no column {quote(name)}. {suggest(name, names)}"
            )
        return columns[position]

    def take(self, rows: Ints) -> Table:
        """The table on some of its rows."""
        return replace(
            self,
            columns=tuple(column.take(rows) for column in self.columns),
            index=tuple(column.take(rows) for column in self.index),
            places=self.places and self.places.take(rows),
        )

    def place(self, row: int) -> str:
        """Where a row stands in the user's file, for messages."""
        return self.places[row] if self.places else f"row {row + 1}"
