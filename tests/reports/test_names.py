"""Users' names stay text in every output, by the word of each format's own parser."""

import csv
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

from stats_engine import compare, fit, gate, load_result, reports
from stats_engine.results.predictions import Predictions

MARKUP = ["<b>x</b>", "=1+1", "a|b", "$x^", "$a$", "@user", "#12", "*a* _b_", "`c` ``", r"a\|b"]
MARKUP += ["[a](b)", "&lt;", ":+1:", "www.example.com", '"><i>', "~~a~~", "/close"]
CONTROL = {"a\n# b": r"a\n# b", "\x1b[31mred": r"\x1b[31mred", "a\u202eb": r"a\u202eb"}
SHOWN = MARKUP + list(CONTROL.values())


@pytest.fixture(scope="module")
def result(scores):
    """The reader tidies names, so they are put straight into the stored JSON."""
    names = [f"<{index}>" for index in range(len(SHOWN))]
    text = compare(scores(names), better="lower", complexity="order").model_dump_json()
    for placeholder, name in zip(names, [*MARKUP, *CONTROL], strict=True):
        text = text.replace(placeholder, "".join(f"\\u{ord(char):04x}" for char in name))
    return load_result(text)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def svg_texts(result, name):
    return [
        node.text for node in ElementTree.fromstring(result.plot(name).svg()).iter() if node.text
    ]


def test_text(result):
    lines = result.report().split("\n")
    assert all(line.isprintable() for line in lines)
    assert all(any(line.startswith(f"{name}  ") for line in lines) for name in SHOWN)


def test_markdown(result):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(result.report("markdown"))
    inlines = [token.children for token in tokens if token.type == "inline"]
    parts = [part for children in inlines for part in children]
    assert set(SHOWN) <= {"".join(part.content for part in children) for children in inlines}
    markup = {
        part.content or part.tag for part in parts if part.type not in ("text", "code_inline")
    }
    assert markup == {"strong", "<sub>", "</sub>"}
    # Forges look for these in the text that is left, but never in code.
    text = " ".join(part.content for part in parts if part.type == "text")
    assert not [
        trigger for trigger in ("@", "#", "$", ":+1:", "www.", " /close") if trigger in text
    ]


def test_html(result):
    page = Page(result.report("html"))
    assert set(SHOWN) <= set(page.texts)
    assert not page.tags & {"b", "i", "script"}


def test_plots(result):
    assert set(SHOWN) <= set(svg_texts(result, "gaps"))


@pytest.mark.parametrize("table", ["models", "pairs"])
def test_csv(result, table):
    cells = {cell for row in csv.reader(io.StringIO(result.to_csv(table))) for cell in row}
    assert set(SHOWN) - cells == {"=1+1", "@user"}
    assert {"'=1+1", "'@user"} <= cells


def test_the_columns_and_classes_of_a_fit():
    x = np.arange(90.0)
    labels = np.array(["_a", "$x^$", "<b>x</b>"])[
        ((x + 25 * np.sin(x)) // 30).clip(0, 2).astype(int)
    ]
    result = fit({"=1+1": x, "@user": labels}, target="@user")
    assert {"=1+1", *labels} <= set(svg_texts(result, "curve"))
    assert "'=1+1" in reports.table_csv(result, "coefficients")
    assert "b" not in Page(result.report("html")).tags


def test_junit(scores):
    names = {"baseline": "<b>x</b>", "candidate": "]]>&"}
    result = gate(scores(list(names.values())), better="lower", folds=10, margin=0, **names)
    result = result.model_copy(update={"candidate": "]]>&\x1b\x00"})
    case = ElementTree.fromstring(result.report("junit")).find(".//testcase")
    assert case.get("name").endswith(r"]]>&\x1b\x00 may replace <b>x</b>")


def test_csv_keeps_the_spaces_and_joiners_of_ordinary_text():
    labels = ["New\xa0York", "a\u200cb", "a\u200db", "東京\u3000都", "\xa0=1+1"]
    answer = Predictions(predictions=labels, outside_range=[False] * 5, notes=[])
    _, *rows = csv.reader(io.StringIO(reports.predictions_csv(answer)))
    assert [row[0] for row in rows] == [*labels[:-1], "'\xa0=1+1"]


def test_markdown_sets_a_github_reference_as_code(scores):
    result = compare(scores(["GH-12", "high-12"]), better="lower", complexity="order")
    report = result.report("markdown")
    assert "`GH-12`" in report
    assert "`high-12`" not in report
