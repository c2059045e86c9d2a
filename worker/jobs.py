"""A job, and the words for its states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, Literal, Protocol

from stats_engine.jobs import JobOptions, Kind
from stats_engine.options.fit import FitOptions

type Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
type Lane = Literal["short", "medium", "long"]
type FailureCode = Literal[
    "invalid_input", "limit_exceeded", "out_of_memory", "out_of_time", "lost", "internal_error"
]

LANES: tuple[Lane, ...] = ("short", "medium", "long")
UNFINISHED: tuple[Status, ...] = ("queued", "running")


@dataclass(frozen=True)
class Job:
    """Times are seconds since 1970, by the database's clock."""

    id: str
    kind: Kind
    label: str | None
    status: Status
    progress: float
    created_at: float
    started_at: float | None
    finished_at: float | None
    error_code: FailureCode | None
    error_detail: str | None
    #: The result's tables and plots, such as "plots/gaps.svg", separated by spaces.
    outputs: str | None
    #: JSON text, which is passed on and never parsed. Lists of jobs leave it out.
    result: str | None = None

    @property
    def finished(self) -> bool:
        return self.status not in UNFINISHED


@dataclass(frozen=True)
class Submission:
    id: str
    owner: str
    kind: Kind
    lane: Lane
    label: str | None
    #: The options that were set, as JSON text.
    options: str
    sources: Sequence[IO[bytes]]
    idempotency_key: str | None


@dataclass(frozen=True)
class Claim:
    """The right to run a job. A later claim has a higher `attempt`, and voids this one."""

    id: str
    attempt: int
    kind: Kind
    options: str
    small_input: bytes | None


class JobFailure(Exception):
    """Work that gave no result, and why, in words for its owner."""

    def __init__(self, code: FailureCode, detail: str) -> None:
        super().__init__(code, detail)
        self.code: FailureCode = code
        self.detail = detail


class Queue(Protocol):
    """Carries ids to whatever runs jobs. It may lose or repeat one: the database is the truth."""

    def publish(self, job_id: str, lane: Lane) -> None:
        """Do its best, quickly, and never fail."""

    def depth(self, lane: Lane) -> int | None:
        """How many ids wait in a lane, or None if the queue can't be reached."""

    def close(self) -> None: ...


def choose_lane(options: JobOptions, input_bytes: int) -> Lane:
    """No fit shares a lane with a usual gate, and no long fit with a small one."""
    if not isinstance(options, FitOptions):
        return "short" if input_bytes <= 16 * 2**20 else "medium"
    small = input_bytes <= 256 * 2**10 and options.resamples <= 100
    return "medium" if small and options.family != "boosting" else "long"
