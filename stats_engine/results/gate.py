"""The result of `gate`.

A gap is in the metric's own units, signed so that positive means that the candidate is worse.
"""

from typing import Literal

from pydantic import Field

from stats_engine.options.base import Better
from stats_engine.results.base import Record, Result
from stats_engine.results.reading import MatrixReading

type Decision = Literal["pass", "fail", "inconclusive"]
#: From the decision that matters most.
GRAVEST_FIRST: tuple[Decision, ...] = ("fail", "inconclusive", "pass")


class Probabilities(Record):
    """Where the true gap lies. The three sum to 1."""

    better: float = Field(description="The candidate is better by more than the margin's size.")
    within: float = Field(description="The gap is within the margin, either way.")
    worse: float = Field(description="The gap is above the margin.")


class GapTest(Record):
    """The textbook two-sided test that the gap is zero. It decides nothing."""

    standard_error: float
    df: float
    t: float | None = Field(description="None when the standard error is zero.")
    p: float


class MetricVerdict(Record):
    """The decision on one metric."""

    name: str = Field(description="'score' where neither the table nor the options name it.")
    better: Better
    decision: Decision
    baseline: float = Field(description="The baseline's score.")
    candidate: float = Field(description="The candidate's score.")
    gap: float
    bounds: tuple[float, float] = Field(description="One-sided bounds on the gap, each 1 - alpha.")
    margin: float = Field(description="In the metric's units.")
    margin_share: str | None = Field(description="The margin as given, if that was a share.")
    probabilities: Probabilities
    p_fail: float = Field(description="The p-value that the gap is above the margin, after Holm.")
    test: GapTest
    rows: int
    method: str = Field(description="How the bounds were computed, as a noun phrase.")
    summary: str


class GateVerdict(Record):
    """The decision, with the figures of the metric that stands furthest from passing."""

    decision: Decision
    metric: str
    gap: float
    bounds: tuple[float, float]
    margin: float
    probabilities: Probabilities
    summary: str


class GateResult(Result):
    kind: Literal["gate"] = "gate"
    verdict: GateVerdict
    baseline: str = Field(description="The baseline's name.")
    candidate: str = Field(description="The candidate's name.")
    metrics: list[MetricVerdict]
    reading: MatrixReading | None = Field(description="None for predictions.")
