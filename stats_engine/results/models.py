"""A selected model as plain JSON: enough to predict from, with nothing pickled.

A model's inputs are encoded in order: a number as (x - center) / scale, a category as one 0/1
column for each level after the first. A family turns those columns into a basis, and `weights`
gives the intercept and then one weight for each basis column. Numbers have one list of weights.
Classes have one for each class after the first, as log-odds against the first.
"""

from typing import Annotated, Any, Literal

from pydantic import Field

from stats_engine.results.base import Record


class NumberInput(Record):
    name: str
    #: A date counts days since 1970-01-01.
    kind: Literal["number", "date"]
    #: The training median, which stands in for a missing value.
    fill: float
    center: float
    scale: float
    #: The training range.
    low: float
    high: float
    #: What was written beside the numbers, such as % or kg.
    unit: str = ""
    #: The training table's decimal mark, if it showed one, and its separator, if it was text.
    decimal_mark: str | None = None
    separator: str | None = None
    #: Gaps between training values in which a fitted curve swings far from both ends.
    swings: list[tuple[float, float]] = []


class CategoryInput(Record):
    name: str
    kind: Literal["category"] = "category"
    #: Most frequent first; None is the missing value. An unseen level counts as the first.
    levels: list[str | None]
    #: Rare levels, which share one last column.
    pooled: list[str | None] = []


type Input = Annotated[NumberInput | CategoryInput, Field(discriminator="kind")]


class Coefficient(Record):
    """One term in the original units. Its error and interval ignore that the model was selected."""

    term: str
    #: With more than two classes, the class whose log-odds against the first this term enters.
    outcome: str | None = None
    estimate: float | None
    se: float | None = None
    interval: tuple[float, float] | None = None
    p: float | None = None
    odds_ratio: float | None = None
    odds_ratio_interval: tuple[float, float] | None = None


class BaseFit(Record):
    target: str
    #: For two classes, the second is the positive one.
    classes: list[str] | None
    rows: int
    inputs: list[Input]


class WeightedFit(BaseFit):
    weights: list[list[float]]
    coefficients: list[Coefficient] = []
    #: The residual sum of squares on all rows, for a numeric target.
    rss: float | None = None


class LinearModel(WeightedFit):
    """The basis is the encoded inputs themselves."""

    family: Literal["linear", "logistic", "ridge", "lasso"]
    #: The `alpha` of scikit-learn's Ridge, Lasso or (for classes) LogisticRegression.
    penalty: float | None = None
    #: False when the classes are separated: the weights classify, but estimate nothing.
    estimable: bool = True


class PolynomialModel(WeightedFit):
    """Basis column j is the Chebyshev polynomial of degree terms[j][1] in column terms[j][0]."""

    family: Literal["polynomial"] = "polynomial"
    degree: int
    terms: list[tuple[int, int]]


class RbfModel(WeightedFit):
    """The basis is exp(-|x - center|^2 / (2 width^2)) for each center."""

    family: Literal["rbf"] = "rbf"
    centers: list[list[float]]
    width: float


class Recipe(BaseFit):
    """A model too large to store: the scikit-learn class that builds it on the encoded inputs."""

    family: Literal["tree", "knn", "boosting"]
    estimator: str
    parameters: dict[str, Any]
    #: The estimator is fitted to (y - target_center) / target_scale.
    target_center: float = 0
    target_scale: float = 1

    def constructor(self) -> str:
        """The Python call that builds the estimator."""
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        return f"{self.estimator}({arguments})"


type FittedModel = Annotated[
    LinearModel | PolynomialModel | RbfModel | Recipe, Field(discriminator="family")
]


class DataSample(Record):
    """Rows spread over the range of a sole feature, kept for the plot of the fitted curve."""

    x: list[float]
    y: list[float]
