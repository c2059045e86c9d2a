"""The repeated-measures engine: from a matrix of scores to a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from scipy import special

from stats_engine.arrays import Floats, Mask
from stats_engine.errors import InputError
from stats_engine.options.base import Better
from stats_engine.options.compare import CompareOptions
from stats_engine.options.fit import FitOptions
from stats_engine.results.base import Note
from stats_engine.results.repeated_measures import Verdict
from stats_engine.selection.designs import Design
from stats_engine.selection.evidence import Evidence
from stats_engine.selection.explaining import doubts, summary
from stats_engine.selection.hypotheses.friedman import critical_difference
from stats_engine.selection.margins import margin_in_units
from stats_engine.selection.rules import RULES
from stats_engine.selection.screening import Screening


@dataclass(frozen=True)
class Contest:
    """Models scored on the same rows."""

    #: Shape (rows, models), finite.
    scores: Floats
    names: Sequence[str]
    complexity: Floats
    better: Better
    design: Design
    metric: str | None = None
    percent: bool = False
    #: Rungs of the ladder that have no column.
    unsupported: int = 0
    #: The scores are a fit's, so a perfect one is 0 if lower is better, and else 1.
    from_fit: bool = False


@dataclass(frozen=True)
class Selection:
    verdict: Verdict
    #: The result's other fields that the engine decides.
    fields: dict[str, Any]
    notes: list[Note]


def select(contest: Contest, options: CompareOptions | FitOptions) -> Selection:
    """Apply every rule, and explain the verdict of the one in `options`."""
    sign = 1 if contest.better == "lower" else -1
    order = contest.complexity.argsort(kind="stable")
    names = [contest.names[index] for index in order.tolist()]
    complexity = contest.complexity[order]
    losses = contest.scores.take(order, axis=1)
    losses *= sign
    evidence = Evidence(
        losses,
        contest.design,
        options.alpha,
        unsupported=contest.unsupported,
        perfect_loss=min(sign, 0) if contest.from_fit else None,
    )

    margin = None
    if options.margin is not None:
        best_mean = float(evidence.means[evidence.best]) * evidence.unit
        margin = margin_in_units(options.margin, best_mean, percent=contest.percent)
    screenings = {name: screen(evidence, margin) for name, screen in RULES.items()}
    picks = {
        name: _simplest(screening.kept(evidence.best), complexity, evidence)
        for name, screening in screenings.items()
    }
    screening = screenings[options.rule]
    rows = _model_rows(evidence, screening, names, complexity, sign, bounded=margin is not None)
    selected, best = rows[picks[options.rule]], rows[evidence.best]
    verdict = Verdict(
        selected=selected["name"],
        complexity=selected["complexity"],
        best=best["name"],
        kept=[row["name"] for row in rows if row["kept"]],
        summary=summary(rows, selected, best, screening, contest.metric, contest.better),
    )
    fields = {
        "rules": {rule: names[index] for rule, index in picks.items()},
        "models": rows,
        "tests": _classic_tests(evidence, names),
        "test": screening.test[0],
        "rows": evidence.rows,
        "tolerance": screening.tolerance,
    }
    notes = doubts(evidence, names, picks[options.rule], screenings["guarded"])
    return Selection(verdict, fields, notes)


def check_margin(options: CompareOptions | FitOptions) -> None:
    if options.margin is None:
        return
    if options.rule != "guarded":
        raise InputError(f"Rule '{options.rule}' takes no 'margin'. Drop it, or use 'guarded'.")
    if float(str(options.margin).removesuffix("%")) < 0:
        raise InputError("'margin' can't be negative here: no model is better than the best.")


def _simplest(kept: Mask, complexity: Floats, evidence: Evidence) -> int:
    """Equal complexities are settled by the mean, then by order."""
    first = int(kept.argmax())
    if first + 1 == len(kept) or complexity[first + 1] > complexity[first]:
        return first
    rivals = kept & (complexity == complexity[first])
    return int((rivals & (evidence.gaps <= evidence.gaps[rivals].min() + evidence.noise)).argmax())


def _model_rows(
    evidence: Evidence,
    screening: Screening,
    names: Sequence[str],
    complexity: Floats,
    sign: int,
    *,
    bounded: bool,
) -> list[dict[str, Any]]:
    unit = evidence.unit
    if bounded:
        lower, upper = evidence.margin_bounds
    else:
        reach = -special.stdtrit(evidence.rows - 1, evidence.alpha / 2) * evidence.gap_errors
        lower, upper = (evidence.gaps - reach) * unit, (evidence.gaps + reach) * unit
    faults = list(zip(*(applies.tolist() for applies in screening.faults.values()), strict=True))
    wordings = {row: " and ".join(compress(screening.faults, row)) for row in set(faults)}
    reasons = [wordings[row] or screening.standard for row in faults]
    reasons[evidence.best] = "the best mean"
    means = evidence.means * (sign * unit) + 0.0  # adding 0 turns -0.0 into 0.0
    figures = [complexity, means, evidence.mean_errors * unit, evidence.mean_ranks]
    figures += [evidence.gaps * unit, lower, upper, *screening.test[1:]]
    kept = screening.kept(evidence.best).tolist()
    return [
        {
            "name": name,
            "complexity": int(size) if size.is_integer() and abs(size) < 2**53 else size,
            "mean": mean,
            "se": se,
            "mean_rank": rank,
            "gap": gap,
            "gap_interval": (low, high),
            "p": p,
            "p_adjusted": adjusted,
            "kept": is_kept,
            "reason": reason,
        }
        for name, (size, mean, se, rank, gap, low, high, p, adjusted), is_kept, reason in zip(
            names, np.array(figures).T.tolist(), kept, reasons, strict=True
        )
    ]


def _classic_tests(evidence: Evidence, names: Sequence[str]) -> dict[str, Any]:
    paired = zip(names, evidence.paired_p.tolist(), evidence.paired_p_holm.tolist(), strict=True)
    paired_t = {name: {"p": p, "p_holm": adjusted} for name, p, adjusted in paired}
    nemenyi = dict(zip(names, evidence.nemenyi_p.tolist(), strict=True))
    del paired_t[names[evidence.best]], nemenyi[names[evidence.best]]
    normality = zip(names, evidence.shapiro_p.tolist(), strict=True)
    return {
        "route": "anova" if evidence.assumptions_hold else "friedman",
        "shapiro_p": {name: None if math.isnan(p) else p for name, p in normality},
        "mauchly": evidence.mauchly,
        "anova": evidence.anova,
        "friedman": evidence.friedman,
        "critical_difference": critical_difference(
            evidence.ranked_models, evidence.rows, evidence.alpha
        ),
        "paired_t_vs_best": paired_t,
        "nemenyi_vs_best": nemenyi,
    }
