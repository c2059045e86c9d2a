"""How fast tables are read, and how time and memory grow: python -m benchmarks.reading"""

import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Race, duration, print_table, run_races, seconds
from stats_engine.options.reading import ReadOptions
from stats_engine.runtime import Limits
from stats_engine.tables.read import read_table

# In a process of its own, since pyarrow's memory is out of tracemalloc's sight. Linux only.
_PEAK_MEMORY = """
import re, sys
from stats_engine.tables.read import Limits, Path, ReadOptions, read_table
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
read_table(b"a,b\\n" + b"1.5,x\\n" * 5000, ReadOptions(), Limits())
before = peak()
read_table(sys.argv[1], ReadOptions(), Limits())
print((peak() - before) / 1024)
"""


def numbers(rows: int, columns: int = 45) -> pd.DataFrame:
    values = np.random.default_rng(0).normal(size=(rows, columns)).round(5)
    return pd.DataFrame(values).add_prefix("x")


def read(data: bytes) -> object:
    return read_table(data, ReadOptions(), Limits())


def race(work: str, frame: pd.DataFrame, **dialect: str) -> Race:
    data = frame.to_csv(index=False, **dialect).encode()
    return Race(
        work,
        "pandas.read_csv",
        partial(read, data),
        lambda: pd.read_csv(io.BytesIO(data), **dialect),
        floor=round(1 / 1.3, 2),
    )


def races() -> Iterator[Race]:
    large = numbers(100_000)
    yield race("Read a clean 100,000 x 45 CSV", large)
    mixed = large.mask(large > 2).assign(x0=np.resize(["north", "south", "east"], len(large)))
    yield race("The same with gaps, text and decimal commas", mixed, sep=";", decimal=",")
    yield race("Read a 100 x 1,000 CSV", numbers(100, 1000))
    yield race("Read a 30 x 25 CSV", numbers(30, 25))


def growth() -> Iterator[list[str]]:
    for rows in (50_000, 500_000):
        data = numbers(rows).to_csv(index=False).encode()
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, "table.csv")).write_bytes(data)
            peak = float(subprocess.check_output([sys.executable, "-c", _PEAK_MEMORY, path]))
        time = duration(seconds(partial(read, data)))
        yield [f"{rows:,} x 45", f"{len(data) / 2**20:.0f} MiB", time, f"{peak:.0f} MiB"]


if __name__ == "__main__":
    run_races(races())
    print_table(["CSV", "Size", "Time", "Peak memory added"], growth())
