"""Each model's gap to the best, with its interval."""

import numpy as np
from matplotlib.figure import Figure

from stats_engine.reports.plots import canvas
from stats_engine.reports.priorities import first_few, priorities
from stats_engine.reports.wording import metric_label, number, percent
from stats_engine.results.repeated_measures import RepeatedMeasuresResult

_MOST_ROWS = 30


def draw(figure: Figure, result: RepeatedMeasuresResult) -> None:
    models, verdict, settings = result.models, result.verdict, result.settings
    shown = first_few(priorities(result), _MOST_ROWS)
    short = canvas.model_labels(result)
    rows = [models[index] for index in shown]
    gaps, low, high = np.array([(row.gap, *row.gap_interval) for row in rows]).T
    title = f"Gap to the best model, {short[verdict.best]}"
    if len(rows) < len(models):
        title += f" ({len(rows)} of {len(models):,} models)"
    canvas.start(figure, title, 1.7 + 0.22 * max(len(rows), 4))
    axes, y = figure.subplots(), np.arange(len(rows), dtype=float)

    # One wild model must not squeeze the close ones, which the verdict is about, into a dot.
    selected = next(row for row in rows if row.name == verdict.selected)
    closest = np.sort(high[high > 0])[:2]
    focus = max(result.tolerance or 0, selected.gap_interval[1], *closest, 0) or 1
    right = max(high.max(), focus) if high.max() < 14 * focus else 8 * focus
    visible = gaps <= right
    left = max(low[visible].min(), -right / 2)
    axes.set_xlim(left - 0.04 * right, 1.04 * right)
    colours = [canvas.MARKS[canvas.role_of(row, result)]["color"] for row in rows]
    starts, stops = np.clip([low, high], -2 * right, 2 * right)[:, visible]
    axes.hlines(y[visible], starts, stops, colors=np.array(colours)[visible], linewidth=1.8)
    canvas.mark_models(axes, np.where(visible, gaps, np.nan), y, rows, result)
    for position, gap in zip(y[~visible], gaps[~visible], strict=True):
        text = f"{number(gap, 3)} \N{RIGHTWARDS ARROW}"
        axes.text(1.03 * right, position, text, ha="right", va="center", color=canvas.MUTED)

    axes.axvline(0, color=canvas.MUTED, linewidth=0.8)
    bounded = settings["margin"] is not None
    if result.tolerance:
        name = "margin" if bounded else "tolerance"
        axes.axvspan(0, result.tolerance, color=canvas.TEAL_TINT, zorder=0, label=name)
        axes.axvline(result.tolerance, color=canvas.TEAL, linewidth=0.8, linestyle="--")
    axes.set_yticks(y, [short[row.name] for row in rows])
    axes.get_yticklabels()[rows.index(selected)].set(color=canvas.TEAL, weight="bold")
    axes.set_ylim(len(rows) - 0.3, -0.7)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    level = percent(1 - settings["alpha"])
    spread = f"one-sided {level} bounds" if bounded else f"{level} intervals"
    axes.set_xlabel(f"Gap in {canvas.label(metric_label(settings['metric']))}, with {spread}")
    canvas.add_legend(figure, axes)
