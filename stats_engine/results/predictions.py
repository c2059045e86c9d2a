"""What a selected model says about new rows."""

from stats_engine.results.base import Note, Record


class Predictions(Record):
    #: One for each row of the table: a number, or the most probable class.
    predictions: list[float] | list[str]
    #: For classes: each row's probabilities, in the order of `classes`.
    classes: list[str] | None = None
    probabilities: list[list[float]] | None = None
    #: Whether the row has a number beyond the training range, or a level that training lacked.
    outside_range: list[bool]
    notes: list[Note]
