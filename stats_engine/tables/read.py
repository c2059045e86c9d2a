"""Any source in, a table out."""

import csv
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from stats_engine.options.reading import ReadOptions
from stats_engine.runtime import Limits
from stats_engine.tables.table import Column, Table


def read_table(source: Any, options: ReadOptions, limits: Limits) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        source = Path(source).read_bytes()
    if isinstance(source, bytes):
        header, *rows = csv.reader(source.decode().splitlines())
        pairs = list(zip(header, zip(*rows, strict=True), strict=True))
    elif isinstance(source, Mapping) or hasattr(source, "columns"):
        pairs = [(name, source[name]) for name in getattr(source, "columns", source)]
    else:
        pairs = [(str(i + 1), cells) for i, cells in enumerate(np.asarray(source).T)]
    columns = tuple(_column(str(name), list(cells)) for name, cells in pairs)
    content = source if isinstance(source, bytes) else b"".join(c.values.tobytes() for c in columns)
    return Table(columns, hashlib.sha256(content).hexdigest())


def _column(name: str, cells: list[Any]) -> Column:
    cells = [None if cell in ("", "NA") else cell for cell in cells]
    try:
        return Column(name, "number", np.array(cells, dtype=float))
    except ValueError:
        levels = {c: i for i, c in enumerate(dict.fromkeys(c for c in cells if c is not None))}
        codes = np.array([levels.get(cell) for cell in cells], dtype=float)
        return Column(name, "text", codes, tuple(map(str, levels)))
