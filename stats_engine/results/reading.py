"""How a table of scores was read."""

from stats_engine.options.base import Better
from stats_engine.results.base import Record


class MatrixReading(Record):
    layout: str
    #: The tool whose export this is: scikit-learn, caret or tidymodels.
    export: str | None = None
    label_column: str | None
    rows: int
    metric: str | None
    better: Better
    #: Where the direction came from, in a few words.
    better_from: str
