"""The look that all plots share, and the care that Matplotlib needs."""

import re
import textwrap
import threading
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, Literal

import matplotlib
import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from stats_engine.arrays import Floats
from stats_engine.reports.wording import printable, shortened
from stats_engine.results.repeated_measures import ModelRow, RepeatedMeasuresResult

INK, MUTED, FAINT, GRID = "#17212b", "#566372", "#9aa5b1", "#e9edf1"
TEAL, BLUE, ORANGE, RED, AMBER = "#0b7268", "#3b7dc4", "#d9730d", "#b3261e", "#a86d00"
TEAL_TINT, RED_TINT = "#e0f1ed", "#fcedeb"
WIDTH = 9

type Role = Literal["selected", "best", "kept", "close, but failed the test", "not kept"]

#: Roles differ by shape as well as by colour, for print and for colour-blind readers.
MARKS: dict[Role, dict[str, Any]] = {
    "selected": {"marker": "*", "markersize": 16, "color": TEAL, "mec": "white", "zorder": 6},
    "best": {"marker": "D", "markersize": 7, "color": ORANGE, "zorder": 5},
    "kept": {"marker": "o", "markersize": 5.5, "color": BLUE, "zorder": 4},
    "close, but failed the test": {"marker": "X", "markersize": 7, "color": MUTED, "mew": 0},
    "not kept": {"marker": "o", "markersize": 5, "color": FAINT, "mfc": "white", "zorder": 3},
}

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name may hold dollar signs
    "svg.fonttype": "none",
    "svg.hashsalt": "leanpick",
    "pdf.fonttype": 42,
    "savefig.dpi": 200,
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titlecolor": MUTED,
    "axes.formatter.limits": (-4, 7),
    "grid.color": GRID,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.markeredgewidth": 0.9,
    "legend.frameon": False,
    "legend.handletextpad": 0.4,
    "legend.columnspacing": 1.1,
    "legend.handlelength": 1.4,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.1,
}
_SEPARATOR = re.compile(r"([ ,;()/]+)")
_DRAWING = threading.Lock()


@contextmanager
def blank_figure() -> Iterator[Figure]:
    """Matplotlib's settings are global and it is not thread-safe, so threads draw in turn."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    with _DRAWING, matplotlib.rc_context(defaults | _STYLE), warnings.catch_warnings():
        # SVG keeps text as text, and the viewer has fonts that Matplotlib lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        with np.errstate(over="ignore"):  # a log axis tries ticks beyond its ends
            yield Figure(layout="constrained")


def start(figure: Figure, title: str, height: float) -> None:
    figure.set_size_inches(WIDTH, height)
    text = textwrap.shorten(printable(title), 300, placeholder="\N{HORIZONTAL ELLIPSIS}")
    figure.suptitle(textwrap.fill(text, 90), x=0.012, ha="left", fontsize=12.5, weight="bold")


def add_legend(figure: Figure, axes: Axes) -> None:
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=7)


def label(text: str, limit: int = 36) -> str:
    return shortened(printable(text), limit)


def labels(names: Sequence[str], limit: int = 36) -> list[str]:
    """Short forms that still differ. Long names first lose the words that they all share.

    >>> labels(["Forest(depth=2, trees=500)", "Forest(depth=16, trees=500)"], 20)
    ['…depth=2…', '…depth=16…']
    """
    texts = [printable(name) for name in names]
    if len(texts) > 1 and max(map(len, texts)) > limit:
        words = [_SEPARATOR.split(text) for text in texts]
        head, tail = _shared_words(words), _shared_words([parts[::-1] for parts in words])
        if head + tail < min(map(len, words)):
            texts = [
                "…" * bool(head) + "".join(parts[head : len(parts) - tail]) + "…" * bool(tail)
                for parts in words
            ]
    texts = [shortened(text, limit) for text in texts]
    uses = Counter(texts)
    return [text if uses[text] == 1 else f"{text} #{i}" for i, text in enumerate(texts, start=1)]


def _shared_words(names: Sequence[Sequence[str]]) -> int:
    return sum(1 for _ in takewhile(lambda words: len(set(words)) == 1, zip(*names, strict=False)))


def model_labels(result: RepeatedMeasuresResult, limit: int = 36) -> dict[str, str]:
    names = [row.name for row in result.models]
    return dict(zip(names, labels(names, limit), strict=True))


def role_of(row: ModelRow, result: RepeatedMeasuresResult) -> Role:
    if row.name == result.verdict.selected:
        return "selected"
    if row.kept:
        return "best" if row.name == result.verdict.best else "kept"
    return "close, but failed the test" if row.gap < (result.tolerance or 0) else "not kept"


def mark_models(
    axes: Axes, x: Floats, y: Floats, rows: Sequence[ModelRow], result: RepeatedMeasuresResult
) -> None:
    roles = np.array([role_of(row, result) for row in rows])
    for role, style in MARKS.items():
        if (chosen := roles == role).any():
            name = f"{role} and best" if role == "selected" and "best" not in roles else role
            small = len(rows) > 60 and role not in ("selected", "best")
            size: dict[str, Any] = {"markersize": 3.2} if small else {}
            axes.plot(x[chosen], y[chosen], linestyle="", label=name, **style | size)


def fit_scale(axes: Axes, values: Floats) -> bool:
    """Make the y axis logarithmic, and say so, if the values span orders of magnitude."""
    sizes = np.abs(values[values != 0])
    if not len(sizes) or sizes.max() / 50 < sizes.min():
        return False
    if sizes.max() > 1e100:  # A wider margin, in orders of magnitude, would overflow.
        axes.margins(y=0.02)
    if values.min() > 0:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(ticker.LogLocator(numticks=5))
    elif sizes.max() / 50 > (linear := max(float(np.median(sizes)), sizes.max() * 1e-100)):
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(linear)))
        axes.yaxis.get_major_locator().set_params(numticks=5)  # type: ignore[call-arg]
    else:
        return False
    plain_ticks(axes.yaxis)
    return True


def plain_ticks(axis: Axis) -> None:
    """A log axis labels its ticks in maths, which is switched off."""
    axis.set_major_formatter(lambda value, _: f"{value:g}".replace("-", "\N{MINUS SIGN}"))
    axis.set_minor_locator(ticker.NullLocator())


def whole_ticks(axis: Axis) -> None:
    axis.set_major_locator(ticker.MaxNLocator(14, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
