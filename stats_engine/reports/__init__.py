"""Results for people: reports, CSV tables and plots, all drawn from a result's JSON alone.

`contents` says what a report holds, and `formats` writes that out. Only plots, the HTML that
shows them and the `pairs` table load a numerical library.
"""

from typing import Literal, cast, get_args

from stats_engine.errors import InputError, quote, suggest
lazy from stats_engine.reports.contents import document_of
lazy from stats_engine.reports.csv_tables import predictions_csv, table_csv, table_names
lazy from stats_engine.reports.formats.html import as_notebook_html, as_page
lazy from stats_engine.reports.formats.junit import as_junit
lazy from stats_engine.reports.formats.markdown import as_markdown
lazy from stats_engine.reports.formats.text import as_text
lazy from stats_engine.reports.plots import Plot, plot_names, plot_svg
lazy from stats_engine.results.any import AnyResult
lazy from stats_engine.results.base import Result

__all__ = [
    "Format",
    "Plot",
    "notebook_html",
    "plot_names",
    "plot_svg",
    "predictions_csv",
    "render",
    "table_csv",
    "table_names",
]

type Format = Literal["text", "markdown", "html", "junit"]


def render(result: Result, format: str) -> str:
    """The report, as `text`, `markdown`, a self-contained `html` page or, for a gate, `junit`."""
    known = cast("AnyResult", result)
    match format:
        case "text":
            return as_text(document_of(known))
        case "markdown":
            return as_markdown(document_of(known))
        case "html":
            return as_page(document_of(known))
        case "junit" if known.kind == "gate":
            return as_junit(known)
        case "junit":
            raise InputError("Only a gate has a 'junit' report. Use 'text', 'markdown' or 'html'.")
    raise InputError(
        f"Unknown format {quote(format)}. {suggest(format, get_args(Format.__value__))}"
    )


def notebook_html(result: Result) -> str:
    """The report as a fragment whose styles reach nothing outside it."""
    return as_notebook_html(document_of(cast("AnyResult", result)))
