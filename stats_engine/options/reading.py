"""Options that say how a table is read."""

from typing import Literal

from pydantic import Field

from stats_engine.options.base import Better, Options


class ReadOptions(Options):
    """How bytes become a table."""

    sheet: str | None = Field(None, description="The sheet of an xlsx workbook.")


class MatrixOptions(ReadOptions):
    """How a table becomes a matrix of scores."""

    better: Better | None = Field(
        None, description="Which scores are better. Required unless the metric is a known one."
    )
    metric: str | None = Field(None, description="The metric that the scores hold.")
    layout: Literal["wide", "transposed", "long"] | None = Field(
        None, description="The table's layout, if it is not to be recognised."
    )
    model_column: str | None = Field(None, description="Long layout: the column of model names.")
    row_column: str | None = Field(None, description="The column of row labels.")
    value_column: str | None = Field(None, description="Long layout: the column of scores.")
    missing: Literal["refuse", "drop_rows", "drop_models"] = Field(
        "refuse", description="What to do about missing scores."
    )
