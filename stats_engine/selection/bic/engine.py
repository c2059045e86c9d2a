"""The BIC engine from end to end: select, score, judge, refit."""

from dataclasses import replace

from stats_engine.datasets.dataset import Dataset
from stats_engine.families.ladder import check_rung_count
from stats_engine.options.fit import FitOptions
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Provenance
from stats_engine.results.bic import BicResult, BicVerdict, RankedFeature
from stats_engine.runtime import Runtime
from stats_engine.selection.bic.evidence import evidence_p, look_independent
from stats_engine.selection.bic.finalists import Standings
from stats_engine.selection.bic.notes import Findings
from stats_engine.selection.bic.plan import best_fit_metric, cross_validation, make_plan
from stats_engine.selection.bic.procedure import select
from stats_engine.selection.bic.stepwise import Model
from stats_engine.selection.bic.subjects import Degrees, Features
from stats_engine.selection.bic.validation import HeldOut, Part


def run_bic(dataset: Dataset, options: FitOptions, runtime: Runtime, *, sha256: str) -> BicResult:
    """`options` has its task, family, engine, features and positive class resolved."""
    plan, metric = make_plan(dataset, options), best_fit_metric(dataset, options)
    subject = (Degrees if options.family == "polynomial" else Features)(dataset, options, runtime)
    check_rung_count(len(subject.sizes), runtime.limits)

    def stage(index: int) -> Runtime:
        """Reports a ladder's progress as that of the job, of which the refit is the last part."""
        stages = len(plan.folds) + 1.25
        runtime.progress(index / stages)
        return replace(runtime, progress=lambda share: runtime.progress((index + share) / stages))

    def rerun(split: Split, runtime: Runtime) -> Part:
        terms = subject.terms(split.train, runtime)
        return Part.of(select(dataset, options, terms, split.train, subject.sizes), split.test)

    folds = [rerun(split, stage(index)) for index, split in enumerate(plan.folds)]
    terms = subject.terms(plan.train, stage(len(plan.folds)))
    selection = select(dataset, options, terms, plan.train, subject.sizes)
    own = [] if plan.test is None else [Part.of(selection, plan.test)]
    scoring = HeldOut(dataset, own or folds, runtime) if own or folds else None
    judging = HeldOut(dataset, folds, runtime) if own and folds else scoring
    standings = Standings(subject, selection, scoring, judging, metric)

    independent = look_independent(dataset, selection, plan.train)
    validation = standings.m3.validation
    if not (judging or independent):  # No test on the training rows holds for such rows.
        splits, _ = cross_validation(dataset, options)
        judging = HeldOut(dataset, [rerun(split, runtime.quiet()) for split in splits], runtime)
    p = evidence_p(selection, judging, validation, independent=independent)
    # A cross-validation of few rows misses too many true findings to overrule the evidence.
    refuted = validation is not None and validation.ill_fitted and validation.method == "holdout"
    stands = len(selection.m3.terms) > terms.kept and p <= options.alpha and not refuted
    chosen = (
        selection.m3 if stands else Model(list(range(terms.kept)), selection.criterion.baseline)
    )
    model, model_notes = subject.refit(terms, chosen, runtime)

    findings = Findings(subject, plan, selection, standings, metric, p, stands, independent)
    resolved = {
        "metric": metric,
        "min_complexity": selection.sizes[0],
        "max_complexity": selection.sizes[-1],
    }
    information = [] if terms.information is None else terms.information.tolist()
    return BicResult(
        verdict=BicVerdict(
            selected="M3" if stands else f"{subject.word} {terms.kept}",
            complexity=len(chosen.terms),
            features=subject.features(terms, chosen.terms),
            summary=findings.summary(),
        ),
        m1=standings.m1,
        m2=standings.m2,
        m3=standings.m3,
        evidence_p=p,
        steps=selection.search.steps if selection.search else [],
        models=standings.models,
        ranking=[
            RankedFeature(name=terms.names[at], mutual_information=value, kept=at < terms.kept)
            for at, value in enumerate(information)
        ],
        train_rows=len(plan.train),
        test_rows=scoring.rows if scoring else 0,
        model=model,
        sample=dataset.sample(),
        settings=options.model_dump() | resolved | plan.settings,
        notes=[*dataset.notes, *findings.notes(), *model_notes],
        provenance=Provenance(input_sha256=sha256),
    )
