"""Short ways to read a table in a test, and the forms that people save one in."""

import csv
import gzip
import io
import json

import openpyxl
import pandas as pd
import polars as pl

from stats_engine.options.reading import MatrixOptions, ReadOptions
from stats_engine.runtime import Limits
from stats_engine.tables.complexity import complexity_of
from stats_engine.tables.matrix import read_matrix
from stats_engine.tables.read import read_table


def table(source, limits=None, **options):
    source = source.encode() if isinstance(source, str) else source
    return read_table(source, ReadOptions.parse(options), limits or Limits())


def column(cells, **options):
    """The column that these cells make in a CSV file."""
    return table(text([["x", "y"], *([cell, 1] for cell in cells)]), **options).columns[0]


def matrix(source, only=None, limits=None, **options):
    source = source.encode() if isinstance(source, str) else source
    options, limits = MatrixOptions.parse(options), limits or Limits()
    return read_matrix(read_table(source, options, limits), options, limits, only=only)


def simplest_first(source, complexity=None, **options):
    scores = matrix(source, **options)
    values = complexity_of(scores, complexity).values
    return [scores.models[position] for position in values.argsort(kind="stable")]


def codes(result):
    return [note.code for note in result.notes]


def text(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return out.getvalue()


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0])


def _floats(rows, spell):
    return [[spell(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]


def _commas(rows):
    return _floats(rows, lambda value: f"{value:,}".translate(str.maketrans(",.", ".,")))


def _records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def _markdown(rows):
    lines = ["| " + " | ".join(map(str, row)) + " |\n" for row in rows]
    return "".join([lines[0], "|---" * len(rows[0]) + "|\n", *lines[1:]])


def _footer(rows):
    means = frame(rows).mean(numeric_only=True).round(4)
    return ["Mean", *(means.get(name, "") for name in rows[0][1:])]


#: Each takes a header and rows whose first column holds labels.
FORMS = {
    "csv": text,
    "tabs": lambda rows: text(rows, delimiter="\t"),
    "semicolons": lambda rows: text(rows, delimiter=";"),
    "decimal commas": lambda rows: text(_commas(rows), delimiter=";"),
    "quoted decimal commas": lambda rows: text(_commas(rows)),
    "thousands marks": lambda rows: text(_floats(rows, "{:,}".format)),
    "exponents": lambda rows: text(_floats(rows, "{:.17E}".format)),
    "typographic minus": lambda rows: text(_floats(rows, lambda v: str(v).replace("-", "\u2212"))),
    "all quoted": lambda rows: text(rows, quoting=csv.QUOTE_ALL),
    "padded": lambda rows: text([[f" {cell}  " for cell in row] for row in rows]),
    "windows": lambda rows: text(rows, lineterminator="\r\n").encode("cp1252"),
    "old mac": lambda rows: text(rows, lineterminator="\r"),
    "no last line end": lambda rows: text(rows).rstrip(),
    "byte-order mark": lambda rows: text(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: text(rows, delimiter="\t").encode("utf-16"),
    "title": lambda rows: "Results, second try\n\n" + text(rows),
    "export details": lambda rows: "Exported:,2026-01-05\nBy:,the nightly run\n" + text(rows),
    "comments": lambda rows: "# seed 1, no tuning, as before\n" + text(rows) + "# done, at last\n",
    "excel hint": lambda rows: "sep=;\n" + text(rows, delimiter=";"),
    "empty rows": lambda rows: text([*rows[:3], [], [""] * len(rows[0]), *rows[3:], [], []]),
    "empty columns": lambda rows: text([["", *row[:2], "", *row[2:], ""] for row in rows]),
    "units": lambda rows: text([rows[0], ["", *["[-]"] * (len(rows[0]) - 1)], *rows[1:]]),
    "mean row": lambda rows: text([*rows, _footer(rows)]),
    "footnote": lambda rows: text(rows) + "\nSource: our own runs\n",
    "code fence": lambda rows: f"```csv\n{text(rows)}```\n",
    "markdown": _markdown,
    "saved index": lambda rows: frame(rows).to_csv(),
    "r row names": lambda rows: text([rows[0], *([n, *r] for n, r in enumerate(rows[1:], 1))]),
    "gzip": lambda rows: gzip.compress(text(rows).encode()),
    "xlsx": lambda rows: workbook(scores=rows),
    "xlsx with a title": lambda rows: workbook(
        about=[["Read me"]], scores=[["Results"], [], *([None, *row] for row in rows)]
    ),
    "xlsx of text": lambda rows: workbook(scores=_commas(rows)),
    "parquet": lambda rows: frame(rows).to_parquet(),
    "json columns": lambda rows: json.dumps(frame(rows).to_dict("list")),
    "json records": lambda rows: json.dumps(_records(rows), indent=1),
    "json rows": json.dumps,
    "json split": lambda rows: json.dumps(frame(rows).to_dict("split")),
    "json nested": lambda rows: json.dumps(frame(rows).to_dict()),
    "json by index": lambda rows: json.dumps(frame(rows).to_dict("index")),
    "json wrapped": lambda rows: json.dumps({"seed": 1, "results": _records(rows)}),
    "json lines": lambda rows: "\n".join(map(json.dumps, _records(rows))),
    "pandas": frame,
    "pandas nullable": lambda rows: frame(rows).convert_dtypes(),
    "polars": lambda rows: pl.DataFrame(_records(rows)),
    "map": lambda rows: frame(rows).to_dict("list"),
    "record array": lambda rows: frame(rows).to_records(index=False),
}
