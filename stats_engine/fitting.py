"""The `fit` job: a data set in, a verdict and the selected model out."""

from typing import Any

import numpy as np

from stats_engine.datasets.copies import group_copies
from stats_engine.datasets.dataset import Dataset, read_dataset
from stats_engine.errors import InputError, LimitError
from stats_engine.families import build_ladder
from stats_engine.families.ladder import check_rung_count
from stats_engine.families.swings import mark_swings
from stats_engine.metrics import METRICS
from stats_engine.options.fit import FamilyName, FitOptions
from stats_engine.parallel import single_threaded_blas
from stats_engine.resampling.doubts import ladder_doubts
from stats_engine.resampling.scoring import score_ladder
from stats_engine.resampling.splits import Resampler
from stats_engine.results.base import Provenance
from stats_engine.results.repeated_measures import RepeatedMeasuresResult, ScoreTable
from stats_engine.runtime import Runtime
from stats_engine.selection.designs import (
    DEFAULT_FOLDS,
    Design,
    make_design,
    named_design,
    refuse_shuffled_time,
)
from stats_engine.selection.repeated_measures import Contest, check_margin, select
from stats_engine.tables.read import read_table
lazy from stats_engine.results.bic import BicResult
lazy from stats_engine.selection.bic.engine import run_bic

_FEATURE_LADDERS = ("linear", "logistic")


def run_fit(
    source: Any, options: FitOptions, runtime: Runtime
) -> RepeatedMeasuresResult | BicResult:
    check_margin(options)
    if (resamples := max(options.resamples, options.folds or 0)) > runtime.limits.max_resamples:
        raise LimitError(
            f"The limit is {runtime.limits.max_resamples:,} resamples; got {resamples:,}."
        )
    table = read_table(source, options, runtime.limits)
    dataset, sha256 = read_dataset(table, options), table.sha256
    del table  # frees the columns that the fit doesn't use
    if dataset.groups is None and dataset.periods is None:
        dataset = group_copies(dataset)
    family = _family(dataset, options)
    resolved = {
        "task": dataset.task,
        "family": family,
        "engine": options.engine or ("bic" if family in _FEATURE_LADDERS else "repeated_measures"),
        "features": [column.name for column in dataset.features],
        "positive": dataset.classes[1] if dataset.classes and len(dataset.classes) == 2 else None,
    }
    options = options.model_copy(update=resolved)
    with single_threaded_blas():
        result: RepeatedMeasuresResult | BicResult
        if options.engine == "bic":
            result = run_bic(dataset, options, runtime, sha256=sha256)
        else:
            result = _repeated_measures(family, dataset, options, runtime, sha256)
        assert result.model
        model, notes = mark_swings(result.model, dataset)
    return result.model_copy(update={"model": model, "notes": result.notes + notes})


def _family(dataset: Dataset, options: FitOptions) -> FamilyName:
    by_features: FamilyName = "logistic" if dataset.classes else "linear"
    is_curve = dataset.curve_x is not None and not dataset.classes
    family = options.family or ("polynomial" if is_curve else by_features)
    if family in _FEATURE_LADDERS and family != by_features:
        raise InputError(f"Family '{family}' doesn't do {dataset.task}. Use '{by_features}'.")
    if options.engine == "bic" and family not in (*_FEATURE_LADDERS, "polynomial"):
        raise InputError(
            f"Family '{family}' has no plain count of parameters, so BIC has no meaning for it."
            " Use engine 'repeated_measures'."
        )
    return family


def _metric(dataset: Dataset, options: FitOptions) -> str:
    metric = options.metric or ("log_loss" if dataset.classes else "mse")
    if METRICS[metric].task != dataset.task:
        fitting = ", ".join(name for name, known in METRICS.items() if known.task == dataset.task)
        raise InputError(f"Metric '{metric}' doesn't score {dataset.task}. Use one of: {fitting}.")
    return metric


def _design(dataset: Dataset, options: FitOptions) -> Design:
    name = named_design(options) or ("bootstrap" if dataset.periods is None else "time_series")
    if dataset.periods is not None and name != "time_series":
        refuse_shuffled_time(name)
    units = dataset.row_count if dataset.groups is None else int(dataset.groups.max()) + 1
    return make_design(name, options, max(2, min(DEFAULT_FOLDS, units)))


def _repeated_measures(
    family: FamilyName, dataset: Dataset, options: FitOptions, runtime: Runtime, sha256: str
) -> RepeatedMeasuresResult:
    if options.criterion != "bic":
        raise InputError("'criterion' belongs to engine 'bic'. Drop it, or set that engine.")
    metric, design = _metric(dataset, options), _design(dataset, options)
    extrapolate = options.extrapolate or design.name == "time_series"
    ladder = build_ladder(family, dataset, options, runtime)
    check_rung_count(len(ladder.rungs), runtime.limits)
    resampler = Resampler(dataset, design, resamples=options.resamples, seed=options.seed)
    scores = score_ladder(ladder, resampler, metric, runtime, extrapolate=extrapolate)
    contest = Contest(
        scores=scores.values,
        names=[rung.name for rung in scores.rungs],
        complexity=np.array([rung.complexity for rung in scores.rungs], float),
        better=METRICS[metric].better,
        design=design,
        metric=metric,
        unsupported=len(ladder.rungs) - len(scores.rungs),
        from_fit=True,
    )
    selection = select(contest, options)
    verdict = selection.verdict
    model, model_notes = ladder.refit(scores.rungs[contest.names.index(verdict.selected)])
    resolved = {
        "metric": metric,
        "better": contest.better,
        "resamples": len(resampler.labels),
        "extrapolate": extrapolate,
        "min_complexity": ladder.rungs[0].complexity,
        "max_complexity": ladder.rungs[-1].complexity,
    }
    notes = [*dataset.notes, *scores.notes, *selection.notes, *model_notes]
    return RepeatedMeasuresResult(
        verdict=verdict,
        **selection.fields,
        model=model,
        errors=ScoreTable(resamples=scores.labels, values=scores.values.tolist()),
        sample=dataset.sample(),
        settings=options.model_dump() | resolved | design.settings,
        notes=notes + ladder_doubts(ladder, scores, verdict, metric),
        provenance=Provenance(input_sha256=sha256),
    )
