"""The report of a gate: short enough for a pull-request comment."""

from stats_engine.errors import quote
from stats_engine.reports.contents import common
from stats_engine.reports.document import Column, Document, Row, Section, Table
from stats_engine.reports.wording import (
    column_format,
    count,
    interval,
    listed,
    metric_label,
    number,
    p_value,
    percent,
    probability,
)
from stats_engine.results.gate import GRAVEST_FIRST, GateResult, MetricVerdict


def gate_document(result: GateResult) -> Document:
    verdict, level = result.verdict, percent(1 - result.settings["alpha"])
    plot = (
        "The gap and its bounds against the margin. The gate passes if the whole bar is left of"
        " the margin, and fails if it is all to the right."
    )
    of_metric = f" in {verdict.metric}" if len(result.metrics) > 1 else ""
    return Document(
        label="Gate",
        headline=verdict.decision,
        tone=verdict.decision,
        summary=verdict.summary,
        cautions=common.cautions(result),
        facts=[
            ("Baseline", result.baseline),
            ("Candidate", result.candidate),
            (f"Gap{of_metric}", number(verdict.gap, 3)),
            (f"{level} bounds", interval(verdict.bounds, lambda bound: number(bound, 3))),
            ("Margin", number(verdict.margin)),
        ],
        sections=[
            Section("Metrics", [_metrics(result, level), *common.figures(result, {"gate": plot})]),
            common.notes_section(result),
            Section("How sure it is", [_probabilities(result)], folded=True),
            common.methods_section(result, _methods(result, level))._replace(folded=True),
            common.reading_section(result.reading),
        ],
        footer=common.footer(result),
    )


def _metrics(result: GateResult, level: str) -> Table:
    rows = []
    for metric in result.metrics:
        show = column_format(metric.baseline, (metric.bounds[1] - metric.bounds[0]) / 2)
        cells = [
            metric.name,
            metric.decision,
            metric.better,
            show(metric.baseline),
            show(metric.candidate),
            show(metric.gap),
            interval(metric.bounds, show),
            _margin(metric),
        ]
        rows.append(Row(cells, priority=GRAVEST_FIRST.index(metric.decision)))
    columns = [Column(title, numeric=False) for title in ("Metric", "Decision", "Better")]
    columns += map(Column, ("Baseline", "Candidate", "Gap", f"{level} bounds", "Margin"))
    caption = (
        f"A positive gap means that the candidate, {quote(result.candidate)}, is worse than the"
        f" baseline, {quote(result.baseline)}."
    )
    return Table(columns, rows, caption)


def _margin(metric: MetricVerdict) -> str:
    return number(metric.margin) + (f" ({metric.margin_share})" if metric.margin_share else "")


def _probabilities(result: GateResult) -> Table:
    rows = []
    for metric in result.metrics:
        chances = metric.probabilities
        cells = [
            metric.name,
            *map(probability, (chances.better, chances.within, chances.worse)),
            p_value(metric.test.p),
            "pass" if metric.gap <= metric.margin else "fail",
        ]
        rows.append(Row(cells, priority=GRAVEST_FIRST.index(metric.decision)))
    columns = [
        Column("Metric", numeric=False),
        *map(Column, ("Clearly better", "Within the margin", "Past the margin", "p of no gap")),
        Column("By the gap alone", numeric=False),
    ]
    caption = (
        "The probabilities are of where the true gap lies; clearly better is by more than the"
        " margin's size. The last column is what a gate that ignores uncertainty would decide."
        " None of these sets the decision."
    )
    return Table(columns, rows, caption)


def _basis(result: GateResult) -> str:
    settings = result.settings
    rows = max(metric.rows for metric in result.metrics)
    if settings["target"]:
        basis = f"their predictions of {quote(settings['target'])} for {count(rows, 'example')}"
    elif settings["group"] or settings["time"]:
        basis = count(rows, "paired score")
    else:
        return f"paired scores on {common.design_phrase(settings, rows)}"
    if settings["group"]:
        return f"{basis}, grouped by {quote(settings['group'])}"
    return f"{basis}, ordered by {quote(settings['time'])}" if settings["time"] else basis


def _methods(result: GateResult, level: str) -> list[str]:
    metrics = result.metrics
    margins = [f"{_margin(metric)} in {metric_label(metric.name)}" for metric in metrics]
    by_method: dict[str, list[str]] = {}
    for metric in metrics:
        by_method.setdefault(metric.method, []).append(metric_label(metric.name))
    return [
        f"We tested whether {quote(result.candidate)} is non-inferior to {quote(result.baseline)},"
        f" from {_basis(result)}, with a margin of {listed(margins)}.",
        *(
            f"One-sided {level} bounds on the gap in {listed(names)} came from {method}."
            for method, names in by_method.items()
        ),
        "The candidate passed if the upper bound was at most the margin, and failed if the lower"
        " bound was above it; otherwise the test was inconclusive."
        if len(metrics) == 1
        else "The candidate passed if every upper bound was at most its margin, and failed if any"
        " gap was significantly above its margin after Holm's adjustment; otherwise the test was"
        " inconclusive.",
    ]
