"""The report of a fit by the BIC engine."""

from collections.abc import Sequence

from stats_engine.errors import quote
from stats_engine.reports.contents import common
from stats_engine.reports.document import Block, Bullets, Column, Document, Row, Section, Table
from stats_engine.reports.wording import (
    MISSING,
    capitalised,
    count,
    listed,
    metric_label,
    number,
    percent,
    shortened,
)
from stats_engine.results.bic import BicModel, BicResult, Finalist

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
        facts.append(("Features", f"{len(verdict.features):,} of {len(result.ranking):,}"))
    if verdict.selected == "M3" and (validation := result.m3.validation):
        source = "Held-out" if validation.method == "holdout" else "Cross-validated"
        facts += [
            (f"{source} {metric_label(name)}", number(getattr(validation, name), 3))
            for name in _score_names(result)
            if getattr(validation, name) is not None
        ]
    return Document(
        label="Selected",
        headline=_headline(result),
        tone="selected",
        summary=verdict.summary,
        facts=facts,
        sections=[
            Section(f"{criterion} against size", common.figures(result, {"criterion": plot})),
            common.notes_section(result),
            Section("What each rule selects", _finalists(result)),
            common.model_section(result, result.model),
            common.methods_section(result, _methods(result)),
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
    caption = (
        f"Scores are on {count(result.test_rows, 'held-out row')}. M2's are optimistic, since those"
        " rows chose it."
    )
    table = Table(columns, rows, caption if result.m2 else "")
    if not _counts_features(result):
        return [table]
    lines = [
        f"{role} has {listed([quote(name) for name in model.features], 40) or 'no feature'}."
        for role, model in _roles(result).items()
    ]
    moves = [f"{step.action} {quote(step.feature)}" for step in result.steps]
    path = f"From M1 to M3: {listed(moves, 40)}." if moves else "No step improved on M1."
    return [table, Bullets([*lines, path])]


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


def _methods(result: BicResult) -> list[str]:
    settings, classes = result.settings, result.model.classes
    criterion = settings["criterion"].upper()
    kind = "linear" if not classes else "logistic" if len(classes) == 2 else "multinomial logistic"
    sentences = [
        f"We predicted {common.data_phrase(result.model, settings['features'])} by {kind}"
        " regression, fitted by unpenalised maximum likelihood.",
        _split(result),
    ]
    first, last = result.models[0].complexity, result.models[-1].complexity
    if _counts_features(result):
        order = (
            "taken in a given order"
            if settings["ranking"] == "given"
            else "ranked by their mutual information with the target in the training rows"
        )
        kept = listed([quote(name) for name in settings["keep"]])
        sentences += [
            f"Features were {order}, and nested models were fitted to the first {first} to {last}"
            + (f", all of them holding {kept}." if kept else "."),
            f"From the one with the lowest {criterion} (M1), single features were added or dropped"
            f" while the {criterion} fell, which gave M3.",
        ]
    else:
        sentences.append(
            f"Of the polynomials of degree {first} to {last}, we took the one with the lowest"
            f" {criterion} (M1, which is also M3)."
        )
    if result.m2:
        metric = metric_label(settings["metric"])
        sentences.append(f"M2, with the best held-out {metric}, is shown for comparison.")
    sentences += [_validation(result), "The selected model was refitted on all rows."]
    return sentences


def _split(result: BicResult) -> str:
    settings = result.settings
    if not result.test_rows:
        return "All rows were used for training, so no model was validated."
    if settings["time"]:
        how = f"the latest by {quote(settings['time'])}"
    else:
        how = f"drawn at random with seed {settings['seed']}"
        how += ", stratified by class" if result.model.classes else ""
    if settings["group"]:
        how += f", keeping each {quote(settings['group'])} on one side"
    return f"We trained on {count(result.train_rows, 'row')} and held out {result.test_rows:,} ({how})."


def _validation(result: BicResult) -> str:
    if (validation := result.m3.validation) is None:
        return ""
    where = (
        "on the held-out rows"
        if validation.method == "holdout"
        else "in a cross-validation of the whole procedure"
    )
    signal = (
        "its AUC was significantly above 0.5"
        if result.model.classes
        else "its predictions were significantly correlated with the target"
    )
    outcome = (
        "It did neither, so the model without candidate features was selected."
        if validation.ill_fitted
        else ""
    )
    return (
        f"M3 was to be selected if, {where}, its loss was below the intercept-only model's or"
        f" {signal} (one-sided, at the {percent(result.settings['alpha'])} level). {outcome}"
    ).rstrip()
