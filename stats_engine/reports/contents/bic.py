"""The report of a fit by the BIC engine."""

from collections.abc import Sequence

from stats_engine.errors import quote
from stats_engine.reports.contents import common
from stats_engine.reports.contents.bic_methods import bic_methods
from stats_engine.reports.document import Block, Bullets, Column, Document, Row, Section, Table
from stats_engine.reports.wording import (
    MISSING,
    capitalised,
    count,
    listed,
    metric_label,
    number,
    p_value,
    shortened,
)
from stats_engine.results.bic import BicModel, BicResult, Finalist, Step

_MERITS = {"M1": "parsimonious", "M2": "best fit", "M3": "stepwise"}


def bic_document(result: BicResult) -> Document:
    verdict, criterion = result.verdict, result.settings["criterion"].upper()
    plot = (
        f"{criterion} and the held-out score along the ladder. M1 has the lowest {criterion} of the"
        " rungs, M2 the best held-out score, and M3 is M1 after stepwise moves."
        if result.m2
        else f"{criterion} along the ladder. M1 is the lowest rung, and M3 is M1 after stepwise"
        " moves."
    )
    facts = [("Model", verdict.selected)]
    if _counts_features(result):
        facts.append(
            ("Features", f"{len(verdict.features):,} of {len(result.settings['features']):,}")
        )
    facts.append(("p of no signal", p_value(result.evidence_p)))
    if verdict.selected == "M3" and (validation := result.m3.validation):
        source = "Held-out" if validation.method == "holdout" else "Cross-validated"
        facts += [
            (f"{source} {metric_label(name)}", number(getattr(validation, name), 3))
            for name in _score_names(result)[:2]
            if getattr(validation, name) is not None
        ]
    return Document(
        label="Selected",
        headline=_headline(result),
        tone="selected",
        summary=verdict.summary,
        cautions=common.cautions(result),
        facts=facts,
        sections=[
            Section(f"{criterion} against size", common.figures(result, {"criterion": plot})),
            common.notes_section(result),
            Section("What each rule selects", _finalists(result)),
            common.model_section(result, result.model),
            common.methods_section(result, bic_methods(result)),
            Section("The ladder", [_ladder(result)], folded=True),
        ],
        footer=common.footer(result),
    )


def _counts_features(result: BicResult) -> bool:
    return bool(result.settings["family"] != "polynomial")


def _headline(result: BicResult) -> str:
    verdict = result.verdict
    if not _counts_features(result):
        return f"degree {verdict.complexity}"
    return listed([shortened(name, 40) for name in verdict.features], 6) or "no feature"


def _score_names(result: BicResult) -> Sequence[str]:
    return ("accuracy", "auc", "log_loss") if result.model.classes else ("mse", "r2")


def _figure_columns(result: BicResult) -> list[Column]:
    names = _score_names(result) if result.m2 else ()
    titles = ("MSE" if name == "mse" else capitalised(metric_label(name)) for name in names)
    return [Column(result.settings["criterion"].upper()), Column("Weight"), *map(Column, titles)]


def _figures(result: BicResult, model: BicModel) -> list[str]:
    scores = [getattr(model, name) for name in _score_names(result)] if result.m2 else []
    return [
        f"{getattr(model, result.settings['criterion']):,.1f}",
        MISSING if model.weight is None else f"{model.weight:.3f}",
        *(
            f"{score:.3f}" if score and 0.1 <= abs(score) <= 1 else number(score)
            for score in scores
        ),
    ]


def _roles(result: BicResult) -> dict[str, Finalist]:
    finalists = {"M1": result.m1, "M2": result.m2, "M3": result.m3}
    return {role: model for role, model in finalists.items() if model}


def _finalists(result: BicResult) -> list[Block]:
    rows = []
    for role, model in _roles(result).items():
        validation = model.validation
        cells = [
            f"{role}, {_MERITS[role]}",
            str(model.complexity),
            *_figures(result, model),
            model.grade or MISSING,
            MISSING if not validation else "ill-fitted" if validation.ill_fitted else "passed",
        ]
        rows.append(Row(cells, "strong" if role == result.verdict.selected else "normal"))
    columns = [
        Column("Model", numeric=False),
        Column("Features" if _counts_features(result) else "Degree"),
        *_figure_columns(result),
        Column("Evidence", numeric=False),
        Column("Validation", numeric=False),
    ]
    source = (
        f"on {count(result.test_rows, 'held-out row')}"
        if result.settings["design"] == "holdout"
        else "cross-validated, with the ranking and the search redone in each fold"
    )
    caption = f"Scores are {source}. M2's are optimistic, since they chose it."
    table = Table(columns, rows, caption if result.m2 else "")
    if not _counts_features(result):
        return [table]
    lines = [
        f"{role} has {listed([quote(name) for name in model.features], 40) or 'no feature'}."
        for role, model in _roles(result).items()
    ]
    moves = [_move(step) for step in result.steps]
    path = f"From M1 to M3: {listed(moves, 40)}." if moves else "No step improved on M1."
    return [table, Bullets([*lines, path])]


def _move(step: Step) -> str:
    sides = (" + ".join(map(quote, names)) for names in (step.dropped, step.added) if names)
    return f"{step.action} {' for '.join(sides)}"


def _ladder(result: BicResult) -> Table:
    criterion, roles = result.settings["criterion"], _roles(result)
    rows, before = [], set[str]()
    for model in result.models:
        held = [role for role, finalist in roles.items() if finalist.name == model.name]
        added = listed([name for name in model.features if name not in before], 3)
        before = set(model.features)
        cells = [model.name, added, ", ".join(held) or model.excluded or ""]
        cells += [f"{model.loglik:,.1f}", *_figures(result, model)]
        priority = -float("inf") if held else getattr(model, criterion)
        rows.append(Row(cells, "faint" if model.excluded else "normal", priority))
    columns = [Column(title, numeric=False) for title in ("Rung", "Adds", "Role")]
    columns += [Column("Log-likelihood", optional=True), *_figure_columns(result)]
    return Table(columns, rows, f"Fitted on {count(result.train_rows, 'training row')}.")
