"""A table of typed columns, whatever format it came in."""

from dataclasses import dataclass
from typing import Literal

from stats_engine.arrays import Floats
from stats_engine.errors import InputError, quote, suggest
from stats_engine.results.base import Note


@dataclass(frozen=True)
class Column:
    name: str
    kind: Literal["number", "date", "text"]
    #: Numbers; days since 1970-01-01 for dates; indices into `levels` for text. NaN is missing.
    values: Floats
    #: The distinct labels of a text (or boolean) column, in order of first appearance.
    levels: tuple[str, ...] = ()
    #: Whether the numbers were written with a percent sign: 93.1% is held as 93.1.
    percent: bool = False
    #: Why the column can't be used, such as a stray word among numbers.
    fault: str | None = None

    def require_clean(self) -> None:
        if self.fault:
            raise InputError(self.fault)

    def labels(self) -> list[str | None]:
        """The text of each cell; None where it is missing."""
        return [
            None if v != v else self.levels[int(v)] if self.kind == "text" else f"{v:.15g}"
            for v in self.values.tolist()
        ]


@dataclass(frozen=True)
class Table:
    columns: tuple[Column, ...]
    sha256: str
    notes: tuple[Note, ...] = ()

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values)

    def column(self, name: str, option: str) -> Column:
        """The column that `option` names."""
        for column in self.columns:
            if column.name == name:
                return column
        names = [column.name for column in self.columns]
        raise InputError(f"'{option}': there is no column {quote(name)}. {suggest(name, names)}")

    def place(self, row: int) -> str:
        """Where a row stands in the user's file, for messages."""
        return f"row {row + 1}"
