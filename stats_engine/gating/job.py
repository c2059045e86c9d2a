"""The `gate` job: paired scores or predictions in, a decision out."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from stats_engine.errors import InputError, quote, quote_all
from stats_engine.gating.columns import find_column
from stats_engine.gating.decisions import decide, overall
from stats_engine.gating.evidence import Evidence, weigh_scores
from stats_engine.gating.examples import Examples
from stats_engine.gating.pairing import ROLES
from stats_engine.gating.predictions import measure_named, weigh_metrics
from stats_engine.gating.scores import read_pair, weigh_pooled
from stats_engine.gating.wording import Claim
from stats_engine.options.gate import GateOptions
from stats_engine.results.base import Note, Provenance
from stats_engine.results.gate import GateResult, MetricVerdict
from stats_engine.results.reading import MatrixReading
from stats_engine.runtime import Runtime
from stats_engine.selection.designs import Design, resolve_design
from stats_engine.tables.read import read_table
from stats_engine.tables.roles import MODEL
from stats_engine.tables.table import Table, folded

_TRUTH = re.compile(
    r"(?i)y|y.?(true|test|obs)|(true.?)?(label|class)|target|(ground.?)?truth|actual"
)


@dataclass(frozen=True)
class _Findings:
    """Each metric's name and evidence, and how the input was read."""

    metrics: list[str]
    evidence: list[Evidence]
    design: Design
    units: str | None
    notes: list[Note]
    reading: MatrixReading | None = None
    #: Where the number of folds was assumed, the evidence if the rows were repeats of two folds.
    as_two_folds: list[Evidence] | None = None


def run_gate(sources: Sequence[Any], options: GateOptions, runtime: Runtime) -> GateResult:
    if len(sources) not in (1, 2):
        raise InputError(f"A gate takes one table, or two; got {len(sources)}.")
    tables = [read_table(source, options, runtime.limits) for source in sources]
    _check_names(tables, options)
    _refuse_unnamed_target(tables, options)
    each = [
        options.model_copy(update={"metric": r.name, "better": r.better, "margin": r.margin})
        for r in options.rules
    ] or [options]
    if _holds_examples(tables, options):
        findings = _from_examples(Examples(tables, options), each)
    else:
        findings = _from_matrices(tables, each, runtime)

    claim = Claim(
        options.baseline, options.candidate, findings.metrics, options.alpha, findings.units
    )
    margins = [one.margin for one in each if one.margin is not None]
    verdicts = decide(claim, findings.evidence, margins)
    verdict = overall(claim, verdicts)
    notes = findings.notes + _doubts(verdicts, findings.evidence, options.alpha)
    if findings.as_two_folds:
        other = overall(claim, decide(claim, findings.as_two_folds, margins)).decision
        if other != verdict.decision:
            message = (
                f"The decision hangs on the number of folds, which was assumed: if the rows are a"
                f" repeated 2-fold cross-validation, it is {other}. Set 'folds'."
            )
            notes.append(Note(code="folds_matter", message=message))
    resolved = findings.design.settings
    if not options.metrics:
        named = options.metric or (findings.reading and findings.reading.metric)
        resolved |= {"better": verdicts[0].better, "metric": named and verdicts[0].name}
    if findings.reading:
        resolved["layout"] = findings.reading.layout
    return GateResult(
        verdict=verdict,
        baseline=options.baseline or "baseline",
        candidate=options.candidate or "candidate",
        metrics=verdicts,
        reading=findings.reading,
        settings=options.model_dump() | resolved,
        notes=list(dict.fromkeys(notes)),
        provenance=Provenance(input_sha256=_digest(tables)),
    )


def _check_names(tables: Sequence[Table], options: GateOptions) -> None:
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


def _refuse_unnamed_target(tables: Sequence[Table], options: GateOptions) -> None:
    """Taken for scores, predictions would pass whichever model predicts larger numbers."""
    if options.target is not None or options.layout is not None:
        return
    named = (options.baseline, options.candidate, options.group, options.row_column)
    for column in (column for table in tables for column in table.columns):
        is_truth = _TRUTH.fullmatch(column.name) and column.name not in named
        # Names such as 'label' also stand over row labels, which differ on every row.
        if is_truth and len(column.levels) < len(column.values):
            raise InputError(
                f"Column {quote(column.name)} looks like the truth. If the models' columns are"
                " predictions, name it in 'target'. If they are scores, set 'layout' to wide."
            )


def _holds_examples(tables: Sequence[Table], options: GateOptions) -> bool:
    """Whether each row is an example, with columns for the models: the reader pivots the rest."""
    if options.target is not None or options.group is not None:
        return True
    if options.time is None:
        return False
    model = folded(options.baseline or "")
    return len(tables) == 2 or any(model in folded(column.name) for column in tables[0].columns)


def _from_examples(examples: Examples, each: Sequence[GateOptions]) -> _Findings:
    options = examples.options
    if options.target is None:
        metrics = [one.metric or "score" for one in each]
        evidence = list(weigh_pooled(examples, each))
    else:
        metrics = [measure_named(one.metric, one.better) for one in each]
        evidence = list(weigh_metrics(examples, metrics))
    units = "periods" if examples.design.name == "time_series" else "rows"
    units = "groups" if options.group is not None else units
    return _Findings(metrics, evidence, examples.design, units, examples.notes)


def _from_matrices(
    tables: Sequence[Table], each: Sequence[GateOptions], runtime: Runtime
) -> _Findings:
    metrics, evidence, as_two_folds, notes = [], [], [], []
    for options in each:
        matrix = read_pair(tables, options, runtime.limits)
        if options.time is not None:
            options = options.model_copy(update={"design": "time_series"})
        design, design_notes = resolve_design(matrix, options, may_assume=False)
        notes += [*matrix.notes, *design_notes]
        metrics.append(matrix.reading.metric or "score")
        scores, better = matrix.values.T.copy(), matrix.reading.better
        evidence.append(
            replace(weigh_scores(scores[0], scores[1], better, design), percent=matrix.percent)
        )
        if len(matrix.values) % 2 == 0 and any(n.code == "design_assumed" for n in design_notes):
            as_two_folds.append(weigh_scores(scores[0], scores[1], better, Design("kfold", 2)))
    units = {"independent": "rows", "time_series": "periods"}.get(design.name)
    alternative = as_two_folds if len(as_two_folds) == len(each) else None
    return _Findings(metrics, evidence, design, units, notes, matrix.reading, alternative)


def _doubts(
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
        low, high = sorted((abs(verdict.baseline), abs(verdict.candidate)))
        if low <= 1 < 50 * low < high <= min(200 * low, 100):
            message = (
                f"One model's {verdict.name} is about 100 times the other's. Check that both are"
                " fractions, or both percentages."
            )
            notes.append(Note(code="scales_differ", message=message))
        elif 0 < high <= 1 and verdict.margin >= 0.25 and verdict.better == "higher":
            message = (
                f"A margin of {verdict.margin:g} allows {100 * verdict.margin:g} points of"
                f" {verdict.name}. For {verdict.margin:g} points, give {verdict.margin / 100:g}."
            )
            notes.append(Note(code="margin_wide", message=message))
        looks_settled = not alpha < verdict.probabilities.worse < 1 - alpha
        if looks_settled and verdict.bounds[0] <= verdict.margin < verdict.bounds[1]:
            message = (
                "The probabilities are the correlated t test's, which takes every row at face"
                " value. The bounds, which decide, allow for repeated or coarse scores."
            )
            notes.append(Note(code="bounds_widened", message=message))
    return notes


def _digest(tables: Sequence[Table]) -> str:
    """One table's SHA-256; for two, that of both digests in hexadecimal, the baseline's first."""
    joined = "".join(table.sha256 for table in tables)
    return joined if len(tables) == 1 else hashlib.sha256(joined.encode()).hexdigest()
