"""The options of `compare`."""

import json
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from stats_engine.options.base import InferenceOptions, RuleName
from stats_engine.options.reading import MatrixOptions


def _as_complexity(value: Any) -> Any:
    """Accept a map as the text of a JSON object, or as `small=1,large=20`."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("{"):
        return json.loads(value)
    if "=" in value:
        pairs = (item.rpartition("=") for item in value.split(","))
        return {name.strip(): number for name, _, number in pairs}
    return value


class CompareOptions(MatrixOptions, InferenceOptions):
    rule: RuleName = Field("guarded", description="The rule that selects.")
    complexity: Annotated[str | dict[str, float] | None, BeforeValidator(_as_complexity)] = Field(
        None,
        description="'order' (simplest first), a map from model to number such as a=1,b=20, or a"
        " column of the export, with a leading '-' if larger is simpler.",
    )
