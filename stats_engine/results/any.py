"""A result of any kind."""

from functools import cache
from typing import Annotated

from pydantic import Field, TypeAdapter, ValidationError

from stats_engine.errors import InputError
from stats_engine.results.bic import BicResult
from stats_engine.results.gate import GateResult
from stats_engine.results.repeated_measures import RepeatedMeasuresResult

type AnyResult = Annotated[
    RepeatedMeasuresResult | BicResult | GateResult, Field(discriminator="kind")
]


@cache
def _adapter() -> TypeAdapter[AnyResult]:
    return TypeAdapter(AnyResult)


def load_result(text: str | bytes) -> AnyResult:
    """Read a result back from its JSON."""
    try:
        return _adapter().validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        place = "".join(f" ({'.'.join(map(str, path))})" for path in [fault["loc"]] if path)
        raise InputError(f"This is not the JSON of a result: {fault['msg']}{place}.") from None
