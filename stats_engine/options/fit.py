"""The options of `fit`."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from stats_engine.options.base import InferenceOptions, Names, RuleName
from stats_engine.options.reading import ReadOptions

type Task = Literal["regression", "classification"]
type FamilyName = Literal[
    "polynomial", "rbf", "linear", "logistic", "tree", "knn", "ridge", "lasso", "boosting"
]
type FitMetric = Literal["mse", "rmse", "mae", "log_loss", "error_rate", "accuracy", "brier", "auc"]

_SPELLINGS = {"roc_auc": "auc", "logloss": "log_loss", "brier_score": "brier"}


def _usual_spelling(name: Any) -> Any:
    return _SPELLINGS.get(name.lower(), name.lower()) if isinstance(name, str) else name


class FitOptions(ReadOptions, InferenceOptions):
    target: str = Field(description="The column to predict.")
    features: Names | None = Field(
        None, description="The candidate columns (default: all the others)."
    )
    keep: Names = Field([], description="Columns that every model must have.")
    task: Task | None = Field(
        None,
        description="Default: classification for a text or two-valued target. Required for whole"
        " numbers with 3 to 10 values.",
    )
    family: FamilyName | None = Field(
        None,
        description="The ladder of models. Default: logistic for classes; for numbers, polynomial"
        " on one feature and linear on several.",
    )
    engine: Literal["repeated_measures", "bic"] | None = Field(
        None, description="Default: bic for logistic and linear, else repeated_measures."
    )
    design: Literal["bootstrap", "kfold", "holdout", "time_series"] | None = Field(
        None, description="The resampling to run (default: bootstrap; time_series with 'time')."
    )
    metric: Annotated[FitMetric | None, BeforeValidator(_usual_spelling)] = Field(
        None, description="The held-out score (default: mse; classes: log_loss)."
    )
    rule: RuleName = Field("guarded", description="The rule that selects.")
    min_complexity: int | None = Field(None, ge=0, le=10**6, description="The ladder's first rung.")
    max_complexity: int | None = Field(None, ge=0, le=10**6, description="The ladder's last rung.")
    resamples: int = Field(30, ge=2, description="How many resamples to score each rung on.")
    seed: int = Field(0, ge=0, lt=2**32, description="Fixes every random choice.")
    extrapolate: bool = Field(
        False, description="Also score held-out rows beyond a resample's training range."
    )
    group: str | None = Field(
        None, description="A column whose groups stay on one side of every split."
    )
    time: str | None = Field(None, description="A column that orders the rows.")
    criterion: Literal["bic", "aic"] = Field("bic", description="The BIC engine's criterion.")
    ranking: Literal["mutual_information", "given"] = Field(
        "mutual_information", description="How features are ordered; 'given' follows 'features'."
    )
    positive: str | None = Field(None, description="The positive class of a two-class target.")
