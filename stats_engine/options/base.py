"""What all jobs' options share, and the text forms that queries, forms and flags arrive in."""

import json
import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from stats_engine.errors import InputError, quote, suggest

type Better = Literal["lower", "higher"]
type DesignName = Literal["independent", "kfold", "holdout", "bootstrap", "time_series"]
type RuleName = Literal["guarded", "classic", "one_se", "best"]


def _as_names(value: Any) -> Any:
    """Accept `a,b` and, for names that hold a comma, the text of a JSON list."""
    if not isinstance(value, str):
        return value
    if value.startswith('["'):
        return json.loads(value)
    return [name.strip() for name in value.split(",") if name.strip()]


def _as_margin(value: Any) -> float | str:
    text = str(value).strip()
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise ValueError("should be a number in the metric's units, or a share such as 2%")
    return f"{number:.12g}%" if text.endswith("%") else number


Names = Annotated[list[str], BeforeValidator(_as_names)]
#: A number in the metric's units, or a share such as "2%".
Margin = Annotated[float | str, BeforeValidator(_as_margin)]


class Options(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Check options, given as text or as typed values, and raise InputError for bad ones."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = {str(fault["loc"][:1]): fault for fault in error.errors()[:20]}
            raise InputError(" ".join(cls._explain(fault) for fault in faults.values())) from None

    @classmethod
    def _explain(cls, fault: Mapping[str, Any]) -> str:
        message = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if not fault["loc"]:
            return str(message)
        name = str(fault["loc"][0])
        if name not in cls.model_fields:
            return f"Unknown option {quote(name)}. {suggest(name, cls.model_fields)}"
        if fault["type"] == "missing" and len(fault["loc"]) == 1:
            return f"Option '{name}' is required: {cls.model_fields[name].description}"
        return f"Option '{name}': {message}; got {quote(fault['input'])}."


class InferenceOptions(Options):
    """The options of every job."""

    alpha: float = Field(0.05, ge=1e-6, le=0.5, description="The significance level.")
    design: DesignName | None = Field(
        None, description="What the rows are: it sets the standard error of a gap."
    )
    folds: int | None = Field(
        None, ge=2, le=10**9, description="The folds in one round of cross-validation."
    )
    test_fraction: float | None = Field(
        None, ge=0, lt=1, description="The share of rows held out by one split (default 0.25)."
    )
    margin: Margin | None = Field(
        None,
        description="The largest gap that is still good enough: a number in the metric's units,"
        " or a share such as 2%.",
    )
