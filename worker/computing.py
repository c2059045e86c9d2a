"""A job's computation, as it runs in the child process."""

import gc
import json

from stats_engine.jobs import OPTIONS, Kind, run
from stats_engine.runtime import Limits, Runtime
from worker.child import report_progress
lazy from stats_engine import reports


def compute(
    kind: Kind, options: str, sources: list[bytes], limits: Limits, threads: int
) -> tuple[str, str]:
    """The result's JSON, and the names of its tables and plots."""
    runtime = Runtime(limits, threads, report_progress)
    result = run(sources, OPTIONS[kind].parse(json.loads(options)), runtime)
    outputs = [
        *(f"tables/{name}.csv" for name in reports.table_names(result)),
        *(f"plots/{name}.svg" for name in reports.plot_names(result)),
    ]
    return result.model_dump_json(), " ".join(outputs)


def warm_up() -> None:
    """Load what a job needs, by running a tiny one."""
    matrix = b"a,b,c\n1.1,2.3,3.2\n1.4,2.1,3.9\n1.2,2.8,3.3\n1.7,2.2,3.5\n"
    compute("compare", '{"better": "lower"}', [matrix], Limits(), 1)
    gc.freeze()
