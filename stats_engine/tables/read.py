"""Any source in, a table out."""

import hashlib
import io
import os
import re
from pathlib import Path
from typing import Any
lazy import gzip
lazy import zlib
lazy from concurrent.futures import ThreadPoolExecutor

import numpy as np
lazy import charset_normalizer

from stats_engine.errors import InputError, quote
from stats_engine.options.reading import ReadOptions
from stats_engine.parallel import map_in_order
from stats_engine.runtime import Limits, Runtime
from stats_engine.tables.assemble import Sheet, assemble, check_size
from stats_engine.tables.cells import Cells, Texts
from stats_engine.tables.table import Table, Training
lazy from stats_engine.tables.arrow import read_parquet
lazy from stats_engine.tables.delimited import read_delimited
lazy from stats_engine.tables.objects import read_json, read_object
lazy from stats_engine.tables.workbook import read_workbook

_JSON = re.compile(
    rb'\s*+(?:(?:```\w*|//.*|/\*.*)++\s++)?(?:\{\s*["}\']|\[\s*(?:[\[{"\]]|[-\d][-+\d.eE]*\s*,))'
)
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAVE_AS = "Save it as CSV, xlsx, Parquet or JSON."


def read_table(
    source: Any, options: ReadOptions, limits: Limits, *, training: Training | None = None
) -> Table:
    """Read bytes, a path, a data frame, an array, a map of columns or a fitted search.

    With `training`, the source holds new rows for a model.
    """
    if isinstance(source, str | os.PathLike):
        source = _read_file(source, limits)
    elif isinstance(source, io.IOBase):
        content = source.read(limits.max_input_bytes + 1)
        source = content.encode() if isinstance(content, str) else content
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
        check_size(len(data), limits)
        if len(data) < 2**22:
            sheet = _read_bytes(data, options, limits, training)
            digest = hashlib.sha256(data).hexdigest()
        else:
            with ThreadPoolExecutor(1) as pool:
                hashing = pool.submit(hashlib.sha256, data)
                sheet = _read_bytes(data, options, limits, training)
                digest = hashing.result().hexdigest()
    else:
        sheet = read_object(source, options, limits)
        sheet.keyed = False  # in Python, the order is the user's own
        digest = _digest(sheet)
    return assemble(sheet, digest, options, limits, training)


def _read_file(path: str | os.PathLike[str], limits: Limits) -> bytes:
    try:
        check_size(Path(path).stat().st_size, limits)
        with Path(path).open("rb") as file:
            return file.read(limits.max_input_bytes + 1)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        hint = " A str is taken as a path; pass a table's text as bytes." * ("\n" in str(path))
        raise InputError(f"The file {quote(path, 200)} can't be read: {reason}.{hint}") from None


def _read_bytes(
    data: bytes, options: ReadOptions, limits: Limits, training: Training | None
) -> Sheet:
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.max_input_bytes + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"The gzip file is damaged or cut short: {error}.") from None
        check_size(len(data), limits, " once decompressed")
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, options, limits)
    if options.sheet is not None:
        raise InputError("'sheet' is set, but the input is not an xlsx workbook.")
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or b"\x15" in data[4:6]):
        return read_parquet(data, limits)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"The input is an old (xls) or password-protected workbook. {_SAVE_AS}")

    # What decodes decides, UTF-8 first. The library's ranking is not used, so it samples one byte.
    matches = charset_normalizer.from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    decoded = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if decoded is not None and (decoded.encoding != "utf_8" or decoded.bom):
        data = str(decoded).encode()
    if decoded is None or len(re.findall(rb"[\0-\x08]", data[:2000])) > len(data[:2000]) // 50 + 1:
        raise InputError(
            "The input is not text in UTF-8, UTF-16 with a byte-order mark, or Windows-1252."
            f" {_SAVE_AS}"
        )
    if not data or data.isspace():
        raise InputError("The input is empty.")
    if _JSON.match(data):
        return read_json(str(decoded), options, limits)
    if re.match(rb"(?i)\s*<(?:!doctype|html|\?xml)", data):
        raise InputError(f"The input is a web page or XML, not a table. {_SAVE_AS}")
    del decoded
    return read_delimited(data, options, limits, training)


def _digest(sheet: Sheet) -> str:
    """Of the names and of each column's own digest, so that the cores can share a large table."""

    def of_column(cells: Cells) -> bytes:
        if isinstance(cells, Texts):
            return hashlib.sha256(repr(cells.texts).encode() + cells.codes.tobytes()).digest()
        return hashlib.sha256(np.ascontiguousarray(cells).view(np.uint8).data).digest()

    rows = len(sheet.columns[0]) if sheet.columns else 0
    digests = map_in_order(of_column, sheet.columns, Runtime(), task_size=rows)
    return hashlib.sha256(repr(sheet.names).encode() + b"".join(digests)).hexdigest()
