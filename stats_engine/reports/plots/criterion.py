"""The information criterion and the held-out score along the ladder, with M1, M2 and M3."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stats_engine.metrics import METRICS
from stats_engine.reports.plots import canvas
from stats_engine.reports.wording import capitalised, count, metric_label
from stats_engine.results.bic import BicResult

_HOLLOW = {"mfc": "none", "mew": 1.6}
_FINALISTS: dict[str, dict[str, Any]] = {
    "M1, parsimonious": {"marker": "s", "markersize": 13, "color": canvas.BLUE} | _HOLLOW,
    "M2, best fit": {"marker": "D", "markersize": 12, "color": canvas.ORANGE} | _HOLLOW,
    "M3, stepwise": canvas.MARKS["selected"],
}


def draw(figure: Figure, result: BicResult) -> None:
    settings, verdict = result.settings, result.verdict
    criterion, by_degree = settings["criterion"], settings["family"] == "polynomial"
    size = (
        f"degree {verdict.complexity}"
        if by_degree
        else f"{len(verdict.features):,} of {count(len(settings['features']), 'feature')}"
    )
    name = "M3" if verdict.selected == "M3" else "too little evidence for M3"
    canvas.start(figure, f"Selected: {size} ({name})", 5.8 if result.m2 else 4)
    panels = figure.subplots(2 if result.m2 else 1, sharex=True, squeeze=False)[:, 0]
    _draw_panel(panels[0], result, criterion)
    panels[0].set_ylabel(f"{criterion.upper()}\n(lower is better)")
    if result.m2:
        metric = settings["metric"]
        _draw_panel(panels[1], result, metric)
        better = METRICS[metric].better
        panels[1].set_ylabel(f"{capitalised(metric_label(metric))}, held out\n({better} is better)")
    panels[-1].set_xlabel("Degree" if by_degree else "Features")
    canvas.whole_ticks(panels[-1].xaxis)
    figure.align_ylabels()
    canvas.add_legend(figure, panels[0])


def _draw_panel(axes: Axes, result: BicResult, field: str) -> None:
    models = result.models
    x, y = np.array([(row.complexity, getattr(row, field)) for row in models], float).T
    excluded = np.array([row.excluded is not None for row in models])
    finalists = (result.m1, result.m2, result.m3)
    for (name, style), model in zip(_FINALISTS.items(), finalists, strict=True):
        if model and getattr(model, field) is not None:
            axes.plot(model.complexity, getattr(model, field), ls="", label=name, **style)
    size = 4 if len(models) <= 60 else 2
    axes.plot(x, y, color=canvas.FAINT, linewidth=1.1)
    axes.plot(x[~excluded], y[~excluded], "o", color=canvas.MUTED, ms=size, label="rung")
    if excluded.any():
        axes.plot(x[excluded], y[excluded], "x", color=canvas.FAINT, ms=size + 1, label="excluded")
    axes.margins(y=0.12)
    if field in ("mse", "log_loss"):
        canvas.fit_scale(axes, y[np.isfinite(y)])
    axes.grid(axis="y")
