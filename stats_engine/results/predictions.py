"""What a selected model says about new rows."""

from stats_engine.results.base import Note, Record


class Predictions(Record):
    #: One for each row of the table: a number, or the most probable class.
    predictions: list[float] | list[str]
    #: For classes: each row's probabilities, in the order of `classes`.
    classes: list[str] | None = None
    probabilities: list[list[float]] | None = None
    #: Whether the row has a number or a level that the training data doesn't cover.
    outside_range: list[bool]
    #: Each row's line in the file, if lines before or between the rows were skipped.
    lines: list[int] | None = None
    notes: list[Note]
