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

    def report(self, format: reports.Format = "text") -> str:
        """The report as `text`, `markdown`, a self-contained `html` page or a gate's `junit`."""
        return reports.render(self, format)

    def to_csv(self, name: str = "models") -> str:
        """A table as CSV text: `models`, `errors`, `pairs` or `coefficients`."""
        return reports.table_csv(self, name)

    def plot(self, name: str | None = None) -> reports.Plot:
        """A plot, by default the most telling one. A notebook shows it, and `save` writes it."""
        return reports.Plot(self, name)

    def __str__(self) -> str:
        return self.report().rstrip()

    def _repr_html_(self) -> str:
        return reports.notebook_html(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
