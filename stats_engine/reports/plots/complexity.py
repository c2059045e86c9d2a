"""Score against complexity. Where far-off models would flatten it, an overview stands above."""

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stats_engine.arrays import Floats
from stats_engine.reports.plots import canvas
from stats_engine.reports.wording import capitalised, metric_label
from stats_engine.results.repeated_measures import RepeatedMeasuresResult

_MOST_NAMED = 24
_COUNTED = {
    "polynomial": "Degree",
    "rbf": "Gaussian units",
    "linear": "Features",
    "logistic": "Features",
    "tree": "Leaves",
    "boosting": "Rounds",
}


def draw(figure: Figure, result: RepeatedMeasuresResult) -> None:
    models, verdict, better = result.models, result.verdict, result.settings["better"]
    names = [row.name for row in models]
    means, errors = np.array([(row.mean, row.se) for row in models]).T
    selected, best = names.index(verdict.selected), names.index(verdict.best)
    reach = _close_up_reach(result, selected, best)
    short = canvas.model_labels(result)
    title = f"Selected: {short[verdict.selected]}"
    if selected != best:
        title += f" (best: {short[verdict.best]})"
    canvas.start(figure, title, 5.6 if reach else 4.4)
    panels = figure.subplots(
        2 if reach else 1, sharex=True, squeeze=False, height_ratios=[1, 2.3] if reach else None
    )[:, 0]
    axes, worse = panels[-1], 1 if better == "lower" else -1
    x, is_ladder = _x_axis(figure, axes, result)
    for panel in panels:
        panel.grid(axis="y")
        panel.plot(x, means, color=canvas.FAINT, linewidth=1.1)
        canvas.mark_models(panel, x, means, models, result)
    low, high = means - errors, means + errors
    if reach:
        panels[0].margins(y=0.18)
        logarithmic = canvas.fit_scale(panels[0], means)
        panels[0].set_title(f"All {len(models):,} models" + ", on a log scale" * logarithmic)
        axes.set_title("Close to the best")
        near = max(errors[best] * 1.25, reach / 10)
        limits = sorted([means[best] - worse * near, means[best] + worse * reach])
        axes.set_ylim(*limits)
        # A far-off model's error could blanket the close-up.
        beyond = np.abs(means - means[best]) > reach
        low, high = np.where(beyond, means, low), np.where(beyond, means, high)
    if is_ladder:
        axes.fill_between(
            x, low, high, color=canvas.FAINT, alpha=0.2, linewidth=0, label="standard error"
        )
    else:
        axes.vlines(x, low, high, color=canvas.FAINT, linewidth=1.1, label="standard error")
    if result.tolerance:
        limit = means[best] + worse * result.tolerance
        name = "tolerance" if result.settings["margin"] is None else "margin"
        axes.axhspan(means[best], limit, color=canvas.TEAL_TINT, zorder=0, label=name)
        axes.axhline(limit, color=canvas.TEAL, linewidth=0.8, linestyle="--")
    metric = canvas.label(metric_label(result.settings["metric"]), 26)
    axes.set_ylabel(f"{capitalised(metric)}\n({better} is better)")
    canvas.add_legend(figure, axes)


def _close_up_reach(result: RepeatedMeasuresResult, selected: int, best: int) -> float | None:
    """How far from the best mean a close-up should extend; None if one view serves."""
    gaps = np.array([row.gap for row in result.models])
    scale = max(result.tolerance or 0, result.models[best].se, gaps[selected])
    rival = min((row.gap for row in result.models if not row.kept), default=0)
    reach = max(6 * scale, 1.3 * rival if rival < 20 * scale else 0)
    # A close-up of one model says little, but the overview may need its log scale.
    telling = (gaps < reach).sum() > 1 or gaps.max() > 50 * abs(result.models[best].mean)
    return reach if telling and 0 < 4 * reach < gaps.max() else None


def _x_axis(figure: Figure, axes: Axes, result: RepeatedMeasuresResult) -> tuple[Floats, bool]:
    """Each model's position, and whether the models between are close enough kin for a band."""
    models = result.models
    x = np.array([row.complexity for row in models], float)
    counted = _COUNTED.get(result.settings.get("family", ""))
    if counted or (len(models) > _MOST_NAMED and result.model is None and np.ptp(x)):
        axes.set_xlabel(
            counted or f"Complexity, from {canvas.label(str(result.complexity_from), 70)}"
        )
        if x[0] > 0 and np.median(x) < x[-1] / 5:
            axes.set_xscale("log")
            if x[-1] < 2000 * x[0]:
                axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
            canvas.plain_ticks(axes.xaxis)
        elif (x == x.round()).all():
            canvas.whole_ticks(axes.xaxis)
        return x, len(np.unique(x)) == len(x) > 2
    x = np.arange(len(models), dtype=float)
    step = -(-len(models) // _MOST_NAMED)
    names = canvas.labels([row.name for row in models], 30)[::step]
    longest = max(map(len, names))
    if longest * len(names) > 90:
        axes.set_xticks(x[::step], names, rotation=40, ha="right", rotation_mode="anchor")
        figure.set_figheight(figure.get_figheight() + longest * 0.045)
    else:
        axes.set_xticks(x[::step], names)
    axes.set_xlim(-0.5, len(models) - 0.5)
    axes.set_xlabel("Models, simplest first")
    return x, result.model is not None and len(models) > 2
