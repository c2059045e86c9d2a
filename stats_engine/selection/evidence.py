"""What a matrix of losses says about its models: all that a rule decides from."""

import math
from functools import cached_property

import numpy as np

from stats_engine.arrays import Floats
from stats_engine.ranks import ROUND_OFF, rank_rows
from stats_engine.results.repeated_measures import MOST_OVERLAPPING_ROWS, TestName
from stats_engine.selection.designs import Design, standard_errors
from stats_engine.selection.hypotheses.anova import anova_and_sphericity
from stats_engine.selection.hypotheses.friedman import friedman, nemenyi_p
from stats_engine.selection.hypotheses.paired import holm, signed_rank_p, t_test_p
from stats_engine.selection.hypotheses.shapiro import shapiro_p
from stats_engine.selection.margins import gap_bounds


class Evidence:
    """Arrays have one entry per model. Amounts are in `unit`s, so that no square overflows.

    `losses` has shape (rows, models), simplest model first, and lower is better. `unsupported`
    counts rungs that have no column; the classic procedure counts them among its models.
    """

    def __init__(
        self,
        losses: Floats,
        design: Design,
        alpha: float,
        *,
        unsupported: int,
        perfect_loss: float | None,
    ) -> None:
        self.rows, self.models = losses.shape
        self.design, self.alpha = design, alpha
        self.ranked_models = self.models + unsupported
        ranking = rank_rows(losses, relative=ROUND_OFF)
        self.mean_ranks: Floats = ranking.ranks.sum(axis=0) / self.rows
        self.losses = ranking.snapped.T.copy()
        sizes = np.abs(self.losses).max(axis=1)
        # The largest loss becomes about 1e135, leaving room for the squares of far smaller ones.
        self.unit = math.ldexp(1, max(math.frexp(sizes.max())[1] - 450, -1000))
        self.losses /= self.unit
        sizes /= self.unit
        self.perfect_loss = None if perfect_loss is None else perfect_loss / self.unit

        self.means: Floats = self.losses.sum(axis=1) / self.rows
        lowest = self.means.argmin()
        #: How far round-off can move a model's difference from the best.
        self.noise: Floats = ROUND_OFF * np.maximum(sizes, sizes[lowest])
        self.best = int((self.means - self.means[lowest] <= self.noise).argmax())
        self.differences: Floats = self.losses - self.losses[self.best]
        self.gaps: Floats = self.differences.sum(axis=1) / self.rows
        self.gaps[self.gaps <= self.noise] = 0

        centred = self.losses - self.means[:, None]
        counted = min(self.rows, MOST_OVERLAPPING_ROWS) if design.overlap else self.rows
        self.mean_errors = np.sqrt(np.vecdot(centred, centred) / ((self.rows - 1) * counted))
        self.gap_errors = self._gap_errors(design)

        self.shapiro_p = shapiro_p(self.losses)
        self.anova, self.mauchly = anova_and_sphericity(self.differences, self.noise[self.best])
        self.friedman = friedman(self.mean_ranks, self.rows, ranking.tie_term.sum())
        self.paired_p = t_test_p(self.gaps, self._gap_errors(Design("independent")), self.rows - 1)
        self.paired_p_holm = holm(self.paired_p, self.best)
        rank_gaps = self.mean_ranks - self.mean_ranks[self.best]
        self.nemenyi_p = nemenyi_p(rank_gaps, self.ranked_models, self.rows)
        spherical = self.models == 2 or (self.mauchly is not None and self.mauchly.p >= alpha)
        self.assumptions_hold = not unsupported and spherical and (self.shapiro_p >= alpha).all()

    def _gap_errors(self, design: Design) -> Floats:
        errors = standard_errors(self.differences, design)
        errors[errors * math.sqrt(self.rows) <= self.noise] = 0
        return errors

    @cached_property
    def design_test(self) -> tuple[TestName, Floats, Floats]:
        """The test that suits the design, with its p-values before and after Holm."""
        name: TestName
        if self.design.name != "independent":
            name = "corrected_t" if self.design.overlap else "newey_west_t"
            p = t_test_p(self.gaps, self.gap_errors, self.rows - 1)
        elif self.assumptions_hold:
            return "paired_t", self.paired_p, self.paired_p_holm
        else:
            name, p = "wilcoxon", signed_rank_p(self.differences, self.noise)
            p[(self.gap_errors == 0) & (self.gaps > 0)] = 0
        return name, p, holm(p, self.best)

    @cached_property
    def margin_bounds(self) -> tuple[Floats, Floats]:
        """The gate's one-sided bounds on each gap, in the metric's own units."""
        losses = self.losses * self.unit
        lower, upper = gap_bounds(losses, losses[self.best], self.design, self.alpha)
        lower[self.best] = upper[self.best] = 0
        return lower, upper
