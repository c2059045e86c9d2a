"""The methods paragraph of the repeated-measures engine: what was done, under these settings."""

from collections.abc import Mapping
from typing import Any

from stats_engine.errors import quote
from stats_engine.reports.contents.common import data_phrase, design_phrase, splitting_sentence
from stats_engine.reports.wording import count, listed, metric_label, number, p_statement, percent
from stats_engine.results.repeated_measures import (
    FIT_LABEL_COLUMN,
    LARGEST_SHARE,
    MOST_OVERLAPPING_ROWS,
    RepeatedMeasuresResult,
)

_FAMILIES = {
    "polynomial": "polynomials of rising degree",
    "rbf": "Gaussian radial basis function networks with more and more k-means centres",
    "linear": "linear regressions on more and more features",
    "logistic": "logistic regressions on more and more features",
    "tree": "decision trees with more and more leaves",
    "knn": "nearest-neighbour models with fewer and fewer neighbours",
    "ridge": "ridge-penalised linear models with a falling penalty",
    "lasso": "lasso-penalised linear models with a falling penalty",
    "boosting": "gradient-boosted trees with more and more rounds",
}
_TESTS = {
    "corrected_t": "paired t tests corrected for overlapping training sets (Nadeau and Bengio,"
    " 2003)",
    "newey_west_t": "paired t tests with standard errors that allow for autocorrelation (Newey and"
    " West, 1987)",
    "paired_t": "paired t tests",
    "wilcoxon": "Wilcoxon's signed-rank tests",
}


def selection_methods(result: RepeatedMeasuresResult) -> list[str]:
    sentences = _comparison(result) if result.model is None else _resampling(result)
    if len(result.models) == 1:
        sentences.append("With one model there was nothing to select from.")
    else:
        sentences += _rule(result)
    if result.model is not None and hasattr(result.model, "weights"):
        sentences.append("The selected model was refitted on all rows.")
    return sentences


def _scoring(result: RepeatedMeasuresResult) -> str:
    settings = result.settings
    metric = f" by {metric_label(settings['metric'])}" if settings["metric"] else ""
    rows = design_phrase(settings, result.rows)
    return f"All were scored{metric} ({settings['better']} is better) on {rows}"


def _comparison(result: RepeatedMeasuresResult) -> list[str]:
    assumed = any(note.code == "design_assumed" for note in result.notes)
    return [
        f"We compared {count(len(result.models), 'model')}, taking their complexity from"
        f" {result.complexity_from}.",
        _scoring(result) + ("; this design was assumed, not stated." if assumed else "."),
    ]


def _resampling(result: RepeatedMeasuresResult) -> list[str]:
    assert result.model is not None
    settings, models = result.settings, result.models
    ends = f"{models[0].name} to {models[-1].name}" if len(models) > 1 else models[0].name
    codes = {note.code for note in result.notes}
    return [
        f"To predict {data_phrase(result.model, settings['features'])}, we compared"
        f" {count(len(models), 'model')}: {_FAMILIES[settings['family']]} ({ends}).",
        _ranking(settings) if settings["family"] in ("linear", "logistic") else "",
        f"{_scoring(result)}.",
        splitting_sentence(settings, has_classes=bool(result.model.classes)),
        "Models that some resample could not support were left out."
        if "rungs_left_out" in codes
        else "",
        "Held-out rows beyond their resample's training range were not scored."
        if "extrapolation_not_scored" in codes
        else "",
    ]


def _ranking(settings: Mapping[str, Any]) -> str:
    order = (
        "Features entered in a given order"
        if settings["ranking"] == "given"
        else "Features were ranked by mutual information within each resample's training rows"
    )
    kept = listed([quote(name) for name in settings["keep"]])
    return f"{order}, and every model held {kept}." if kept else f"{order}."


def _rule(result: RepeatedMeasuresResult) -> list[str]:
    settings = result.settings
    if settings["rule"] == "best":
        return ["We selected the model with the best mean, and the simplest on a tie."]
    if settings["rule"] == "classic":
        return _classic(result)
    if settings["margin"] is not None:
        return [_margin(result)]
    closeness = (
        f"We selected the simplest model whose mean was within {number(result.tolerance, 3)} of the"
        f" best mean ({_tolerance(result)})"
    )
    if settings["rule"] == "one_se":
        return [f"{closeness}, after Breiman et al. (1984)."]
    return [
        f"{closeness} and which was not significantly worse than the best model.",
        f"Each model was compared with the best by two-sided {_TESTS[result.test]}, at the"
        f" {percent(settings['alpha'])} level after Holm's adjustment.",
    ]


def _tolerance(result: RepeatedMeasuresResult) -> str:
    settings = result.settings
    standard_error = "one standard error of that mean"
    overlap = settings["design"] in ("kfold", "holdout", "bootstrap")
    if overlap and result.rows > MOST_OVERLAPPING_ROWS:
        standard_error += f", counting {MOST_OVERLAPPING_ROWS} of the overlapping resamples"
    if settings["rule"] == "one_se" or not _is_of_a_fit(result):
        return standard_error
    error = "that mean" if settings["better"] == "lower" else "its distance from a perfect score"
    return f"the smaller of {percent(LARGEST_SHARE)} of {error} and {standard_error}"


def _is_of_a_fit(result: RepeatedMeasuresResult) -> bool:
    return result.table is None or result.table.label_column == FIT_LABEL_COLUMN


def _margin(result: RepeatedMeasuresResult) -> str:
    margin = result.settings["margin"]
    share = f" ({margin} of the best mean)" if isinstance(margin, str) else ""
    allowance = {
        "corrected_t": ", which allowed for overlapping training sets,",
        "newey_west_t": ", which allowed for autocorrelation,",
    }.get(result.test, "")
    return (
        "We selected the simplest model shown to be non-inferior to the one with the best mean:"
        f" the one-sided {percent(1 - result.settings['alpha'])} upper bound on its paired"
        f" gap{allowance} had to be at most a margin of {number(result.tolerance)}{share}."
    )


def _classic(result: RepeatedMeasuresResult) -> list[str]:
    tests, alpha = result.tests, result.settings["alpha"]
    checks = "normality (Shapiro-Wilk)"
    if len(result.models) > 2:
        checks += " and sphericity (Mauchly)"
    if tests.route == "anova":
        p, follow_up = tests.anova.p, "two-sided paired t tests with Holm's adjustment"
        route = f"The checks of {checks} passed, so we ran a repeated-measures ANOVA"
    else:
        p, follow_up = tests.friedman.p, "Nemenyi's test"
        route = (
            f"The checks of {checks} failed or could not all be made, so we ran Friedman's test,"
            " corrected for ties"
        )
    outcome = (
        f"We compared each model with the one with the best mean by {follow_up}, and selected the"
        " simplest that did not differ significantly."
        if p < alpha
        else "It found no difference, so we selected the simplest model."
    )
    return [
        f"{route} ({p_statement(p)}).",
        outcome,
        f"All tests were at the {percent(alpha)} level and took the scores to be independent.",
    ]
