"""What the engine says: the verdict's summary, and every doubt."""

from collections.abc import Iterator
from dataclasses import dataclass

from stats_engine.errors import quote, quote_all
from stats_engine.regression.leakage import leakage_notes
from stats_engine.reports.wording import count, metric_label
from stats_engine.results.base import Note
from stats_engine.results.bic import BicModel
from stats_engine.selection.bic.finalists import Standings
from stats_engine.selection.bic.plan import (
    FEWEST_HELD_OUT_GROUPS,
    FEWEST_HELD_OUT_ROWS,
    Plan,
    class_counts,
    is_imbalanced,
)
from stats_engine.selection.bic.procedure import Selection
from stats_engine.selection.bic.stepwise import CLOSE_CALL
from stats_engine.selection.bic.subjects import Subject

_EVENTS_PER_SLOPE = 10


@dataclass(frozen=True)
class Findings:
    subject: Subject
    plan: Plan
    selection: Selection
    standings: Standings
    metric: str
    #: For "no candidate helps".
    evidence_p: float
    #: Whether the verdict is M3.
    stands: bool
    #: False if the rows cluster by group, or follow one another in time.
    independent: bool

    def summary(self) -> str:
        m1, m2, m3 = self.standings.m1, self.standings.m2, self.standings.m3
        terms = self.selection.terms
        if not self.stands:
            return self._no_evidence()
        if terms.ordered:
            first = f"Selected {m3.name}, which has the lowest {self._criterion}"
            first += f" (weight {m1.weight:.2f}, {m1.grade})."
        else:
            how = f"It is {quote(m1.name)}, the rung with the lowest {self._criterion}; no single"
            how += " feature added or dropped improves it."
            if m3.features != m1.features:
                values = [getattr(model, self.selection.criterion.name) for model in (m3, m1)]
                how = (
                    f"Its {self._criterion} is {values[0]:,.1f}, against {values[1]:,.1f} for the"
                    f" ladder's lowest (M1, {self._size(m1)})."
                )
            first = (
                f"Selected M3, with {m3.complexity:,} of {count(len(terms.names), 'feature')}:"
                f" {quote_all(m3.features)}. {how}"
            )
        if m2 is None or getattr(m3, self.metric) is None:
            return f"{first} No held-out score has checked it."
        source = "held-out" if self.plan.test is not None else "cross-validated"
        doubt = ""
        if m3.validation and m3.validation.ill_fitted:
            doubt = " The association is significant, but too weak for cross-validation to confirm."
        return (
            f"{first} Its {source} {metric_label(self.metric)} is {getattr(m3, self.metric):.4g},"
            f" against {getattr(m2, self.metric):.4g} for the best fit (M2, {self._size(m2)})."
            + doubt
        )

    def _no_evidence(self) -> str:
        terms, m3 = self.selection.terms, self.standings.m3
        target = quote(self.subject.dataset.target)
        if len(terms.names) == terms.kept or self.subject.sizes[-1] == terms.kept:
            names = quote_all(terms.names[: terms.kept]) or "the intercept alone"
            return f"Selected the model with {names}: the options leave no other to choose."
        if m3.complexity == terms.kept and self.evidence_p <= self.subject.options.alpha:
            return (
                f"No candidate feature is worth its parameters by {self._criterion}, so the model"
                f" without them is selected. Together they are still related to {target} (p ="
                f" {self.evidence_p:.2g}): the effects are small, or spread over many levels. Merge"
                " rare levels, or try criterion 'aic' or family 'ridge'."
            )
        opening = (
            f"There is not enough evidence that the other features add to"
            f" {quote_all(terms.names[: terms.kept])} in predicting {target}, so the model with"
            " the kept features alone is selected."
            if terms.kept
            else f"There is not enough evidence that these features predict {target}, so the"
            " intercept-only model is selected."
        )
        if m3.complexity == terms.kept:
            return f"{opening} None of them lowers the {self._criterion}."
        found = m3.name if terms.ordered else quote_all(m3.features[terms.kept :])
        reason = (
            "that model predicts held-out rows no better than the intercept alone"
            if self.evidence_p <= self.subject.options.alpha
            else f"chance could give as much (p = {self.evidence_p:.2g}, allowing for the search)"
        )
        return f"{opening} The {self._criterion} favours {found}, but {reason}."

    def notes(self) -> list[Note]:
        found = (*self._on_data(), *self._on_ladder(), *self._on_finalists())
        leaks = leakage_notes(self.subject.dataset, self.selection.terms)
        return leaks + [Note(code=code, message=message) for code, message in found]

    def _on_data(self) -> Iterator[tuple[str, str]]:
        dataset, terms, plan = self.subject.dataset, self.selection.terms, self.plan
        if plan.small:
            need = f"{FEWEST_HELD_OUT_ROWS} rows" + " of each class" * bool(dataset.classes)
            need += f" and {FEWEST_HELD_OUT_GROUPS} groups" * (dataset.groups is not None)
            use = "The models were selected on all rows; scores and validations"
            yield (
                "cross_validated",
                f"A held-out part needs {need} to judge by, and this one is smaller."
                f" {use if plan.test is None else 'The validations'} come from rerunning the whole"
                f" procedure on {len(plan.folds)} folds.",
            )
        if plan.design is None:
            yield "not_validated", "With 'test_fraction' 0 there is no M2 and no validation."
        if not self.independent:
            yield (
                "dependent_rows",
                "Rows of one group, or close in time, are alike. The tests of the verdict allow for"
                f" that. The {self._criterion} and the standard errors don't, so the model may be"
                " too large; engine 'repeated_measures' selects by held-out rows alone.",
            )
        if dataset.classes:
            yield from self._on_classes(dataset.classes)
        if self.selection.search and self.selection.search.extended:
            yield (
                "many_features",
                f"There are {len(terms.names):,} features for {len(plan.train):,} training rows."
                " So that M3 doesn't collect noise, its search also paid for the number of subsets"
                " to choose from (the extended criterion, shown in its steps).",
            )

    def _on_classes(self, classes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        counts = class_counts(self.subject.dataset)
        if is_imbalanced(counts):
            message = (
                f"Class {quote(classes[counts.argmin()])} has {counts.min():,} of {counts.sum():,}"
                " rows, so accuracy rewards ignoring it."
            )
            if self.standings.m2:
                message += f" M2 was chosen by {metric_label(self.metric)}."
            yield "imbalanced", message
        trained = class_counts(self.subject.dataset, self.plan.train)
        if absent := [name for name, rows in zip(classes, trained, strict=True) if not rows]:
            yield (
                "class_not_trained",
                f"No training row has class {quote_all(absent)}, so the selection ignores it.",
            )
        slopes = self.selection.m3.fit.rank - 1
        if self.stands and slopes * _EVENTS_PER_SLOPE > counts.min():
            yield (
                "few_events",
                f"The selected model has {count(slopes, 'slope')} for {counts.min():,} rows of the"
                " rarest class. With under ten rows a slope, its effects are likely exaggerated.",
            )

    def _on_ladder(self) -> Iterator[tuple[str, str]]:
        models, terms, sizes = self.standings.models, self.selection.terms, self.subject.sizes
        redundant = [terms.names[m.complexity - 1] for m in models if m.excluded == "redundant"]
        if redundant:
            yield (
                "redundant_feature",
                f"Redundant: {quote_all(redundant, 30)}. On the training rows each is constant or"
                " collinear with the terms before it, so its rung takes no weight.",
            )
        if first := next((model for model in models if model.separated), None):
            by = (
                f", where {quote(terms.names[first.complexity - 1])} enters"
                if first.features
                else ""
            )
            barred = any(model.excluded == "separated" for model in models)
            yield (
                "separated_rungs",
                f"The classes are separated, {'completely' if first.loglik == 0 else 'in part'},"
                f" from rung {quote(first.name)} on{by}. Their log-likelihoods are suprema."
                + " Rungs that separate with under ten rows of the rarest class for each slope"
                " take no weight." * barred,
            )
        if first := next((model for model in models if model.excluded == "saturated"), None):
            yield (
                "saturated_rungs",
                f"From {quote(first.name)} on, a rung has under two training rows for each column,"
                " so it takes no weight.",
            )
        top = models[-1]
        if top.complexity < sizes[-1] or (self.subject.can_grow and not terms.ordered):
            cause = "is the largest that the rows and the solver can support"
            if top.complexity == sizes[-1]:
                cause = "is the 'max_complexity'"
            rest = "" if terms.ordered else " M3's search still considered every feature."
            yield "ladder_cut", f"The ladder ends at {quote(top.name)}, which {cause}.{rest}"
        if self.standings.m3.complexity == sizes[-1] and self.subject.can_grow and self.stands:
            yield (
                "ladder_too_short",
                "The selected model is as complex as 'max_complexity' allows; a larger one may be"
                " better.",
            )
        if stuck := [model.name for model in (*models, self.standings.m3) if not model.converged]:
            yield (
                "not_converged",
                f"{quote_all(stuck)} didn't converge; its figures are approximate.",
            )

    def _on_finalists(self) -> Iterator[tuple[str, str]]:
        standings, search = self.standings, self.selection.search
        m1, m2, m3 = standings.m1, standings.m2, standings.m3
        if m1.grade == "uncertain":
            others = [model for model in standings.models if model.name != m1.name]
            others.sort(key=lambda model: -(model.weight or 0))
            rivals = ", ".join(
                f"{quote(model.name)} ({model.weight:.2f})"
                for place, model in enumerate(others[:5])
                if not place or (model.weight or 0) > (m1.weight or 0) / 5
            )
            yield (
                "m1_uncertain",
                f"M1, {quote(m1.name)}, has a weight of only {m1.weight:.2f}. Its close rivals:"
                f" {rivals}.",
            )
        for label, model in (("M1", m1), ("M2", m2), ("M3", m3)):
            if model and model.features and (check := model.validation) and check.ill_fitted:
                yield (
                    "ill_fitted",
                    f"{label} is ill-fitted: its held-out loss, {check.loss:.4g}, is no lower than"
                    f" the intercept-only model's, {check.null_loss:.4g}, and its predictions don't"
                    f" follow the target significantly (p = {check.p:.2g}).",
                )
        if not self.stands:
            return
        if (
            m2
            and standings.shortfall_p <= self.subject.options.alpha
            and m2.features != m3.features
        ):
            yield (
                "m2_predicts_better",
                f"M3's held-out loss is significantly above M2's (p = {standings.shortfall_p:.2g}),"
                " though M2's is optimistic, since those rows chose it. If prediction matters more"
                " than size, consider M2 or criterion 'aic'.",
            )
        if search and search.close_calls:
            names = quote_all(self.selection.terms.names[term] for term in search.close_calls)
            advice = ""
            if self.plan.test is not None:
                folds = "kfold" if self.subject.dataset.periods is None else "time_series"
                advice = f" Design '{folds}' selects on all rows."
            yield (
                "close_call",
                f"Adding or dropping {names} would raise M3's {self._criterion} by under"
                f" {CLOSE_CALL:g}, so other rows could decide otherwise.{advice}",
            )
        yield (
            "inference_after_selection",
            "The coefficients' standard errors, intervals and p-values ignore that these rows"
            " selected the model, so they are too confident.",
        )

    @property
    def _criterion(self) -> str:
        return self.selection.criterion.name.upper()

    def _size(self, model: BicModel) -> str:
        return model.name if self.selection.terms.ordered else count(model.complexity, "feature")
