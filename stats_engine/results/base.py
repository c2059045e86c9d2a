"""What every result has."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from stats_engine.version import VERSION
lazy from stats_engine import predicting, reports
lazy from stats_engine.options.reading import ReadOptions
lazy from stats_engine.results.predictions import Predictions
lazy from stats_engine.runtime import Limits


class Record(BaseModel):
    """A frozen part of a result. It refuses NaN: what can't be computed is None, with a note."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


class Note(Record):
    """Something that was assumed, dropped or is doubtful."""

    code: str
    message: str


class Provenance(Record):
    version: str = VERSION
    input_sha256: str


class Result(Record):
    # Each kind narrows these two. They are declared here so that the JSON leads with them.
    kind: str
    verdict: Any
    schema_version: Literal[1] = 1
    #: Each option, as it was resolved.
    settings: dict[str, Any]
    notes: list[Note]
    provenance: Provenance

    def predict(self, data: Any, /, **options: Any) -> Predictions:
        """Apply a fit's selected model to a table. The options say how the table is read."""
        return predicting.predict(self, data, ReadOptions.parse(options), Limits())

    def __str__(self) -> str:
        return reports.render(self, "text")
