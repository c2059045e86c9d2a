"""A gate's gap and bounds against its margin: one panel for each metric."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stats_engine.reports.plots import canvas
from stats_engine.reports.wording import number, percent
from stats_engine.results.gate import GRAVEST_FIRST, GateResult, MetricVerdict

_MOST_PANELS = 10
_COLOURS = {"fail": canvas.RED, "inconclusive": canvas.AMBER, "pass": canvas.TEAL}


def draw(figure: Figure, result: GateResult) -> None:
    metrics = result.metrics
    candidate, baseline = canvas.labels([result.candidate, result.baseline], 30)
    title = f"{result.verdict.decision.capitalize()}: {candidate} against {baseline}"
    if len(metrics) > _MOST_PANELS:
        title += f", on {_MOST_PANELS} of {len(metrics)} metrics"
        metrics = sorted(metrics, key=lambda metric: GRAVEST_FIRST.index(metric.decision))
        metrics = metrics[:_MOST_PANELS]
    canvas.start(figure, title, 0.9 + 1.35 * len(metrics))
    panels = figure.subplots(len(metrics), squeeze=False)[:, 0]
    for axes, metric in zip(panels, metrics, strict=True):
        _draw_panel(axes, metric)
    level = percent(1 - result.settings["alpha"])
    panels[-1].set_xlabel(
        f"Gap, with one-sided {level} bounds (to the right, the candidate is worse)"
    )


def _draw_panel(axes: Axes, metric: MetricVerdict) -> None:
    colour, margin = _COLOURS[metric.decision], metric.margin
    low, high = min(*metric.bounds, margin, 0), max(*metric.bounds, margin, 0)
    room = 0.2 * (high - low) or 1
    left, right = low - room, high + room
    axes.axvspan(left, margin, color=canvas.TEAL_TINT, linewidth=0)
    axes.axvspan(margin, right, color=canvas.RED_TINT, linewidth=0)
    axes.axvline(0, color=canvas.FAINT, linewidth=0.8)
    axes.axvline(margin, color=canvas.INK, linewidth=1, linestyle="--")
    text = f"margin {number(margin)}"
    axes.annotate(text, (margin, 0.68), (5, 0), textcoords="offset points", va="center")
    axes.plot(metric.bounds, [-0.15] * 2, "|-", color=colour, linewidth=3, markersize=13, mew=2)
    axes.plot(metric.gap, -0.15, "o", color=colour, markersize=10, mec="white", mew=1.5)
    axes.set(xlim=(left, right), ylim=(-1, 1), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.set_title(
        f"{canvas.label(metric.name, 60)}: {metric.decision}", color=colour, weight="bold"
    )
