"""Mistakes that would give a sound-looking decision: refused where sure, else noted."""

import re
from collections.abc import Sequence

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.gating.columns import find_column
from stats_engine.gating.evidence import Evidence
from stats_engine.gating.pairing import ROLES
from stats_engine.options.gate import GateOptions
from stats_engine.results.base import Note
from stats_engine.results.gate import MetricVerdict
from stats_engine.tables.roles import MODEL, TRUTH, repeats
from stats_engine.tables.table import Table

_CLUSTER = re.compile(
    r"(?i)(patient|subject|participant|user|customer|session|site|group|cluster|query|question)"
    r"(.?(id|name))?"
)


def check_names(tables: Sequence[Table], options: GateOptions) -> None:
    if len(tables) == 2:
        first, second = (
            [bool(find_column(table, getattr(options, role))) for role in ROLES] for table in tables
        )
        if first == [False, True] or second == [True, False]:
            raise InputError("Each file holds the other's model. Give the baseline's file first.")
        return
    if options.baseline is None or options.candidate is None:
        columns = tables[0].columns
        models = next((c.levels for c in columns if MODEL.fullmatch(c.name) and c.levels), None)
        has = (
            f"models {quote_all(models)}"
            if models
            else f"columns {quote_all(c.name for c in columns)}"
        )
        raise InputError(
            "Set 'baseline' to the model in use and 'candidate' to the one that would replace it."
            f" They are never guessed, since a swap reverses the decision. The table has the {has}."
        )
    same_name = options.baseline == options.candidate
    column = find_column(tables[0], options.baseline)
    if same_name or (column and column is find_column(tables[0], options.candidate)):
        raise InputError(f"'baseline' and 'candidate' are both {quote(options.baseline)}.")


def refuse_unnamed_target(tables: Sequence[Table], options: GateOptions) -> None:
    """Taken for scores, predictions would pass whichever model predicts larger numbers."""
    if options.target is not None or options.layout is not None:
        return
    named = (options.baseline, options.candidate, options.group, options.row_column)
    for column in (column for table in tables for column in table.columns):
        is_truth = TRUTH.fullmatch(column.name) and column.name not in named
        # Names such as 'label' also stand over row labels, which differ on every row.
        if is_truth and len(column.levels) < len(column.values):
            raise InputError(
                f"Column {quote(column.name)} looks like the truth. If the models' columns are"
                " predictions, name it in 'target'. If they are scores, set 'layout' to wide."
            )


def doubts_about_rows(table: Table, options: GateOptions, rows: int) -> list[Note]:
    """For `rows` that were taken to be independent. A long table has more, and repeats labels."""
    if table.row_count > 1.5 * rows:
        return []
    return [
        Note(
            code="rows_cluster",
            message=f"Column {quote(column.name)} repeats, but every row counted as independent,"
            " which makes the bounds too narrow if its rows are alike. If so, name it in 'group'.",
        )
        for column in table.columns
        if _CLUSTER.fullmatch(column.name) and column.name != options.target and repeats(column)
    ]


def doubts_about_verdicts(
    verdicts: Sequence[MetricVerdict], evidence: Sequence[Evidence], alpha: float
) -> list[Note]:
    notes = []
    if all(one.identical for one in evidence):
        message = (
            "The two models did the same on every row. Check that the candidate's results are not"
            " a copy of the baseline's."
        )
        notes.append(Note(code="identical", message=message))
    for verdict in verdicts:
        high = max(abs(verdict.baseline), abs(verdict.candidate))
        if 0 < high <= 1 and verdict.margin >= 0.25 and verdict.better == "higher":
            message = (
                f"A margin of {verdict.margin:g} allows {100 * verdict.margin:g} points of"
                f" {verdict.name}. For {verdict.margin:g} points, give {verdict.margin / 100:g}."
            )
            notes.append(Note(code="margin_wide", message=message))
        looks_settled = not alpha < verdict.probabilities.worse < 1 - alpha
        if looks_settled and verdict.bounds[0] <= verdict.margin < verdict.bounds[1]:
            message = (
                "The probabilities are the correlated t test's, which is too sure of itself"
                " when rows overlap or scores are coarse. The bounds allow for that, and decide."
            )
            notes.append(Note(code="bounds_widened", message=message))
    return notes
