"""What a column's cells are taken for."""

import numpy as np
import pandas as pd
import pytest

from stats_engine import InputError
from tests.tables.helpers import codes, column, table, text


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "987", "1,000"], [1234.5, 987, 1000]),
        (["1.234,5", "987", "1.000"], [1234.5, 987, 1000]),
        (["1\u202f234,5", "12 000"], [1234.5, 12000]),
        (["1'234.5", "2"], [1234.5, 2]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1,5E-3", "2"], [0.0015, 2]),
        (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["\uff11\uff12", "+3", ".5"], [12, 3, 0.5]),
        (["1", "NA", "n/a", "-", "None", "?", "#N/A", "null", "2"], [1, *[np.nan] * 7, 2]),
    ],
)
def test_numbers(cells, values):
    read = column(cells)
    read.require_clean()
    assert read.kind == "number"
    np.testing.assert_equal(read.values, values)


def test_percentages_keep_their_scale():
    read = column(["93.1%", "7 %", "0"])
    assert read.percent
    assert read.values.tolist() == [93.1, 7, 0]


@pytest.mark.parametrize("stray", ["12 kg", "<5", "#DIV/0!", "inf", "1e999", "93%", "1,5", "10²"])
def test_a_stray_cell_is_refused_only_when_its_column_is_used(stray):
    read = table(text([["x", "y"], [1.5, 1], [2.5, 2], [stray, 3], [4.5, 4]]))
    read.column("y", "target").require_clean()
    assert read.columns[0].kind == "number"
    with pytest.raises(InputError, match="Column 'x', line 4"):
        read.columns[0].require_clean()


def test_infinity_in_memory_is_refused_too():
    with pytest.raises(InputError, match="'x', row 2: '-inf'"):
        table({"x": [1, -np.inf]}).columns[0].require_clean()


def test_many_strays_beside_many_numbers_do_not_make_categories():
    assert column(["<5"] * 20 + ["6.1", "7.2", "8.3"]).fault


def test_categories_that_look_like_numbers():
    cells = ["0", "1", "3+", "01"]
    assert column(cells).labels() == cells
    assert column(cells, text_columns="X").levels == tuple(cells)
    assert column(["1_1", "1_2"]).kind == "text"
    assert column(["6 months", "1 year", "6 months"]).kind == "text"


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        ('x,y\n"1,234",1\n"2,500",2\n', {"decimal": "point"}, [1234, 2500]),
        ("x;y\n1,234;1\n2,500;2\n", {"decimal": "comma"}, [1.234, 2.5]),
        ("x;y\n1.234;1\n950;2\n", {"decimal": ","}, [1234, 950]),
        ("x,y\n01/02/1970,1\n01/03/1970,2\n", {"date_order": "dmy"}, [31, 59]),
        ("x,y\n01/02/1970,1\n01/03/1970,2\n", {"date_order": "mdy"}, [1, 2]),
    ],
)
def test_what_is_ambiguous_names_its_option(source, options, expected):
    with pytest.raises(InputError, match=f"line 2.*'{next(iter(options))}'"):
        table(source).columns[0].require_clean()
    settled = table(source, **options).columns[0]
    settled.require_clean()
    assert settled.values.tolist() == expected


def test_other_columns_show_the_decimal_mark():
    assert table("x;y\n1.234;0,5\n2.500;1\n").columns[0].values.tolist() == [1234, 2500]
    assert table('x,y\n"1,234",0.5\n"2,500",1\n').columns[0].values.tolist() == [1234, 2500]
    assert table("x;y\n1.234;1\n2.500;2\n").columns[0].values.tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    "form",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%m/%d/%y", "%d-%b-%y"),
        *("%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p"),
    ],
)
def test_dates(form):
    moments = pd.to_datetime(["1999-03-04 00:10", "2024-12-31 15:30"])
    if "%M" not in form:
        moments = moments.normalize()
    read = column(moments.strftime(form))
    read.require_clean()
    assert read.kind == "date"
    assert read.values.tolist() == [moment.timestamp() / 86_400 for moment in moments]


@pytest.mark.parametrize(
    "cells", [["1970-01", "1970-04"], ["Jan 1970", "Apr 1970"], ["1970Q1", "1970-Q2"]]
)
def test_months_and_quarters(cells):
    assert column(cells).values.tolist() == [0, 90]


def test_an_impossible_date_is_a_stray():
    with pytest.raises(InputError, match="line 3: '2024-02-30' is not a date"):
        column(["2024-02-28", "2024-02-30", "2024-03-01"]).require_clean()


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["yes", " Yes", "no", "yes", "NO", "no"], ["yes", "yes", "no", "yes", "no", "no"]),
        (["é", "e\u0301", "o"], ["é", "é", "o"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["None", "mild", "NA", ""], ["None", "mild", None, None]),
        (["EU", "NA", "APAC"], ["EU", "NA", "APAC"]),
        (["True", "None", "False"], ["True", None, "False"]),
        (["1.0", "2.5", ""], ["1", "2.5", None]),
        (["9007199254740993", "9007199254740992"], ["9007199254740993", "9007199254740992"]),
    ],
)
def test_labels(cells, labels):
    assert column(cells).labels() == labels


def test_identifiers_keep_their_letter_case():
    cells = [f"{letter}{number}" for number in range(300) for letter in "kK"]
    assert column(cells).labels() == cells


def test_stated_codes_for_missing():
    read = table("x,y\n-999.0,a\n2,unknown\n", missing_values="-999,Unknown")
    assert [c.labels() for c in read.columns] == [[None, "2"], ["a", None]]


def test_names_forgive_case_only_where_one_fits():
    read = table("Age,bmi,BMI\n1,2,3\n")
    assert read.column(" age ", "target").name == "Age"
    assert read.column("BMI", "target").values.tolist() == [3]
    with pytest.raises(InputError, match="no column 'Bmi'"):
        read.column("Bmi", "target")


@pytest.mark.parametrize(
    ("tail", "is_data"),
    [
        ("Total,9,9", False),
        ("mean,2,20\nstd,1,10", False),
        ("Average,2.0,20.0", False),
        ("Mean ± SD,2 ± 1,20 ± 10", False),
        ("average,7,5", True),
        ("Max,2,20", True),
    ],
)
def test_rows_below_the_data(tail, is_data):
    read = table(f"name,x,y\nAnn,1,10\nBo,2,20\nCy,3,30\n{tail}\n")
    assert read.row_count == 3 + is_data
    assert codes(read) == ([] if is_data else ["summary_rows"])
    assert not any(c.fault for c in read.columns)


def test_a_category_named_like_a_total_stays():
    assert table("loss,x\ntotal,1\npartial,2\ntotal,3\n").row_count == 3


@pytest.mark.parametrize("summaries", [["sum"], ["mean"], ["mean", "std"]])
def test_summaries_without_a_label(summaries):
    data = pd.DataFrame(np.random.default_rng(0).normal(5, 1, (10, 4)), columns=list("abcd"))
    assert (
        table(pd.concat([data, data.agg(summaries)]).round(4).to_csv(index=False)).row_count == 10
    )


def test_rows_of_data_are_not_taken_for_summaries():
    rng = np.random.default_rng(0)
    for places in rng.integers(0, 4, 500):
        data = rng.normal(1, 0.02, (rng.integers(5, 12), rng.integers(2, 6))).round(places)
        assert table(data).row_count == len(data)


@pytest.mark.parametrize(
    "labels", [["Month-to-month", "12 months", "24 months"], ["studio", "1 bed", "2 bed", "3 bed"]]
)
def test_a_few_amounts_beside_a_word_are_categories(labels):
    read = column(labels * 3)
    assert (read.kind, read.labels()) == ("text", labels * 3)
    assert "'OOM' is not a number" in column(["4.5 ms", "5.1 ms", "OOM", "4.8 ms"]).fault
