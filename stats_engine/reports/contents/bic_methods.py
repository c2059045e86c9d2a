"""The methods paragraph of the BIC engine: what was done, under these settings."""

from stats_engine.errors import quote
from stats_engine.reports.contents.common import data_phrase, splitting_sentence
from stats_engine.reports.wording import count, listed, metric_label, p_statement, percent
from stats_engine.results.bic import BicResult


def bic_methods(result: BicResult) -> list[str]:
    settings, classes = result.settings, result.model.classes
    kind = "linear" if not classes else "logistic" if len(classes) == 2 else "multinomial logistic"
    return [
        f"We predicted {data_phrase(result.model, settings['features'])} by {kind} regression,"
        " fitted by unpenalised maximum likelihood.",
        *_search(result),
        *_held_out(result),
        _decision(result),
        "The selected model was refitted on all rows.",
    ]


def _search(result: BicResult) -> list[str]:
    settings = result.settings
    criterion = settings["criterion"].upper()
    sizes = f"{result.models[0].complexity} to {result.models[-1].complexity}"
    rows = count(result.train_rows, "training row")
    if settings["family"] == "polynomial":
        return [
            f"Of the polynomials of degree {sizes}, fitted on {rows}, we took the one with the"
            f" lowest {criterion} (M1, which is also M3)."
        ]
    order = (
        "taken in a given order"
        if settings["ranking"] == "given"
        else "ranked by their mutual information with the target"
    )
    kept = listed([quote(name) for name in settings["keep"]])
    return [
        f"On {rows}, the features were {order}, and nested models were fitted to the first {sizes}"
        + (f", all of them holding {kept}." if kept else "."),
        f"From the one with the lowest {criterion} (M1), features were added, dropped or swapped"
        f" while the {criterion} fell, which gave M3.",
    ]


def _held_out(result: BicResult) -> list[str]:
    settings, validation = result.settings, result.m3.validation
    if validation is None:
        return ["No rows were held out, so no model was validated."]
    rerun = "the whole procedure was rerun in"
    if settings["design"] != "holdout":
        folds = f"{settings['folds']}-fold" if settings["folds"] else "forward-chaining"
        scoring = f"To score and validate the models, {rerun} {folds} cross-validation."
    elif validation.method == "holdout":
        scoring = f"The models were scored and validated on {result.test_rows:,} held-out rows."
    else:
        scoring = (
            f"The models were scored on {result.test_rows:,} held-out rows. These being too few to"
            f" validate by, {rerun} a cross-validation."
        )
    return [
        scoring,
        splitting_sentence(settings, has_classes=bool(result.model.classes)),
        f"M2, with the best held-out {metric_label(settings['metric'])}, served for comparison.",
    ]


def _decision(result: BicResult) -> str:
    if result.m3.complexity == len(result.settings["keep"]):
        return "M3 held no candidate feature, so there was none to test."
    validation = result.m3.validation
    rule = (
        "M3 was to be selected if a test that allows for the search rejected, at the"
        f" {percent(result.settings['alpha'])} level, that no candidate feature helps"
        f" ({p_statement(result.evidence_p)})"
    )
    if validation and validation.method == "holdout":
        rule += ", unless the held-out rows showed it to be no better than the intercept alone"
    if result.verdict.selected == "M3":
        return f"{rule}."
    return f"{rule}. It fell short, so the model without candidate features was selected."
