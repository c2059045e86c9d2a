"""Signs that the ladder or the data fell short, whichever rung was selected."""

from stats_engine.errors import quote
from stats_engine.families.ladder import Ladder
from stats_engine.metrics import METRICS
from stats_engine.resampling.scoring import LadderScores
from stats_engine.results.base import Note
from stats_engine.results.repeated_measures import Verdict
lazy from stats_engine.regression.leakage import search_for_leaks

#: Below this, every rule often picks a rung that is over a tenth worse than the best.
_FEW_ROWS = 100
#: A rung that is the constant itself differs from it by round-off.
_NO_GAIN = 1e-9


def ladder_doubts(
    ladder: Ladder, scores: LadderScores, verdict: Verdict, metric: str
) -> list[Note]:
    notes, top = [], scores.rungs[-1]
    if ladder.can_grow and top.name == (verdict.selected if ladder.levels_off else verdict.best):
        remedy = "Raise 'max_complexity'" if top == ladder.rungs[-1] else "Add rows"
        message = (
            f"The top rung, {quote(top.name)}, is the best, so the ladder may be too short."
            f" {remedy}, or try another family."
        )
        notes.append(Note(code="ladder_too_short", message=message))
    mean = scores.values[:, [rung.name for rung in scores.rungs].index(verdict.selected)].mean()
    gain = scores.baseline - mean if METRICS[metric].better == "lower" else mean - scores.baseline
    if gain <= _NO_GAIN * abs(scores.baseline):
        message = (
            f"{quote(verdict.selected)} predicts no better than a constant, whose mean {metric} is"
            f" {scores.baseline:.4g}. This family finds no signal in these features."
        )
        notes.append(Note(code="no_signal", message=message))
    if ladder.dataset.row_count < _FEW_ROWS:
        message = (
            f"{ladder.dataset.row_count} rows say little about which rung is best, however often"
            " they are resampled. More data may well select another."
        )
        notes.append(Note(code="few_rows", message=message))
    if len(ladder.dataset.features) > 1 or ladder.dataset.classes:  # A curve may well be exact.
        notes += search_for_leaks(ladder.dataset, ladder.options)
    return notes
