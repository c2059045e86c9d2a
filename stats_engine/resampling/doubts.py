"""Signs that the ladder as a whole was the wrong one, whichever rung was selected."""

from stats_engine.errors import quote
from stats_engine.families.ladder import Ladder
from stats_engine.metrics import METRICS
from stats_engine.resampling.scoring import LadderScores
from stats_engine.results.base import Note
from stats_engine.results.repeated_measures import Verdict


def ladder_doubts(
    ladder: Ladder, scores: LadderScores, verdict: Verdict, metric: str
) -> list[Note]:
    notes, top = [], scores.rungs[-1]
    if verdict.best == top.name and ladder.can_grow:
        remedy = "Raise 'max_complexity'" if top == ladder.rungs[-1] else "Add rows"
        message = (
            f"The top rung, {quote(top.name)}, is the best, so the ladder may be too short."
            f" {remedy}, or try another family."
        )
        notes.append(Note(code="ladder_too_short", message=message))
    mean = scores.values[:, [rung.name for rung in scores.rungs].index(verdict.selected)].mean()
    gain = scores.baseline - mean if METRICS[metric].better == "lower" else mean - scores.baseline
    if gain <= 0:
        message = (
            f"{quote(verdict.selected)} predicts no better than a constant, whose mean {metric} is"
            f" {scores.baseline:.4g}. This family finds no signal in these features."
        )
        notes.append(Note(code="no_signal", message=message))
    return notes
