"""What every result has."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from stats_engine.version import VERSION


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
    schema_version: Literal[1] = 1
    notes: list[Note]
    provenance: Provenance
