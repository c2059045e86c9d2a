"""The selected one-feature model over the data."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from stats_engine.arrays import Floats
from stats_engine.predicting import curve
from stats_engine.reports.plots import canvas
from stats_engine.results.bic import BicResult
from stats_engine.results.repeated_measures import RepeatedMeasuresResult

_MOST_CLASSES = 10


def draw(figure: Figure, result: RepeatedMeasuresResult | BicResult) -> None:
    model, sample = result.model, result.sample
    assert model is not None and sample is not None
    feature, target = canvas.label(model.inputs[0].name), canvas.label(model.target)
    x, y = np.array(sample.x), np.array(sample.y)
    grid = np.linspace(x.min(), x.max(), 400)
    fitted = curve(model, grid)
    canvas.start(figure, f"The selected model of {target} against {feature}", 4.4)
    axes = figure.subplots()
    axes.grid()
    axes.set_xlabel(feature)
    if model.inputs[0].kind == "date":
        x, grid = _as_dates(x), _as_dates(grid)
        axes.xaxis.set_major_locator(locator := dates.AutoDateLocator())  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    rows = f"{len(x):,} of {model.rows:,} rows" if len(x) < model.rows else f"{len(x):,} rows"
    if fitted.ndim == 2:
        _draw_classes(axes, x, y, grid, fitted, model.classes or [])
        axes.set_ylabel("Probability of each class")
    else:
        axes.plot(x, y, "o", color=canvas.MUTED, markersize=4, alpha=0.45, mew=0, label=rows)
        # A high degree may swing far off between sparse rows.
        swing = np.ptp(y) / 2
        if swing and (fitted.min() < y.min() - swing or fitted.max() > y.max() + swing):
            axes.set_ylim(y.min() - swing, y.max() + swing)
        name = canvas.label(result.verdict.selected)
        axes.plot(grid, fitted, color=canvas.TEAL, linewidth=2.4, label=name)
        positive = model.classes and canvas.label(model.classes[1], 24)
        axes.set_ylabel(f"Probability of {positive}" if positive else target)
    # Passing the labels keeps those that start with an underscore.
    lines = [line for line in axes.lines if line.get_gid() != "rug"]
    names = [str(line.get_label()) for line in lines]
    figure.legend(lines, names, loc="outside lower center", ncols=5)


def _draw_classes(
    axes: Axes, x: Any, y: Floats, grid: Any, fitted: Floats, classes: list[str]
) -> None:
    """A curve for each of the commonest classes, and below them a rug of its rows."""
    counts = np.bincount(y.astype(np.intp), minlength=len(classes))
    names = canvas.labels(classes, 18)
    for place, index in enumerate(np.sort((-counts).argsort(kind="stable")[:_MOST_CLASSES])):
        axes.plot(grid, fitted[:, index], color=f"C{place}", linewidth=2, label=names[index])
        level = np.full(counts[index], -0.04 * (place + 1))
        axes.plot(x[y == index], level, "|", color=f"C{place}", alpha=0.6, gid="rug")
    axes.set_yticks(np.linspace(0, 1, 6))
    if len(classes) > _MOST_CLASSES:
        axes.set_title(f"The {_MOST_CLASSES} commonest of {len(classes):,} classes")


def _as_dates(days: Floats) -> Any:
    return (days * 86_400_000).astype("datetime64[ms]")
