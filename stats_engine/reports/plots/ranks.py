"""Demšar's (2006) critical-difference diagram."""

import numpy as np
from matplotlib.figure import Figure

from stats_engine.arrays import Floats
from stats_engine.reports.plots import canvas
from stats_engine.reports.priorities import first_few
from stats_engine.reports.wording import number
from stats_engine.results.repeated_measures import RepeatedMeasuresResult

_MOST_MODELS = 26
#: In lines of text.
_BAR_SPACING = 0.42


def draw(figure: Figure, result: RepeatedMeasuresResult) -> None:
    models, verdict = result.models, result.verdict
    difference = result.tests.critical_difference
    all_ranks = np.array([row.mean_rank for row in models])
    named = (verdict.selected, verdict.best)
    priorities = [0 if row.name in named else row.mean_rank for row in models]
    shown = sorted(first_few(priorities, _MOST_MODELS), key=lambda i: models[i].mean_rank)
    ranks, names = all_ranks[shown], canvas.labels([row.name for row in models], 28)
    bars = cliques(ranks, difference)
    on_left = (len(shown) + 1) // 2
    first_line = 1.2 + _BAR_SPACING * len(bars)
    title = "Mean ranks"
    if len(shown) < len(models):
        title += f" of {len(shown)} leading models among {len(models):,}"
    title += f", with a critical difference of {number(difference, 3)}"
    canvas.start(figure, title, 1.3 + 0.23 * (first_line + on_left))
    axes = figure.subplots()
    low, high = np.floor(ranks[0]), np.ceil(ranks[-1])
    high = max(high, low + 1)
    axes.set(xlim=(low, high), ylim=(first_line + on_left - 0.4, 0), yticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, color=canvas.MUTED)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel("Mean rank (1 is best); a bar joins models that don't differ significantly")
    canvas.whole_ticks(axes.xaxis)

    for place, (index, rank) in enumerate(zip(shown, ranks, strict=True)):
        role, left = canvas.role_of(models[index], result), place < on_left
        line = first_line + (place if left else len(shown) - 1 - place)
        edge = low - (high - low) / 40 if left else high + (high - low) / 40
        marked = role in ("selected", "best")
        colour = canvas.MARKS[role]["color"] if marked else canvas.FAINT
        path = [rank, rank, edge], [0, line, line]
        axes.plot(*path, color=colour, linewidth=1.6 if marked else 0.9, clip_on=False)
        name = f"{names[index]} ({role})" if marked else names[index]
        axes.annotate(
            f"{name}  {rank:.2f}" if left else f"{rank:.2f}  {name}",
            (edge, line),
            (-4 if left else 4, 0),
            textcoords="offset points",
            ha="right" if left else "left",
            va="center",
            color=colour if marked else canvas.INK,
            weight="bold" if marked else "normal",
            annotation_clip=False,
        )
    for level, (first, last) in enumerate(bars):
        ends = ranks[[first, last]], [0.6 + _BAR_SPACING * level] * 2
        axes.plot(*ends, color=canvas.INK, linewidth=3, marker="o", markersize=3, clip_on=False)


def cliques(ranks: Floats, difference: float) -> list[tuple[int, int]]:
    """The first and last index of each longest run of rising ranks within `difference`.

    >>> cliques(np.array([1.0, 1.5, 2.2, 4.0]), 1.0)
    [(0, 1), (1, 2)]
    """
    ends = (ranks.searchsorted(ranks + difference, side="right") - 1).tolist()
    return [
        (first, last)
        for first, last in enumerate(ends)
        if last > first and (first == 0 or last > ends[first - 1])
    ]
