"""Time every job and family through the library, HTTP and the command line, beside its peers.

python -m benchmarks.speed [PART ...]

Everything, the server included, is pinned to one core, except in the parts `scale`, `reading`
and `serving`. Linux only.
"""

import contextlib
import json
import os
import subprocess
import sys
import warnings
from functools import partial

from threadpoolctl import threadpool_limits

import stats_engine
from benchmarks import workloads
from benchmarks.scaling import COLUMNS, CORES, one_against_two
from benchmarks.timing import duration, print_table, seconds, seconds_each, versus_floor
from stats_engine.jobs import OPTIONS, run
from stats_engine.runtime import Runtime
from tests.servers import LEANPICK, embedded, scratch_folder

# VmHWM starts afresh in a new program, where getrusage's peak is inherited from this process.
_PEAK_OF_A_FIT = """
import re, sys, time, stats_engine
start = time.perf_counter()
stats_engine.fit(sys.argv[1], target="y")
peak = re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]
print(time.perf_counter() - start, peak)
"""


@contextlib.contextmanager
def one_core():
    os.sched_setaffinity(0, CORES[:1])
    try:
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        os.sched_setaffinity(0, CORES)


def process(*command):
    return partial(subprocess.run, list(map(str, command)), capture_output=True, check=True)


def rows_of(load, site):
    body = load.frame.to_csv(index=False).encode()
    (path := site.folder / "table.csv").write_bytes(body)

    def over_http():
        query = load.options | {"wait": 300}
        reply = site.client.post(f"/v1/jobs/{load.kind}", params=query, content=body)
        assert json.loads(reply.content)["status"] == "succeeded"

    def command():
        flags = [f"--{name}={value}" for name, value in load.options.items()]
        done = subprocess.run([LEANPICK, load.kind, path, *flags], capture_output=True)
        assert done.returncode in (0, 1, 3), done.stderr

    call = partial(getattr(stats_engine, load.kind), load.frame, **load.options)
    rivals = [peer.run for peer in load.peers]
    in_library, by_http, by_command, *times = seconds_each(call, over_http, command, *rivals)
    for peer, theirs in zip(load.peers, times, strict=True):
        script = f"import sys, pandas, {peer.modules}; pandas.read_csv(sys.argv[1])"
        as_script = theirs + seconds(process(sys.executable, "-c", script, path), budget=0.5)
        yield [
            load.name,
            peer.name,
            duration(theirs),
            f"{duration(in_library)}, {theirs / in_library:,.1f}x",
            versus_floor(theirs / in_library, peer.floor),
            f"{duration(by_http)}, {theirs / by_http:,.1f}x",
            f"{duration(by_command)}, {as_script / by_command:,.1f}x",
        ]


def races(groups):
    header = ["Work", "Peer", "Peer's time", "Library", "Floor", "HTTP", "Command"]
    with one_core(), embedded() as site:
        loads = (load for group in groups for load in workloads.GROUPS[group]())
        print_table(header, (row for load in loads for row in rows_of(load, site)))


def scale():
    def logistic(rows):
        return workloads.two_classes(rows).round(5)

    def growth(name, make, rows):
        with scratch_folder() as folder:
            make(rows).to_csv(path := folder / "table.csv", index=False)
            time, peak = process(sys.executable, "-c", _PEAK_OF_A_FIT, path)().stdout.split()
        return name, f"{rows:,}", duration(float(time)), f"{int(peak) / 1024:,.0f} MiB"

    sizes = [("polynomial", workloads.curve, rows) for rows in (100_000, 1_000_000)]
    sizes += [("BIC, 45 features", logistic, rows) for rows in (50_000, 500_000)]
    print_table(["From a CSV file", "Rows", "Time", "Peak memory"], (growth(*s) for s in sizes))

    def cores(name, frame, **options):
        job = partial(run, [frame], OPTIONS["fit"].parse({"target": "y", **options}))

        def on(count):
            os.sched_setaffinity(0, CORES[:count])
            job(Runtime(threads=count))

        cells = one_against_two(partial(on, 1), partial(on, 2))
        os.sched_setaffinity(0, CORES)
        return name, *cells

    def jobs():
        yield cores("polynomial, 1,000,000 rows", workloads.curve(1_000_000))
        for rows in (100_000, 1_000_000):
            yield cores(f"rbf, {rows:,} rows", workloads.curve(rows), family="rbf")
        yield cores(
            "tree, 20,000 x 10", workloads.with_features(20_000, classes=True), family="tree"
        )
        yield cores("BIC, 500,000 x 45", logistic(500_000))

    print_table(["One job", "One core", "Two", *COLUMNS], jobs())


if __name__ == "__main__":
    others = ("scale", "reading", "serving")
    parts = sys.argv[1:] or [*workloads.GROUPS, *others]
    if unknown := set(parts).difference(workloads.GROUPS, others):
        sys.exit(f"Unknown parts {unknown}. Choose from: {', '.join([*workloads.GROUPS, *others])}")
    if groups := [part for part in parts if part in workloads.GROUPS]:
        races(groups)
    if "scale" in parts:
        scale()
    for module in ("reading", "serving"):
        if module in parts:
            subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=True)
