"""The report of `compare`, and of a fit by the repeated-measures engine."""

import string

from stats_engine.reports.contents import common
from stats_engine.reports.contents.selection_methods import selection_methods
from stats_engine.reports.document import Block, Column, Document, Emphasis, Row, Section, Table
from stats_engine.reports.priorities import priorities
from stats_engine.reports.wording import (
    MISSING,
    capitalised,
    column_format,
    interval,
    metric_label,
    number,
    p_value,
    percent,
)
from stats_engine.results.repeated_measures import ModelRow, RepeatedMeasuresResult

_RULES = {
    "guarded": "close to the best, and not significantly worse",
    "classic": "not significantly different, by uncorrected tests",
    "one_se": "within one standard error of the best",
    "best": "the best mean",
}


def selection_document(result: RepeatedMeasuresResult) -> Document:
    verdict, metric = result.verdict, metric_label(result.settings["metric"])
    by_name = {row.name: row for row in result.models}
    selected, best = by_name[verdict.selected], by_name[verdict.best]
    show = column_format(best.mean, selected.gap or best.se)
    rival = [("The best model", best.name), (f"Its {metric}", show(best.mean))]
    complexity = (
        "Each model's mean score, from the simplest model to the most complex. Grey shows one"
        " standard error either way."
    )
    gaps = "How far each model trails the best. The intervals allow for the design of the rows."
    return Document(
        label="Selected",
        headline=verdict.selected,
        tone="selected",
        summary=verdict.summary,
        cautions=common.cautions(result),
        facts=[
            (capitalised(metric), show(selected.mean)),
            *([] if selected is best else rival),
            ("Models kept", f"{len(verdict.kept):,} of {len(result.models):,}"),
        ],
        sections=[
            Section("Score against complexity", common.figures(result, {"complexity": complexity})),
            common.notes_section(result),
            Section("Models", [_models(result, best), *common.figures(result, {"gaps": gaps})]),
            Section("What each rule selects", [_rules(result)]),
            common.model_section(result, result.model),
            common.methods_section(result, selection_methods(result)),
            Section("Classic tests", _classic_tests(result), folded=True),
            common.reading_section(result.table),
        ],
        footer=common.footer(result),
    )


def _models(result: RepeatedMeasuresResult, best: ModelRow) -> Table:
    verdict, settings = result.verdict, result.settings
    selected = next(row for row in result.models if row.name == verdict.selected)
    show = column_format(best.mean, min(filter(None, [selected.gap, best.se]), default=0))
    level, bounded = percent(1 - settings["alpha"]), settings["margin"] is not None
    reasons = dict.fromkeys(row.reason for row in result.models if not row.kept)
    footnotes = dict(zip(reasons, string.ascii_lowercase, strict=False))
    rows = []
    for row, priority in zip(result.models, priorities(result), strict=True):
        roles = [role for role, model in (("selected", selected), ("best", best)) if row is model]
        cells = [
            row.name,
            ", ".join(roles) or ("yes" if row.kept else f"no ({footnotes[row.reason]})"),
            number(row.complexity, 6),
            show(row.mean),
            show(row.se),
            show(row.gap),
            MISSING if row is best else interval(row.gap_interval, show),
            MISSING if row is best else p_value(row.p_adjusted),
        ]
        emphasis: Emphasis = "strong" if row is selected else "normal" if row.kept else "faint"
        rows.append(Row(cells, emphasis, priority))
    columns = [
        Column("Model", numeric=False),
        Column("Kept", numeric=False),
        Column("Complexity", optional=True),
        Column("Mean"),
        Column("SE"),
        Column("Gap"),
        Column(f"{level} bounds" if bounded else f"{level} interval"),
        Column("p"),
    ]
    caption = (
        f"Simplest first; {settings['better']} is better. The gap is to the best mean"
        f"{', with one-sided bounds' if bounded else ''}, and p is adjusted for the number of"
        " models."
    )
    caption += "".join(f" ({mark}) {capitalised(text)}." for text, mark in footnotes.items())
    return Table(columns, rows, caption)


def _rules(result: RepeatedMeasuresResult) -> Table:
    used, standards = result.settings["rule"], dict(_RULES)
    if result.settings["margin"] is not None:
        standards["guarded"] = "shown to be within the margin of the best"
    rows = [
        Row([f"{rule} (used)", name, standards[rule]], "strong")
        if rule == used
        else Row([rule, name, standards[rule]])
        for rule, name in result.rules.items()
    ]
    return Table([Column(title, numeric=False) for title in ("Rule", "Selects", "Standard")], rows)


def _classic_tests(result: RepeatedMeasuresResult) -> list[Block]:
    if len(result.models) == 1:
        return []
    tests, alpha = result.tests, result.settings["alpha"]
    anova, mauchly = tests.anova, tests.mauchly
    normality = [p for p in tests.shapiro_p.values() if p is not None]
    rejected = f"{sum(p < alpha for p in normality):,} of {len(normality):,} models rejected"
    f_ratio = f"F({anova.df1:,}, {anova.df2:,}) = {number(anova.f)}"
    w, sphericity_p = (mauchly.w, mauchly.p) if mauchly else (None, None)
    lines = [
        ("Shapiro-Wilk (smallest p)", rejected, min(normality, default=None)),
        ("Mauchly", f"W = {number(w)}", sphericity_p),
        ("Repeated-measures ANOVA", f_ratio, anova.p),
        ("ANOVA, Greenhouse-Geisser", f"epsilon = {number(anova.epsilon_gg, 3)}", anova.p_gg),
        ("Friedman", f"chi-squared = {number(tests.friedman.chi2)}", tests.friedman.p),
        ("Nemenyi", f"critical difference = {number(tests.critical_difference, 3)}", None),
    ]
    route = "the ANOVA" if tests.route == "anova" else "Friedman's test"
    table = Table(
        [Column("Test", numeric=False), Column("Result", numeric=False), Column("p")],
        [Row([name, outcome, p_value(p)]) for name, outcome, p in lines],
        f"These take the rows to be independent. The checks send the classic rule to {route}.",
    )
    ranks = (
        "The critical-difference diagram. A bar joins models whose mean ranks Nemenyi's test can't"
        " tell apart. Ranks ignore how large a gap is, so a bar doesn't show that models are equal."
    )
    return [table, *common.figures(result, {"ranks": ranks})]
