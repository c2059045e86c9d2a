"""Options that say how a table is read."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from stats_engine.options.base import Better, Names, Options

_MARKS = {"point": ".", "comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
_WORDS = {mark: word for word, mark in _MARKS.items()} | {"\\t": "tab"}
_by_name = BeforeValidator(lambda mark: _WORDS.get(mark, mark) if isinstance(mark, str) else mark)


class ReadOptions(Options):
    """How bytes become a table."""

    sheet: str | None = Field(None, description="The sheet of an xlsx workbook.")
    header: int | None = Field(
        None,
        ge=0,
        le=10_000,
        description="The line that holds the column names, from 1; 0 if none does.",
    )
    separator: Annotated[Literal["comma", "semicolon", "tab", "pipe", "space"] | None, _by_name] = (
        Field(None, description="What separates a text file's cells, if it is not recognised.")
    )
    decimal: Annotated[Literal["point", "comma"] | None, _by_name] = Field(
        None, description="The decimal mark, where numbers such as 1,234 leave it in doubt."
    )
    date_order: Literal["dmy", "mdy"] | None = Field(
        None, description="Whether the day or the month comes first in dates such as 01/02/2024."
    )
    text_columns: Names = Field(
        [], description="Columns to read as labels, exactly as written: postcodes, or 0, 1, 2, 3+."
    )
    missing_values: Names = Field(
        [], description="What else stands for a missing value, besides NA and the like: -999."
    )

    @property
    def separator_mark(self) -> str | None:
        return self.separator and _MARKS[self.separator]

    @property
    def decimal_mark(self) -> str | None:
        return self.decimal and _MARKS[self.decimal]


class MatrixOptions(ReadOptions):
    """How a table becomes a matrix of scores."""

    better: Better | None = Field(
        None, description="Which scores are better. Required unless the metric is a known one."
    )
    metric: str | None = Field(None, description="The metric that the scores hold.")
    layout: Literal["wide", "transposed", "long"] | None = Field(
        None, description="The table's layout, if it is not to be recognised."
    )
    model_column: str | None = Field(
        None, description="The column of model names, or several: method,depth."
    )
    row_column: str | None = Field(
        None, description="The column of row labels, or several: repeat,fold."
    )
    value_column: str | None = Field(None, description="Long layout: the column of scores.")
    missing: Literal["refuse", "drop_rows", "drop_models"] = Field(
        "refuse", description="What to do about missing scores."
    )
