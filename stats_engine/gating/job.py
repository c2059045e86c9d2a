"""The `gate` job: paired scores or predictions in, a decision out."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from stats_engine.errors import InputError
from stats_engine.gating.columns import find_column, metric_column
from stats_engine.gating.decisions import decide, overall
from stats_engine.gating.doubts import (
    check_names,
    doubts_about_rows,
    doubts_about_verdicts,
    refuse_unnamed_target,
)
from stats_engine.gating.evidence import Evidence, weigh_scores
from stats_engine.gating.examples import Examples, example_design
from stats_engine.gating.pooled import pool_columns, pool_long_table
from stats_engine.gating.predictions import measure_named, weigh_metrics
from stats_engine.gating.scores import read_pair
from stats_engine.gating.wording import Claim
from stats_engine.options.gate import GateOptions
from stats_engine.parallel import single_threaded_blas
from stats_engine.results.base import Note, Provenance
from stats_engine.results.gate import GateResult
from stats_engine.results.reading import MatrixReading
from stats_engine.runtime import Runtime
from stats_engine.selection.designs import (
    Design,
    may_be_two_folds,
    refuse_unknown_folds,
    resolve_design,
)
from stats_engine.tables.read import read_table
from stats_engine.tables.table import Table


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
    check_names(tables, options)
    refuse_unnamed_target(tables, options)
    each = [
        options.model_copy(update={"metric": r.name, "better": r.better, "margin": r.margin})
        for r in options.rules
    ] or [options]
    with single_threaded_blas():
        if options.target is not None:
            findings = _from_predictions(Examples(tables, options), each)
        elif options.group is not None or (
            options.time is not None and _has_columns(tables, each[0])
        ):
            findings = _from_pooled_scores(tables, each, runtime)
        else:
            findings = _from_matrices(tables, each, runtime)

    claim = Claim(
        options.baseline, options.candidate, findings.metrics, options.alpha, findings.units
    )
    margins = [one.margin for one in each if one.margin is not None]
    verdicts = decide(claim, findings.evidence, margins)
    verdict = overall(claim, verdicts)
    notes = findings.notes + doubts_about_verdicts(verdicts, findings.evidence, options.alpha)
    if findings.units == "rows":
        notes += doubts_about_rows(tables[0], options, verdicts[0].rows)
    if findings.as_two_folds:
        other = overall(claim, decide(claim, findings.as_two_folds, margins)).decision
        if other != verdict.decision:
            refuse_unknown_folds(findings.design)
    resolved = findings.design.settings
    if not options.metrics:
        name = verdicts[0].name
        resolved |= {
            "better": verdicts[0].better,
            "metric": options.metric if name == "score" else name,
        }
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


def _has_columns(tables: Sequence[Table], options: GateOptions) -> bool:
    """Whether each model has a column or a file of its own: the reader pivots the rest."""
    table, model = tables[0], options.baseline
    return bool(
        len(tables) == 2 or find_column(table, model) or metric_column(table, model, options.metric)
    )


def _units(options: GateOptions, design: Design) -> str | None:
    if options.group is not None:
        return "groups"
    return {"independent": "rows", "time_series": "periods"}.get(design.name)


def _from_predictions(examples: Examples, each: Sequence[GateOptions]) -> _Findings:
    metrics = [measure_named(one.metric, one.better) for one in each]
    evidence = list(weigh_metrics(examples, metrics))
    units = _units(examples.options, examples.design)
    return _Findings(metrics, evidence, examples.design, units, examples.notes)


def _from_pooled_scores(
    tables: Sequence[Table], each: Sequence[GateOptions], runtime: Runtime
) -> _Findings:
    design = example_design(each[0])
    if _has_columns(tables, each[0]):
        pooled = [pool_columns(tables, options, runtime.limits) for options in each]
    else:
        pooled = [pool_long_table(tables[0], options, runtime.limits) for options in each]
    metrics, evidence = [one.metric for one in pooled], [one.evidence for one in pooled]
    notes = [note for one in pooled for note in one.notes]
    return _Findings(metrics, evidence, design, _units(each[0], design), notes)


def _from_matrices(
    tables: Sequence[Table], each: Sequence[GateOptions], runtime: Runtime
) -> _Findings:
    metrics, evidence, as_two_folds, notes = [], [], [], []
    for options in each:
        if options.time is not None:
            options = options.model_copy(update={"design": example_design(options).name})
        matrix = read_pair(tables, options, runtime.limits)
        design, design_notes = resolve_design(matrix, options, may_assume=False)
        notes += [*matrix.notes, *design_notes]
        metrics.append(matrix.reading.metric or "score")
        scores, better = matrix.values.T.copy(), matrix.reading.better
        evidence.append(
            replace(weigh_scores(scores[0], scores[1], better, design), percent=matrix.percent)
        )
        if may_be_two_folds(len(matrix.values), design_notes):
            as_two_folds.append(weigh_scores(scores[0], scores[1], better, Design("kfold", 2)))
    units = _units(each[0], design)
    alternative = as_two_folds if len(as_two_folds) == len(each) else None
    return _Findings(metrics, evidence, design, units, notes, matrix.reading, alternative)


def _digest(tables: Sequence[Table]) -> str:
    """One table's SHA-256; for two, that of both digests in hexadecimal, the baseline's first."""
    joined = "".join(table.sha256 for table in tables)
    return joined if len(tables) == 1 else hashlib.sha256(joined.encode()).hexdigest()
