"""Every LEANPICK_ setting of a server or a worker."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ByteSize, ConfigDict, Field, ValidationError, field_validator

from stats_engine.errors import InputError
from stats_engine.runtime import Limits
from worker.jobs import Lane

PREFIX = "LEANPICK_"
ENGINE_LIMITS = [field.name for field in dataclasses.fields(Limits)]

type Size = Annotated[ByteSize, Field(gt=0)]
type Seconds = Annotated[float, Field(gt=0)]
type Count = Annotated[int, Field(gt=0)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    database_url: str | None = Field(None, repr=False)
    broker_url: str | None = Field(None, repr=False)
    #: Each secret, and its owner.
    api_keys: dict[str, str] = Field({}, repr=False)

    #: The engine's limits that were set, by their names in `Limits`.
    engine_limits: dict[str, Size] = {}
    max_job_seconds: Seconds = 3600
    max_job_memory_bytes: Size = ByteSize(4 * 2**30)
    max_queued_jobs: Count = 10_000
    max_wait_seconds: Seconds = 300
    retention_seconds: Seconds | None = None

    cores: Count = os.process_cpu_count() or 1
    short_slots: int = Field(2, ge=0)
    medium_slots: int = Field(1, ge=0)
    long_slots: int | None = Field(None, ge=0)
    lease_seconds: float = Field(15, ge=1)
    shutdown_seconds: float = Field(8, ge=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @classmethod
    def from_environment(cls) -> Self:
        values: dict[str, Any] = dict(_variables())
        values["engine_limits"] = {name: values[name] for name in ENGINE_LIMITS if name in values}
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # The value stays out of the message, since it may be a secret.
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ").removeprefix("Input ")
            raise InputError(f"{PREFIX}{str(fault['loc'][-1]).upper()}: {reason}.") from None

    @field_validator("api_keys", mode="before")
    @classmethod
    def _split_keys(cls, text: str) -> dict[str, str]:
        owners: dict[str, str] = {}
        for number, entry in enumerate(text.split(","), 1):
            owner, _, secret = (part.strip() for part in entry.partition(":"))
            if not (owner and secret and secret.isascii()):
                raise ValueError(f"entry {number} should be owner:secret, with an ASCII secret")
            if owners.setdefault(secret, owner) != owner:
                raise ValueError(f"entry {number} repeats the secret of another owner")
        return owners

    @property
    def limits(self) -> Limits:
        return Limits(**{name: int(value) for name, value in self.engine_limits.items()})

    @property
    def slots(self) -> Mapping[Lane, int]:
        """How many jobs of each lane run at once."""
        long = self.cores if self.long_slots is None else self.long_slots
        return {"short": self.short_slots, "medium": self.medium_slots, "long": long}


def unknown_variables() -> list[str]:
    """The LEANPICK_ variables that nothing reads: likely misspelt."""
    known = {*Settings.model_fields, *ENGINE_LIMITS, "server", "api_key"}
    return [PREFIX + name.upper() for name in _variables() if name not in known]


def _variables() -> dict[str, str]:
    return {
        name.removeprefix(PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value.strip()
    }
