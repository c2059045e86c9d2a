"""What the report of each kind of result says."""

from stats_engine.reports.document import Document
lazy from stats_engine.reports.contents.bic import bic_document
lazy from stats_engine.reports.contents.gate import gate_document
lazy from stats_engine.reports.contents.repeated_measures import selection_document
lazy from stats_engine.results.any import AnyResult


def document_of(result: AnyResult) -> Document:
    if result.kind == "gate":
        return gate_document(result)
    return bic_document(result) if result.kind == "bic" else selection_document(result)
