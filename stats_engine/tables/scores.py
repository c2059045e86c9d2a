"""A matrix of scores: one row per resample, one column per model."""

from collections.abc import Sequence
from dataclasses import dataclass

from stats_engine.arrays import Floats
from stats_engine.options.base import DesignName
from stats_engine.results.base import Note
from stats_engine.results.reading import MatrixReading


@dataclass(frozen=True)
class ShownDesign:
    """What the table itself shows about its rows."""

    name: DesignName | None = None
    folds: int | None = None
    #: The rows carry names of their own (data sets, subjects), not a counter.
    named_rows: bool = False


@dataclass(frozen=True)
class ScoreMatrix:
    #: Shape (rows, models), finite, with the sign and the order of the file.
    values: Floats
    models: tuple[str, ...]
    row_labels: Sequence[str] | None
    design: ShownDesign
    percent: bool
    reading: MatrixReading
    notes: tuple[Note, ...]


@dataclass(frozen=True)
class Complexity:
    #: One finite number per model of the matrix; smaller is simpler.
    values: Floats
    #: Where the order came from, in a few words.
    source: str
    notes: tuple[Note, ...] = ()
