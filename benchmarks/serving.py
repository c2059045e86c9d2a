"""Time the service and the command line: latency, long polls, cancels, workers and memory.

python -m benchmarks.serving [latency] [start] [polls] [cancel] [workers] [memory]
"""

import contextlib
import http.client
import io
import json
import resource
import socket
import subprocess
import sys
import time
import warnings
from functools import partial

import pandas as pd
import psutil

from benchmarks.peers import with_autorank
from benchmarks.scaling import COLUMNS, one_against_two
from benchmarks.timing import (
    Race,
    duration,
    print_table,
    run_races,
    seconds_each,
)
from benchmarks.workloads import normal_matrix
from tests.servers import distributed, embedded, eventually, leanpick, scratch_folder
from tests.service import samples

MODES = {"embedded": embedded, "distributed": distributed}
# Skewed errors send autorank down its Friedman route, which is by far its quicker one.
MATRIX = samples.matrix()
AUTORANK_SCRIPT = """
import sys, autorank, pandas
autorank.autorank(pandas.read_csv(sys.argv[1]), order="ascending")
"""


def small_job(site, table=MATRIX):
    """A function that posts the matrix and reads its result, over one connection."""
    connection = http.client.HTTPConnection("127.0.0.1", site.api.port)

    def run():
        connection.request("POST", "/v1/jobs/compare?better=lower&wait=60", table)
        assert json.load(connection.getresponse())["status"] == "succeeded"

    for _ in range(50):
        run()
    return run


def latency():
    tables = {
        "30 x 25, normal": normal_matrix().to_csv(index=False).encode(),
        "30 x 25, skewed": MATRIX,
        "30 x 5, skewed": samples.matrix(models=5),
    }

    def races():
        for (mode, start), floor in zip(MODES.items(), (5, 4), strict=True):
            with start() as site:
                for shape, table in tables.items():
                    work = f"compare, {shape}, {mode}"
                    peer = partial(with_autorank, pd.read_csv(io.BytesIO(table)))
                    yield Race(work, "autorank in the process", small_job(site, table), peer, floor)

    with warnings.catch_warnings(action="ignore"):
        run_races(races())


def start():
    def command(*arguments):
        return lambda: leanpick(*arguments, check=True)

    def python(*arguments):
        return lambda: subprocess.run(
            [sys.executable, "-c", *arguments], capture_output=True, check=True
        )

    with scratch_folder() as folder, embedded() as site:
        (path := folder / "errors.csv").write_bytes(MATRIX)
        compare = ["compare", path, "--better", "lower"]
        script = python(AUTORANK_SCRIPT, path)
        run_races(
            [Race("`leanpick compare`", "a script with autorank", command(*compare), script, 2)]
        )
        commands = {
            '`python -c "import httpx"`': python("import httpx"),
            "`leanpick --help`": command("--help"),
            "`leanpick compare --server`, to its report": command(*compare, "--server", site.url),
        }
        rows = zip(commands, map(duration, seconds_each(*commands.values())), strict=True)
        print_table(["Whole process", "Time"], rows)


def polls(count=1000):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * count), hard))

    def row(mode):
        with MODES[mode]() as quiet, MODES[mode]() as site, contextlib.ExitStack() as open_polls:
            path, process = _running_job(site)
            process.suspend()  # The job stays running, and uses no core.
            open_polls.callback(site.client.delete, path)
            for _ in range(count):
                poll = socket.create_connection(("127.0.0.1", site.api.port))
                request = f"GET {path}?wait=300 HTTP/1.1\r\nHost: localhost\r\n\r\n"
                open_polls.enter_context(poll).sendall(request.encode())
            eventually(lambda: f"long_polls {count}.0" in site.client.get("/metrics").text)
            time.sleep(1)  # Each poll reads its job once before it sleeps.
            alone, beside = seconds_each(small_job(quiet), small_job(site), budget=5)
            return mode, duration(alone), duration(beside), f"{beside / alone:.2f}"

    print_table(["Small job", "Alone", f"Beside {count:,} long polls", "Ratio"], map(row, MODES))


def cancel():
    def row(mode):
        with MODES[mode]() as site:
            times = []
            for _ in range(5):
                path, process = _running_job(site)
                start = time.perf_counter()
                site.client.post(f"{path}/cancel")
                process.wait()
                times.append(time.perf_counter() - start)
            return mode, duration(max(times)), "1 s" + ("" if max(times) <= 1 else " **missed**")

    print_table(["From a cancel to the end of the work", "Slowest of 5", "Limit"], map(row, MODES))


def _running_job(site):
    """The path of a fit that would take minutes, and the process that computes it."""
    programs = site.workers or [site.api]
    small_job(site)  # so that the short lane's processes have all started
    before = {child for program in programs for child in program.descendants()}
    path = samples.endless_fit(site.client)
    samples.await_progress(site.client, path)
    (child,) = {child for program in programs for child in program.descendants()} - before
    return path, child


def workers(fits=20):
    tables = [samples.curve(seed, rows=20_000) for seed in range(fits)]

    def batch(site):
        replies = [samples.post(site.client, "fit", t, target="y", resamples=300) for t in tables]
        for reply in replies:
            job = site.client.get(reply.headers["Location"], params={"wait": 60}).json()
            assert job["status"] == "succeeded"

    settings = {"cores": 1, "short_slots": 0, "medium_slots": 0}
    with distributed(1, **settings) as lone, distributed(2, **settings) as pair:
        cells = one_against_two(partial(batch, lone), partial(batch, pair))
    name = f"{fits} fits, 20,000 rows, 300 resamples"
    print_table(["Batch", "One worker of one core", "Two", *COLUMNS], [[name, *cells]])


def memory(marks=(1000, 5000, 10_000)):
    def row(mode):
        with MODES[mode]() as site:
            run, sizes = small_job(site), []
            for number in range(1, marks[-1] + 1):
                run()
                if number in marks:
                    sizes.append(f"{_resident_bytes(site) / 2**20:.1f} MiB")
            return mode, *sizes

    print_table(["Resident memory", *(f"{mark:,} jobs" for mark in marks)], map(row, MODES))


def _resident_bytes(site):
    """Of all leanpick's processes."""
    return sum(
        process.memory_info().rss
        for program in (site.api, *site.workers)
        for process in (psutil.Process(program.process.pid), *program.descendants())
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (latency, start, polls, cancel, workers, memory)}
    for name in sys.argv[1:] or parts:
        parts[name]()
