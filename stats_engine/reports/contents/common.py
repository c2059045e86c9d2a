"""The parts that reports of several kinds share."""

from collections.abc import Mapping, Sequence
from typing import Any

from stats_engine.errors import quote
from stats_engine.reports.document import Bullets, Column, Figure, Row, Section, Table
from stats_engine.reports.plots import Plot, plot_names
from stats_engine.reports.wording import count, interval, number, p_value, percent
from stats_engine.results.base import Result
lazy from stats_engine.results.models import FittedModel, WeightedFit
lazy from stats_engine.results.reading import MatrixReading

#: Notes that put the verdict itself in doubt, and so stand right beside it.
_CAUTIONS = {
    "curve_swings",
    "direction_doubtful",
    "guarded_disagrees",
    "identical",
    "informative_gaps",
    "ladder_too_short",
    "margin_wide",
    "no_signal",
    "order_doubtful",
    "possible_leakage",
    "scales_differ",
}


def figures(result: Result, captions: Mapping[str, str]) -> list[Figure]:
    """Those of the captioned plots that the result has."""
    names = [name for name in captions if name in plot_names(result)]
    return [Figure(Plot(result, name).svg, captions[name]) for name in names]


def cautions(result: Result) -> list[str]:
    return [note.message for note in result.notes if note.code in _CAUTIONS]


def notes_section(result: Result) -> Section:
    messages = [note.message for note in result.notes if note.code not in _CAUTIONS]
    return Section("Notes", [Bullets(messages)] if messages else [])


def methods_section(result: Result, sentences: list[str]) -> Section:
    seed = f" and seed {result.settings['seed']}" if "seed" in result.settings else ""
    credit = f"The analysis was run with leanpick {result.provenance.version}{seed}."
    return Section("Methods", [" ".join([*filter(None, sentences), credit])])


def footer(result: Result) -> str:
    return f"leanpick {result.provenance.version}. Input SHA-256: {result.provenance.input_sha256}"


def reading_section(reading: MatrixReading | None) -> Section:
    blocks = []
    if reading:
        labels = f", labelled by {quote(reading.label_column)}" if reading.label_column else ""
        blocks.append(
            f"It has {count(reading.rows, 'row')} in the {reading.layout} layout{labels}."
            f" {reading.better.capitalize()} is better, according to {reading.better_from}."
        )
    return Section("How the table was read", blocks, folded=True)


def design_phrase(settings: Mapping[str, Any], rows: int) -> str:
    """What the rows are, as a plural noun phrase."""
    match settings["design"]:
        case "kfold":
            folds = settings["folds"]
            rounds, rest = divmod(rows, folds)
            if rest:
                return f"{rows:,} folds from {folds}-fold cross-validation"
            repeats = f", repeated {rounds:,} times" if rounds > 1 else ""
            return f"the {rows:,} folds of {folds}-fold cross-validation{repeats}"
        case "holdout":
            share = percent(settings["test_fraction"])
            return f"{rows:,} random splits, each holding out {share} of the data"
        case "bootstrap":
            return f"the out-of-bag rows of {rows:,} bootstrap samples"
        case "time_series":
            return f"{rows:,} consecutive periods"
    return f"{rows:,} independent cases"


def splitting_sentence(settings: Mapping[str, Any], *, has_classes: bool) -> str:
    if settings["time"] or settings["design"] == "time_series":
        order = quote(settings["time"]) if settings["time"] else "the rows"
        how = f"followed the order of {order}, training only on earlier rows"
    else:
        how = "were random" + " and stratified by class" * has_classes
    if settings["group"]:
        how += f", and kept each {quote(settings['group'])} on one side"
    return "" if how == "were random" else f"The splits {how}."


def data_phrase(model: FittedModel, features: list[str]) -> str:
    inputs = quote(features[0]) if len(features) == 1 else count(len(features), "feature")
    classes = f" ({len(model.classes)} classes)" if model.classes else ""
    return f"{quote(model.target)}{classes} from {inputs} in {count(model.rows, 'row')}"


def model_section(result: Result, model: FittedModel | None) -> Section:
    """The selected model, refitted: its curve, and its coefficients or how to build it."""
    blocks: list[str | Table | Figure] = []
    if model is not None:
        caption = "The selected model over the data. It was refitted on all rows."
        blocks += figures(result, {"curve": caption})
        if not isinstance(model, WeightedFit):
            blocks.append(f"Build it as {model.constructor()}, and fit it on all rows.")
        elif model.coefficients:
            blocks.append(_coefficients(model, result.settings["alpha"]))
    return Section("The selected model", blocks)


def _coefficients(model: WeightedFit, alpha: float) -> Table:
    terms, level = model.coefficients, f"{percent(1 - alpha)} interval"
    columns: dict[Column, Sequence[object]] = {
        Column("Class", numeric=False): [term.outcome for term in terms],
        Column("Term", numeric=False): [term.term for term in terms],
        Column("Estimate"): [term.estimate for term in terms],
        Column("SE"): [term.se for term in terms],
        Column(level): [term.interval for term in terms],
        Column("p"): [None if term.p is None else p_value(term.p) for term in terms],
        Column("Odds ratio"): [term.odds_ratio for term in terms],
        Column(f"Its {level}", optional=True): [term.odds_ratio_interval for term in terms],
    }
    filled = {title: cells for title, cells in columns.items() if set(cells) != {None}}
    caption = f"Refitted on all {count(model.rows, 'row')}, in the original units."
    if classes := model.classes:
        outcome = quote(classes[1]) if len(classes) == 2 else "each class"
        caption += f" Estimates are log-odds of {outcome} against {quote(classes[0])}."
    if Column("SE") in filled:
        caption += " Standard errors, intervals and p-values ignore that the model was selected."
    rows = [Row([_figure(cell) for cell in cells]) for cells in zip(*filled.values(), strict=True)]
    return Table(list(filled), rows, caption)


def _figure(cell: object) -> str:
    if isinstance(cell, tuple):
        return interval(cell)
    return number(cell) if cell is None or isinstance(cell, float) else str(cell)
