"""What the host of a job decides, as opposed to its caller: limits, cores and progress."""

from collections.abc import Callable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Limits:
    max_input_bytes: int = 256 * 2**20  # also once decompressed
    max_cells: int = 50_000_000
    max_models: int = 2_000
    max_resamples: int = 10_000


@dataclass(frozen=True)
class Runtime:
    limits: Limits = Limits()
    #: Threads that one job may use; None means every core. No result depends on it.
    threads: int | None = None
    #: Called from the job's own thread with the share of the work that is done, 0 to 1.
    progress: Callable[[float], None] = lambda share: None

    def quiet(self) -> Runtime:
        """For a step whose own progress is not the job's."""
        return replace(self, progress=lambda share: None)
