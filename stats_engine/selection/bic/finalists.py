"""The result's table of rungs, and M1, M2 and M3 with their validations."""

from operator import attrgetter, methodcaller
from typing import Any

from stats_engine.metrics import METRICS
from stats_engine.regression.fit import Fit
from stats_engine.results.bic import BicModel, Finalist
from stats_engine.selection.bic.criterion import criterion_of, grade
from stats_engine.selection.bic.procedure import Selection
from stats_engine.selection.bic.subjects import Subject
from stats_engine.selection.bic.validation import HeldOut, Pick, Scores

_M1, _M3 = attrgetter("m1"), attrgetter("m3")


class Standings:
    """`scoring` gives the models' scores, and `judging` their validations."""

    def __init__(
        self,
        subject: Subject,
        selection: Selection,
        scoring: HeldOut | None,
        judging: HeldOut | None,
        metric: str,
    ) -> None:
        self._subject, self._selection = subject, selection
        self._scoring, self._judging = scoring, judging
        places = range(len(selection.fits))
        picks: list[Pick] = [methodcaller("rung", place) for place in places]
        *scores, own_scores = scoring.scores([*picks, _M3]) if scoring else [{}] * (len(picks) + 1)
        rows = [self._rung(place) | scores[place] for place in places]
        self.models = [BicModel(**row) for row in rows]
        self.m1 = self._finalist(rows[selection.first], _M1)

        terms, fit = selection.m3
        if terms == list(range(len(terms))) and len(terms) in selection.sizes:
            row = rows[selection.sizes.index(len(terms))] | own_scores
        else:
            row = self._row("stepwise", terms, fit) | {"weight": None} | own_scores
        self.m3 = self._finalist(row, _M3)

        self.m2: Finalist | None = None
        #: The p-value of M3's held-out loss being above M2's.
        self.shortfall_p = 1.0
        if scoring:
            best = self._best_fit(scores, metric)
            self.m2 = self._finalist(rows[best], picks[best])
            self.shortfall_p = scoring.p_of_higher_loss(_M3, picks[best])

    def _best_fit(self, scores: list[Scores], metric: str) -> int:
        sign = -1 if METRICS[metric].better == "higher" else 1
        losses = {
            place: sign * (found[metric] or 0.0)
            for place, found in enumerate(scores)
            if self._selection.exclusions[place] != "redundant"
        }
        least = min(losses.values())
        return next(place for place, loss in losses.items() if loss <= least + 1e-12 * abs(least))

    def _rung(self, place: int) -> dict[str, Any]:
        selection = self._selection
        size = selection.sizes[place]
        row = self._row(f"{self._subject.word} {size}", range(size), selection.fits[place])
        return row | {"weight": selection.weights[place], "excluded": selection.exclusions[place]}

    def _row(self, name: str, terms: range | list[int], fit: Fit) -> dict[str, Any]:
        rows = self._selection.criterion.rows
        return {
            "name": name,
            "complexity": len(terms),
            "features": self._subject.features(self._selection.terms, terms),
            "parameters": fit.parameters,
            "loglik": fit.loglik,
            "bic": criterion_of(fit, "bic", rows),
            "aic": criterion_of(fit, "aic", rows),
            "separated": fit.separated,
            "converged": fit.converged,
        }

    def _finalist(self, row: dict[str, Any], pick: Pick) -> Finalist:
        judging, validation = self._judging, None
        if judging:
            scores = (
                row if judging is self._scoring and judging.single else judging.scores([pick])[0]
            )
            validation = judging.validate(pick, scores, self._subject.options.alpha)
        weight = row["weight"]
        return Finalist(
            **row, grade=None if weight is None else grade(weight), validation=validation
        )
