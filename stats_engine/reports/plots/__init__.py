"""Which plots a result has. Matplotlib is loaded only when one is drawn."""

import io
import os
from importlib import import_module
from pathlib import Path
from typing import cast

from stats_engine.errors import InputError, quote, suggest
lazy from stats_engine.reports.plots import canvas
lazy from stats_engine.results.any import AnyResult
lazy from stats_engine.results.base import Result


def plot_names(result: Result) -> list[str]:
    """The most telling plot comes first. Each name is a module here, with a `draw`."""
    known = cast("AnyResult", result)
    if known.kind == "gate":
        return ["gate"]
    names = ["criterion" if known.kind == "bic" else "complexity"]
    if known.sample and known.model and known.model.inputs and hasattr(known.model, "weights"):
        names.append("curve")
    if known.kind == "repeated_measures" and len(known.models) > 1:
        names += ["gaps", "ranks"]
    return names


def plot_svg(result: Result, name: str) -> str:
    return Plot(result, name).svg()


class Plot:
    """One of a result's plots, by default its first. A notebook shows it; `save` writes it."""

    def __init__(self, result: Result, name: str | None = None) -> None:
        names = plot_names(result)
        if name is not None and name not in names:
            raise InputError(f"This result has no plot {quote(name)}. {suggest(name, names)}")
        self._result, self.name = result, name or names[0]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write SVG, PNG or PDF, as the suffix says."""
        suffix = Path(path).suffix.lower()
        if suffix not in (".svg", ".png", ".pdf"):
            raise InputError(f"A plot's file should end in .svg, .png or .pdf; got {quote(path)}.")
        Path(path).write_bytes(self._draw(suffix[1:]))

    def svg(self) -> str:
        return self._draw("svg").decode()

    def _draw(self, format: str) -> bytes:
        module, content = import_module(f"{__name__}.{self.name}"), io.BytesIO()
        # With no date in it, the same result gives the same bytes.
        metadata = {"Date": None} if format == "svg" else None
        with canvas.blank_figure() as figure:
            module.draw(figure, self._result)
            figure.savefig(content, format=format, metadata=metadata)
        return content.getvalue()

    _repr_svg_ = svg

    def __repr__(self) -> str:
        return f"<Plot {self.name!r}>"
