"""The result of the BIC engine."""

from typing import Literal

from stats_engine.results.base import Record, Result
from stats_engine.results.models import DataSample, FittedModel

Exclusion = Literal["redundant", "separated", "saturated"] | None
type Grade = Literal["uncertain", "weak", "positive", "strong", "very strong"]


class Scores(Record):
    """Scores on held-out rows: the first four for classes, the last two for numbers."""

    accuracy: float | None = None
    auc: float | None = None
    log_loss: float | None = None
    deviance: float | None = None
    mse: float | None = None
    r2: float | None = None


class BicModel(Scores):
    """One model, fitted on the training rows. Its scores are None when no rows are held out."""

    name: str
    #: The number of features; for a polynomial, the degree.
    complexity: int
    features: list[str]
    #: The rank of the design, intercept included, times the classes after the first.
    parameters: int
    loglik: float
    bic: float
    aic: float
    #: Its share of the ladder's evidence; None for an M3 that is no rung of the ladder.
    weight: float | None
    #: The classes are separated: `loglik` is a supremum, which no finite weights reach.
    separated: bool = False
    #: Why it takes no weight and can't be M1, if so.
    excluded: Exclusion = None
    converged: bool = True


class Validation(Scores):
    """A model against the intercept-only model, on rows that it was not fitted on.

    After `cross_validation` the scores are those of the whole procedure, ranking included.
    """

    method: Literal["holdout", "cross_validation"]
    rows: int
    #: Log-loss, or for numbers the mean squared error; and the intercept-only model's.
    loss: float
    null_loss: float
    #: One-sided, for an AUC above 0.5 or a correlation above 0.
    p: float
    ill_fitted: bool


class Finalist(BicModel):
    """M1, M2 or M3. `name` is that of its rung, or "stepwise"."""

    grade: Grade | None
    validation: Validation | None


class Step(Record):
    """One move on the way from M1 to M3, and the criterion after it."""

    action: Literal["add", "drop", "swap"]
    added: list[str]
    dropped: list[str]
    criterion: float


class RankedFeature(Record):
    name: str
    #: With the target, on the training rows, in nats.
    mutual_information: float
    #: It is named in `keep`.
    kept: bool


class BicVerdict(Record):
    #: "M3"; or, without evidence for it, the name of the rung that has no candidate feature.
    selected: str
    complexity: int
    features: list[str]
    summary: str


class BicResult(Result):
    kind: Literal["bic"] = "bic"
    verdict: BicVerdict
    #: The rung with the lowest criterion.
    m1: Finalist
    #: The rung with the best held-out score; None when no rows are held out.
    m2: Finalist | None
    #: M1, after adding or dropping one feature at a time while the criterion falls.
    m3: Finalist
    #: For "no candidate feature helps", allowing for the search: an upper bound.
    evidence_p: float
    steps: list[Step]
    models: list[BicModel]
    #: In the order in which they enter the ladder.
    ranking: list[RankedFeature]
    train_rows: int
    test_rows: int
    #: The verdict's model, refitted on all rows.
    model: FittedModel
    sample: DataSample | None
