"""The options of `gate`."""

import json
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from stats_engine.errors import quote
from stats_engine.options.base import Better, InferenceOptions, Margin, Options
from stats_engine.options.reading import MatrixOptions

_HOW_TO_PICK_A_MARGIN = (
    "It is how much worse than the baseline the candidate may be: a number in the metric's units"
    " (0.005 is half a point of an accuracy between 0 and 1), a share of the baseline's score (2%),"
    " 0 to demand proof that it is no worse, or a negative number to demand an improvement. Pick"
    " the largest loss that you would not roll a release back for."
)


class MetricRule(Options):
    """One metric that the candidate must pass."""

    name: str = Field(min_length=1)
    better: Better | None = Field(None, description="Required unless the metric is a known one.")
    margin: Margin | None = Field(None, description="Default: the option 'margin'.")


def _as_rule(text: str) -> dict[str, str]:
    name, *parts = (part.strip() for part in text.split(":"))
    fields = {"better" if part in ("lower", "higher") else "margin": part for part in parts}
    if len(fields) < len(parts):
        raise ValueError("each should be NAME:MARGIN or NAME:MARGIN:BETTER, as in cost:2%:lower")
    return {"name": name, **fields}


def _as_rules(value: Any) -> Any:
    """Accept `auc:0.01,cost:2%:lower`, a list of such items, or the text of a JSON list."""
    if isinstance(value, str):
        value = json.loads(value) if value.lstrip().startswith("[") else value.split(",")
    if not isinstance(value, list | tuple):
        return value
    return [_as_rule(item) if isinstance(item, str) else item for item in value]


class GateOptions(MatrixOptions, InferenceOptions):
    baseline: str | None = Field(
        None, description="The model in use. Required, unless each model has a file of its own."
    )
    candidate: str | None = Field(None, description="The model that is to replace the baseline.")
    metrics: Annotated[list[MetricRule] | None, BeforeValidator(_as_rules)] = Field(
        None,
        min_length=1,
        max_length=100,
        description="Several metrics, each with its margin and, if it is not a known one, its"
        " direction: auc:0.01,log_loss:2%,cost:5:lower.",
    )
    target: str | None = Field(
        None, description="The column of true values. With it, the models' columns are predictions."
    )
    positive: str | None = Field(
        None, description="The class that the predicted probabilities, and F1, are for."
    )
    threshold: float | None = Field(
        None,
        description="Scores above it predict the positive class (for probabilities: 0.5).",
    )
    group: str | None = Field(
        None, description="A column whose rows belong together, such as one patient's examples."
    )
    time: str | None = Field(None, description="A column that orders the rows into periods.")

    @property
    def rules(self) -> list[MetricRule]:
        """Each of `metrics`, with `better` and `margin` filled in from the options."""
        defaults = self.model_dump(include={"better", "margin"})
        return [
            rule.model_copy(update=defaults | rule.model_dump(exclude_none=True))
            for rule in self.metrics or ()
        ]

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.metrics and self.metric:
            raise ValueError("Set 'metric' or 'metrics', not both.")
        if not self.metrics and self.margin is None:
            raise ValueError(f"Option 'margin' is required. {_HOW_TO_PICK_A_MARGIN}")
        names = [rule.name for rule in self.rules]
        for rule in self.rules:
            if rule.margin is None:
                raise ValueError(
                    f"Metric {quote(rule.name)} needs a margin, as in auc:0.01."
                    f" {_HOW_TO_PICK_A_MARGIN}"
                )
            if names.count(rule.name) > 1:
                raise ValueError(f"'metrics' names {quote(rule.name)} twice.")
        for option in ("positive", "threshold"):
            if self.target is None and getattr(self, option) is not None:
                raise ValueError(f"'{option}' is for predictions, so it needs 'target'.")
        if self.group is not None and self.time is not None:
            raise ValueError(
                "Set 'group' or 'time', not both: 'group' if the candidate must hold for new"
                " groups, 'time' if for later periods."
            )
        return self
