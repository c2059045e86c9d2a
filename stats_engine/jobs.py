"""The three jobs by name: what the library, the command line and the workers all call."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from stats_engine.errors import InputError
from stats_engine.options.compare import CompareOptions
from stats_engine.options.fit import FitOptions
from stats_engine.options.gate import GateOptions
from stats_engine.runtime import Runtime
lazy from stats_engine.comparing import run_compare
lazy from stats_engine.fitting import run_fit
lazy from stats_engine.gating.job import run_gate
lazy from stats_engine.results.any import AnyResult

type Kind = Literal["compare", "fit", "gate"]
type JobOptions = CompareOptions | FitOptions | GateOptions

OPTIONS: Mapping[Kind, type[JobOptions]] = {
    "compare": CompareOptions,
    "fit": FitOptions,
    "gate": GateOptions,
}


def run(sources: Sequence[Any], options: JobOptions, runtime: Runtime) -> AnyResult:
    """Run the job that `options` belongs to. Only a gate takes two sources, baseline first."""
    if isinstance(options, GateOptions):
        return run_gate(sources, options, runtime)
    if len(sources) != 1:
        raise InputError(f"This job takes one table; got {len(sources)}.")
    if isinstance(options, FitOptions):
        return run_fit(sources[0], options, runtime)
    return run_compare(sources[0], options, runtime)
