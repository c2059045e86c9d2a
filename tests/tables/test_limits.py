"""Input past a limit is refused, however small it is packed."""

import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from stats_engine import LimitError
from stats_engine.runtime import Limits
from tests.tables.helpers import FORMS, matrix, table, workbook

SMALL = Limits(max_input_bytes=200_000)
ROWS = [["fold", "a", "b"], *([f"f{n}", n + 0.5, n + 0.25] for n in range(20))]


def parquet(columns, **options):
    pq.write_table(pa.table(columns), out := io.BytesIO(), compression="zstd", **options)
    return out.getvalue()


@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "json records", "pandas", "polars"])
def test_cells(form):
    source = FORMS[form](ROWS)
    assert table(source, Limits(max_cells=60)).row_count == 20
    with pytest.raises(LimitError, match="59 cells"):
        table(source, Limits(max_cells=59))


def test_bytes(tmp_path):
    (path := tmp_path / "large.csv").write_bytes(b"a,b\n" + b"1,2\n" * 50_000)
    for source in (path, path.read_bytes()):
        with pytest.raises(LimitError, match="200,000 bytes"):
            table(source, SMALL)


def test_columns_and_models():
    with pytest.raises(LimitError, match="columns"):
        table("," * 500_000 + "\n1\n")
    with pytest.raises(LimitError, match="3 models; the limit is 2"):
        matrix(np.eye(3), limits=Limits(max_models=2), better="lower")


def test_sparse_tables_are_measured_before_they_are_spread_out():
    limits = Limits(max_cells=10_000)
    with pytest.raises(LimitError, match="cells"):
        table(json.dumps([{f"k{n}": 1} for n in range(200)]), limits)
    rows = "".join(f"m{n // 2},f{n},1.5\n" for n in range(400))
    with pytest.raises(LimitError, match="cells"):
        matrix("model,dataset,error\n" + rows * 2, limits=limits)


@pytest.mark.parametrize(
    "pack",
    [
        lambda: gzip.compress(b"a,b\n" + b"1,2\n" * 10**6),
        lambda: workbook(s=[["a"], *([f"{n}" + "x" * 30_000] for n in range(10))]),
        lambda: parquet({"a": [f"{n}" + "x" * 10_000 for n in range(100)]}),
        lambda: parquet(
            {"a": ["x" * 10_000] * 100}, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY"
        ),
    ],
    ids=["gzip", "xlsx", "parquet", "parquet deltas"],
)
def test_what_grows_when_unpacked(pack):
    data = pack()
    assert len(data) < 20_000
    with pytest.raises(LimitError, match="once decompressed"):
        table(data, SMALL)


def test_repeated_text_in_parquet_stays_small():
    read = table(parquet({"a": ["x" * 10_000] * 1000}, row_group_size=300), SMALL)
    assert (read.row_count, len(read.columns[0].levels)) == (1000, 1)


def test_shared_text_in_a_workbook_counts_for_each_cell():
    cells = "".join(f'<row><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 100))
    with zipfile.ZipFile(out := io.BytesIO(), "w") as book:
        book.writestr("xl/workbook.xml", "<workbook/>")
        book.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 30_000}</t></si></sst>")
        book.writestr("xl/worksheets/sheet1.xml", f"<sheetData>{cells}</sheetData>")
    with pytest.raises(LimitError, match="once decompressed"):
        table(out.getvalue(), SMALL)


@pytest.mark.parametrize("cell", ["XFD1048576", "AN1000000"])
def test_a_far_away_cell(cell):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[cell] = "a", 1
    book.save(out := io.BytesIO())
    with pytest.raises(LimitError, match="far from the table"):
        table(out.getvalue())
