"""The result of `compare`, and of `fit` with the repeated-measures engine."""

from typing import Literal

from stats_engine.options.base import RuleName
from stats_engine.results.base import Record, Result
from stats_engine.results.models import DataSample, FittedModel
from stats_engine.results.reading import MatrixReading

#: The label column of a fit's `errors` table, by which `compare` knows to give the fit's verdict.
FIT_LABEL_COLUMN = "fit_resample"
#: More resamples of one data set are not more data, so they must not shrink the tolerance.
MOST_OVERLAPPING_ROWS = 30
#: On small or heavy-tailed data one standard error can be a tenth of the error, which is not close.
LARGEST_SHARE = 0.02

TestName = Literal["corrected_t", "newey_west_t", "paired_t", "wilcoxon", "nemenyi"]


class Verdict(Record):
    selected: str
    complexity: int | float
    best: str
    #: The models that the rule found adequate, simplest first.
    kept: list[str]
    summary: str


class ModelRow(Record):
    name: str
    complexity: int | float
    mean: float
    #: sd / sqrt(rows), counting at most 30 rows where they overlap.
    se: float
    #: 1 is the best rank.
    mean_rank: float
    #: How much worse the mean is than the best model's: never negative, whatever the direction.
    gap: float
    #: The gap's 1 - alpha interval under the design; with a margin, its one-sided bounds.
    gap_interval: tuple[float, float]
    #: The rule's test against the best model, before and after the adjustment for many models.
    p: float
    p_adjusted: float
    kept: bool
    reason: str


class Mauchly(Record):
    w: float
    p: float


class Anova(Record):
    f: float | None
    df1: int
    df2: int
    p: float
    epsilon_gg: float | None
    p_gg: float


class Friedman(Record):
    chi2: float
    p: float


class PairedT(Record):
    p: float
    p_holm: float


class ClassicTests(Record):
    """Every test of the classic procedure, with no correction for overlapping rows."""

    route: Literal["anova", "friedman"]
    shapiro_p: dict[str, float | None]
    mauchly: Mauchly | None
    anova: Anova
    friedman: Friedman
    critical_difference: float
    paired_t_vs_best: dict[str, PairedT]
    nemenyi_vs_best: dict[str, float]


class ScoreTable(Record):
    """A fit's matrix: for each resample, one score per entry of `models`."""

    resamples: list[str]
    values: list[list[float]]


class RepeatedMeasuresResult(Result):
    kind: Literal["repeated_measures"] = "repeated_measures"
    verdict: Verdict
    #: What each rule selects.
    rules: dict[RuleName, str]
    #: Simplest first.
    models: list[ModelRow]
    tests: ClassicTests
    #: The test behind the models' `p`.
    test: TestName
    #: The rows of the matrix.
    rows: int
    #: The largest gap that the rule allows: the margin, the best model's `se`, or less for a fit.
    tolerance: float | None
    #: compare: how the table was read, and where the order of complexity came from.
    table: MatrixReading | None = None
    complexity_from: str | None = None
    #: fit: the selected model refitted on all rows, the matrix, and rows to plot.
    model: FittedModel | None = None
    errors: ScoreTable | None = None
    sample: DataSample | None = None
