"""A matrix of scores: one row per resample, one column per model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from stats_engine.arrays import Floats
from stats_engine.options.base import Better, DesignName
from stats_engine.results.base import Note
from stats_engine.results.reading import MatrixReading

#: Columns that describe the models, each with one text per model. None: it doesn't apply.
type Traits = Mapping[str, Sequence[str | None]]


@dataclass(frozen=True)
class ShownDesign:
    """What the table itself shows about its rows."""

    name: DesignName | None = None
    folds: int | None = None
    #: The rows carry names of their own (data sets, subjects), not a counter.
    named_rows: bool = False
    test_fraction: float | None = None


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
    #: The metrics that the table itself names; empty if its scores have no name.
    metrics: tuple[str, ...] = ()
    traits: Traits = field(default_factory=dict)
    #: The traits that a search varied, if the models are the points of a grid.
    grid: tuple[str, ...] = ()
    #: The models were a JSON object's keys, which a client may have sorted.
    keyed: bool = False
    #: A long table whose rows are in no order, so that the order of its models says little.
    shuffled: bool = False
    #: For scikit-learn's export, each model's row in cv_results_.
    source_rows: tuple[int, ...] = ()
    #: Which scores are better by the metric's name and their sign, whatever `better` says.
    implied: Better | None = None


@dataclass(frozen=True)
class Complexity:
    #: One finite number per model of the matrix; smaller is simpler.
    values: Floats
    #: Where the order came from, in a few words.
    source: str
    notes: tuple[Note, ...] = ()
