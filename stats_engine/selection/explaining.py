"""The repeated-measures verdict in plain sentences, and the doubts that go with it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import special

from stats_engine.errors import quote, quote_all
from stats_engine.options.base import Better
from stats_engine.results.base import Note
from stats_engine.selection.evidence import Evidence
from stats_engine.selection.screening import Screening

_FEW_ROWS = 10
_POWER = 0.8

type Row = Mapping[str, Any]


def summary(
    rows: Sequence[Row],
    selected: Row,
    best: Row,
    screening: Screening,
    metric: str | None,
    better: Better,
) -> str:
    measure = f"mean {metric or 'score'}"
    direction = f"{better} is better"
    if len(rows) == 1:
        return (
            f"Select {_named(selected)}, the only model that was scored. Its {measure} is"
            f" {selected['mean']:.4g} ({direction})."
        )
    if selected is best:
        sentences = [
            f"Select {_named(best)}: it has the best {measure} of the {len(rows)} models,"
            f" {best['mean']:.4g} ({direction})."
        ]
    else:
        digits = _digits_to_show(selected["mean"], selected["gap"])
        cost = f"{_gap(selected, best)}, and at worst about {selected['gap_interval'][1]:.2g}"
        sentences = [
            f"Select {_named(selected)}: of the {len(rows)} models it is the simplest that"
            f" is {screening.standard}.",
            f"Its {measure} is {selected['mean']:.{digits}g} against {best['mean']:.{digits}g} for"
            f" the best, {_named(best)} ({direction}): a gap of {cost}.",
        ]
    if simpler := [row for row in rows if row["complexity"] < selected["complexity"]]:
        nearest = min(simpler, key=lambda row: row["gap"])
        sentences.append(
            f"The nearest simpler model, {_named(nearest)}, trails by {_gap(nearest, best)}"
            f" and is {nearest['reason']}."
        )
    else:
        sentences.append("No model is simpler.")
    return " ".join(sentences)


def _named(row: Row) -> str:
    return quote(row["name"], limit=200)  # the names of a grid's points differ only at their ends


def _gap(row: Row, best: Row) -> str:
    share = 100 * row["gap"] / abs(best["mean"]) if best["mean"] else math.inf
    shown = f"{share:.2g}" if share < 10 else f"{share:.0f}"
    return f"{row['gap']:.3g}" + (f" ({shown}%)" if 0.001 <= share < 1000 else "")


def _digits_to_show(value: float, gap: float) -> int:
    """Enough significant digits for two values `gap` apart to look different."""
    if not (value and gap):
        return 4
    return min(max(4, math.ceil(math.log10(abs(value)) - math.log10(gap)) + 1), 15)


def doubts(
    evidence: Evidence, names: Sequence[str], selected: int, guarded: Screening
) -> list[Note]:
    if evidence.models == 1:
        return []
    notes, best = [], evidence.best
    if not guarded.kept(best)[selected]:
        faults = " and ".join(text for text, applies in guarded.faults.items() if applies[selected])
        message = f"The default rule, 'guarded', rejects {quote(names[selected])}: it is {faults}."
        notes.append(Note(code="guarded_disagrees", message=message))
    if evidence.rows < _FEW_ROWS:
        notes.append(_power_note(evidence, selected))
    if evidence.mean_ranks[best] > evidence.mean_ranks.min():
        message = (
            f"{quote(names[best])} has the best mean, but"
            f" {quote(names[int(evidence.mean_ranks.argmin())])} has the best mean rank."
        )
        notes.append(Note(code="mean_and_rank_differ", message=message))
    if gaps := _not_computed(evidence, names):
        message = f"Reported as null, and counted as failed where it is a check: {'; '.join(gaps)}."
        notes.append(Note(code="not_computed", message=message))
    return notes


def _power_note(evidence: Evidence, selected: int) -> Note:
    errors = evidence.gap_errors
    others = np.delete(errors, evidence.best)
    error = np.median(others) if selected == evidence.best else errors[selected]
    df, level = evidence.rows - 1, evidence.alpha / (2 * len(others))
    missable = (special.stdtrit(df, _POWER) - special.stdtrit(df, level)) * error * evidence.unit
    size = f": they could miss a gap of {missable:.2g}" if missable else ""
    message = (
        f"With only {evidence.rows} rows the tests have little power{size}. Passing them is weak"
        " evidence of being as good as the best."
    )
    return Note(code="low_power", message=message)


def _not_computed(evidence: Evidence, names: Sequence[str]) -> list[str]:
    gaps = []
    if evidence.rows < 3:
        gaps.append("Shapiro-Wilk needs 3 rows")
    elif (constant := np.isnan(evidence.shapiro_p)).any():
        constants = quote_all(names[index] for index in np.flatnonzero(constant).tolist())
        gaps.append(f"Shapiro-Wilk of {constants}, whose scores never vary")
    if evidence.mauchly is None and evidence.models > 2:
        gaps.append(
            "Mauchly's test needs as many rows as models"
            if evidence.models > evidence.rows
            else "Mauchly's test, since some models' differences hardly vary beside the others'"
        )
    if evidence.anova.f is None:
        gaps.append("the ANOVA's F, since the gaps are the same in every row")
    return gaps
