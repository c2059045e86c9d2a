"""A table gives the same columns however it was saved."""

import hashlib
import io
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from stats_engine import InputError
from stats_engine.tables import delimited
from stats_engine.tables.numbers import shown_mark
from tests.tables.helpers import FORMS, codes, frame, table, text, workbook

PEOPLE = [
    ["name", "income", "change", "visits", "région", "joined"],
    ["Zoë", 1234.5, -0.25, 3, "north", "2024-01-05"],
    ["Ann", 98765.25, 1.125, 12, "south", "2024-02-29"],
    ["Bo", 999.75, -3.5, 0, "north", "2023-12-31"],
    ["Cy", 1200000.5, 0.001, 7, "east", "2024-03-01"],
    ["Di", 45.5, 2.0, 1, "south", "2024-03-02"],
]
EXPECTED = frame(PEOPLE)


@pytest.fixture(params=["small", "large"])
def either_parser(request, monkeypatch):
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE_ROWS", 0)


@pytest.mark.parametrize("form", FORMS)
def test_a_data_set_survives_resaving(form, either_parser):
    read = table(FORMS[form](PEOPLE))
    assert [column.name for column in read.columns] == PEOPLE[0]
    assert [c.kind for c in read.columns] == ["text", *["number"] * 3, "text", "date"]
    for column in read.columns:
        column.require_clean()
        cells = column.values.tolist() if column.kind == "number" else column.labels()
        assert cells == EXPECTED[column.name].tolist()


def test_places_are_lines_of_the_file(either_parser):
    read = table('Title\n\na,b,c\n1,"two\nlines",3\n\n4,x,5\n,,\n6,y,7\n')
    assert [read.place(row) for row in range(3)] == ["line 4", "line 7", "line 9"]
    assert codes(read) == ["title_skipped"]
    assert table(workbook(s=[[], ["a", "b"], [1, 2], [], [3, 4]])).place(1) == "row 5"
    assert table('{"a": 1}\n\n{"a": 2}\n').place(1) == "line 3"


def test_a_large_file_with_late_surprises():
    lines = [f"{n},{n / 8},{10**17 + n},{n % 3},{n}" for n in range(5000)]
    lines[4000] = f"4000,<5,{10**17 + 4000},,é"
    read = table(("a,b,id,c,d\n" + "\n".join(lines)).encode("cp1252"))
    a, b, identifiers, c, d = read.columns
    assert a.values.tolist() == list(range(5000))
    assert len(set(identifiers.labels())) == 5000
    assert np.flatnonzero(np.isnan(c.values)).tolist() == [4000]
    assert d.labels()[4000] == "é"
    with pytest.raises(InputError, match="'b', line 4002: '<5'"):
        b.require_clean()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "empty"),
        (" \n\n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b1,23,4", "--data-binary"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells, but there are 3"),
        ("a,b,c\n1,2,3\n4,5,6,7\n8,9,1\n2,3,4\n", "Line 3 has 4 cells"),
        ('a,b\n1,"x\n2,y\n3,z\n', "Line 2 .* quotation mark"),
        ("a,b,a \n1,2,3\n", "2 columns are named 'a'"),
        ("0.31,0.52\n0.33,0.51\n0.35,0.55\n", "no column names: line 1"),
        ("f1,0.31,0.52\nf2,0.33,0.51\nf3,0.35,0.55\n", "no column names: line 1"),
        ('{"a": [1], "a": [2]}', "key 'a' twice"),
        ('{"a": [1, 2], "b": [2]}', "'b' has 1 values"),
        ('{"a": [1, 2], "b": 3}', "'b' is not a list"),
        ('{"a": [1, 2,]}', "line 1, column"),
        ('// scores\n{"a": [1, 2]}', "JSON is not valid at line 1"),
        ("[[1, 2], [3]]", "Row 2"),
        ("[" * 200_000, "nested too deeply"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (b"PK\x03\x04 and so on", "xlsx"),
        (b"PAR1 and so on PAR1", "Parquet"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "xls"),
        ("a,b\n1,2\n".encode("utf-16-le"), "byte-order mark"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        (42, "not a table"),
        ({"a": pd.Series([1, 2]), "b": pd.Series([1, 2], index=[1, 0])}, "different indexes"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_refusals_name_their_cause(source, message, either_parser):
    with pytest.raises(InputError, match=message):
        table(source)


@pytest.mark.parametrize("names", ["1,2,10", "0,1,2", "0.001,0.01,0.1", "10,5,20"])
def test_numbers_can_be_names(names):
    read = table(f"{names}\n0.41523,0.21234,0.20312\n0.43221,0.22311,0.21923\n")
    assert [column.name for column in read.columns] == names.split(",")


def test_options_settle_the_header_and_the_separator():
    assert table("3,5\n4,6\n2,4\n", header=0).column("1", "x").values.tolist() == [5, 6, 4]
    assert table("3,5\n4,6\n2,4\n", header=1).column("5", "x").values.tolist() == [6, 4]
    assert table("a,b;c\n1,2;3\n", separator=",").columns[1].name == "b;c"


def test_other_shapes_of_text():
    assert table("a  b\n1.5   2\n 3 4\n").columns[1].values.tolist() == [2, 4]
    assert table("# a,b\n1,2\n3,4\n").columns[0].name == "a"
    assert table("score\n0,5\n0,25\n").columns[0].values.tolist() == [0.5, 0.25]
    assert table("Inputs,,Output\nx,z,y\n1,2,3\n4,5,6\n").columns[2].name == "y"
    assert table("'=a,b\n1,2\n").columns[0].name == "=a"


def test_a_gap_in_a_lone_column_keeps_its_row(either_parser):
    np.testing.assert_equal(table("a\n1\n\n3\n\n").columns[0].values, [1, np.nan, 3])


def test_sheets():
    book = workbook(old=[["a"], [1], [2]], new=[["b"], [3], [4]])
    assert table(book, sheet="NEW").columns[0].values.tolist() == [3, 4]
    with pytest.raises(InputError, match="several sheets: 'old', 'new'"):
        table(book)
    with pytest.raises(InputError, match="Did you mean 'new'"):
        table(book, sheet="news")


def test_a_workbook_keeps_its_errors_dates_and_merged_labels():
    book, out = openpyxl.Workbook(), io.BytesIO()
    day = pd.Timestamp("2024-01-05 12:00").to_pydatetime()
    for row in [["g", "x", "t"], ["a", 1.234, day], [None, "#DIV/0!", day], ["b", 3, day]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(out)
    groups, x, t = table(out.getvalue()).columns
    assert groups.labels() == ["a", "a", "b"]
    assert t.values[0] == 19727.5
    with pytest.raises(InputError, match="row 3: '#DIV/0!'"):
        x.require_clean()


def test_typed_sources_agree():
    data = pd.DataFrame(
        {
            "when": pd.to_datetime(["2024-01-05 01:00+01:00", None, "2024-01-06 13:00+01:00"]),
            "kind": pd.Categorical(["b", None, "a"], categories=["a", "unused", "b"]),
            "flag": pd.array([True, None, False]),
            "id": pd.array([2**62, None, 2**62 + 1], dtype="Int64"),
            "x": np.array([0.5, np.nan, 2], dtype=np.float32),
        }
    )
    for source in (data, data.to_parquet(), pl.from_pandas(data), data.to_csv()):
        assert [column.labels() for column in table(source).columns] == [
            ["2024-01-05", None, "2024-01-06T12:00:00"],
            ["b", None, "a"],
            ["True", None, "False"],
            [str(2**62), None, str(2**62 + 1)],
            ["0.5", None, "2"],
        ]
        assert table(source).columns[1].levels == ("b", "a")


def test_an_index_is_not_data_but_can_be_named():
    data = pd.DataFrame({"y": [1.0, 2.0]}, index=pd.Index([7, 9], name="dose"))
    for source in (data, data.to_parquet()):
        read = table(source)
        assert [column.name for column in read.columns] == ["y"]
        assert read.column("dose", "time").values.tolist() == [7, 9]
    assert [c.name for c in table("Unnamed: 0,x\n0,5\n1,6\n").columns] == ["x"]


def test_the_digest_follows_the_content(tmp_path):
    (path := tmp_path / "t.csv").write_text(text(PEOPLE), encoding="utf-8")
    assert table(path).sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert table(EXPECTED).sha256 == table(EXPECTED.copy()).sha256
    assert table(EXPECTED).sha256 != table(EXPECTED.replace("east", "west")).sha256
    assert table(np.eye(3)).sha256 != table(2 * np.eye(3)).sha256
    with pytest.raises(InputError, match="No such file"):
        table(tmp_path / "absent.csv")


def test_files_are_read_without_pandas(tmp_path):
    rows = [PEOPLE[0], *PEOPLE[1:] * 500, [""] * 5 + ["2024-01-01"]]
    (tmp_path / "1").write_text(FORMS["decimal commas"](rows), encoding="utf-8")
    (tmp_path / "2").write_text(FORMS["padded"](rows), encoding="utf-8")
    (tmp_path / "3").write_bytes(FORMS["parquet"](PEOPLE))
    (tmp_path / "4").write_bytes(FORMS["xlsx"](PEOPLE))
    script = """if True:
        import sys
        from stats_engine.tables.read import Limits, ReadOptions, read_table
        for path in sys.argv[1:]:
            read_table(path, ReadOptions(), Limits())
        sys.exit("pandas" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", script, *tmp_path.iterdir()], check=True)


@pytest.mark.parametrize("rows", [2, 20, 300])
@pytest.mark.parametrize("word", ["Pro™", "≥65", "Δt", "€uro", "é", "m²", "Köln"])
def test_valid_utf8_is_read_as_utf8(word, rows):
    source = text([[word, "age", "region"], *([word, 18 + n, "north"] for n in range(rows))])
    first = table(source).columns[0]
    assert (first.name, list(first.levels)) == (word, [word])


def test_header_counts_the_rows_of_a_list():
    rows = [["Pilot"], ["a", "b"], [1, 2], [3, 4]]
    assert table(rows, header=2).column("b", "x").values.tolist() == [2, 4]
    with pytest.raises(InputError, match="'header': row 5"):
        table(rows, header=5)


def test_a_line_of_one_label_is_a_row_with_gaps():
    read = table("fold,a,b\nf1,1,2\nf2\nf3,3,4\n")
    np.testing.assert_equal(read.columns[1].values, [1, np.nan, 3])


def test_thousands_marks_do_not_prove_a_decimal_point():
    assert shown_mark(["1.250.000", "1.250"]) is None
    assert shown_mark(["1.250.000", "1.25"]) == "."
