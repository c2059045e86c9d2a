"""Plots show the result's own figures, and stay legible."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import numpy as np
import pytest

from stats_engine import compare, reports
from stats_engine.reports.plots import canvas, complexity, criterion, curve, gaps, gate, ranks

pytestmark = pytest.mark.filterwarnings("error")  # Matplotlib only warns when a layout collapses.


def drawn(module, result):
    with canvas.blank_figure() as figure:
        module.draw(figure, result)
        figure.draw_without_rendering()
    return figure


def points(axes, label):
    (line,) = (line for line in axes.lines if line.get_label().startswith(label))
    return line.get_xydata().tolist()


def assert_legible(figure):
    """Names neither overlap nor leave the figure, and half of it is left for the data."""
    for axes in figure.axes:
        bottom, top = sorted(axes.get_ylim())
        ticks = [tick for tick in axes.get_yticklabels() if bottom <= tick.get_position()[1] <= top]
        boxes = [text.get_window_extent() for text in [*ticks, *axes.texts]]
        assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
        assert all(box.x0 >= 0 and box.x1 <= figure.bbox.x1 for box in boxes)
        assert axes.get_position().width > 0.4


@pytest.mark.parametrize(
    "names",
    [
        ["m1", "m2"],
        [f"m{size}" for size in range(1, 201)],
        [f"Boosting(learning_rate=0.1, depth={size}, {'option=1, ' * 20})" for size in range(12)],
    ],
    ids=["two", "two hundred", "long names"],
)
def test_plots_are_legible(scores, names):
    result = compare(scores(names), better="lower", complexity="order")
    for module in (complexity, ranks, gaps):
        assert_legible(figure := drawn(module, result))
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert len(set(labels)) == min(len(names), 30)


@pytest.mark.parametrize(("sign", "better"), [(1, "lower"), (-1, "higher")])
def test_wild_errors_leave_the_close_models_in_view(scores, sign, better):
    table = scores([f"m{size}" for size in range(1, 13)])
    table |= {"m11": table["m11"] * 1e6, "m12": table["m12"] * 1e14}
    result = compare({name: sign * values for name, values in table.items()}, better=better)
    overview, close_up = drawn(complexity, result).axes
    assert overview.get_yscale() != "linear"
    assert np.ptp(close_up.get_ylim()) < 10 * result.tolerance
    assert drawn(gaps, result).axes[0].get_xlim()[1] < 1


def test_scores_near_the_largest_float_can_be_drawn():
    table = {"m1": [1e270, 2e270, 3e270], "m2": [1e280, 2e280, 3e280]}
    assert "1e+2" in compare(table, better="lower", layout="wide").plot().svg()


def test_identical_scores_can_be_drawn():
    result = compare({"m1": [0, 0, 0], "m2": [0, 0, 0]}, better="lower")
    assert result.report("html").count("<img") == 3


def test_the_marks_stand_on_the_verdicts_models(stored):
    result = stored("curve")
    rows = {row.name: [row.complexity, row.mean] for row in result.models}
    axes = drawn(complexity, result).axes[-1]
    assert points(axes, "selected") == [rows[result.verdict.selected]]
    x, y = np.array(points(drawn(curve, result).axes[0], result.verdict.selected)).T
    assert y == pytest.approx(result.predict({"dose": x}).predictions)


def test_the_criterion_plot_marks_the_three_models(stored):
    result = stored("bic")
    top, bottom = drawn(criterion, result).axes
    for role, model in {"M1": result.m1, "M2": result.m2, "M3": result.m3}.items():
        assert points(top, role) == [[model.complexity, model.bic]]
        assert points(bottom, role) == [[model.complexity, model.accuracy]]


def test_the_gate_plot_shows_each_metrics_bounds_and_margin(stored):
    result = stored("gate")
    for axes, metric in zip(drawn(gate, result).axes, result.metrics, strict=True):
        spans = {tuple(line.get_xdata()) for line in axes.lines}
        assert {metric.bounds, (metric.gap,), (metric.margin, metric.margin)} <= spans


def test_threads_and_the_users_style_change_nothing(stored):
    result = stored("gate")
    alone = reports.plot_svg(result, "gate")
    with matplotlib.rc_context({"font.size": 30}), ThreadPoolExecutor(3) as pool:
        assert set(pool.map(reports.plot_svg, [result] * 3, ["gate"] * 3)) == {alone}
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_plot_is_saved_in_the_format_of_its_suffix(stored, tmp_path, suffix, start):
    stored("compare").plot().save(path := tmp_path / f"plot.{suffix}")
    assert path.read_bytes().startswith(start)
