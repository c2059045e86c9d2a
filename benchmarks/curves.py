"""Curves, and noisy data sets drawn from them, for the studies of the ladders."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Curve(NamedTuple):
    function: Callable[[np.ndarray], np.ndarray]
    low: float
    high: float


QUINTIC = (-4.9389, -1.7917, 23.2778, 8.7917, -15.338, -6)

#: The curves that the default rule was developed on. The first two are the published study's.
DEVELOPMENT = {
    "quintic": Curve(lambda x: np.polyval(QUINTIC, x), -1, 3),
    "chirp": Curve(lambda x: np.sin((x + 2) ** 2), -2, 2),
    "line": Curve(lambda x: 2 * x + 1, 0, 1),
    "sine": Curve(np.sin, 0, 2 * np.pi),
    "runge": Curve(lambda x: 1 / (1 + 25 * x**2), -1, 1),
    "logarithm": Curve(np.log, 0.1, 5),
}

#: Curves that took no part in that.
FRESH = {
    "parabola": Curve(lambda x: (x - 0.3) ** 2, -1, 1),
    "sigmoid": Curve(lambda x: np.tanh(4 * x), -1, 1),
    "decay": Curve(lambda x: np.exp(-x), 0, 5),
    "damped wave": Curve(lambda x: np.exp(-x / 4) * np.cos(1.5 * x), 0, 8),
    "two bumps": Curve(lambda x: np.exp(-((x - 2) ** 2)) + 0.6 * np.exp(-((x - 5) ** 2)), 0, 7),
    "kink": Curve(lambda x: np.abs(x - 0.2), -1, 1),
    "saturation": Curve(lambda x: x / (0.5 + x), 0, 6),
    "trend and season": Curve(lambda x: 0.5 * x + np.sin(2 * x), 0, 6),
}

CONDITIONS = ("gaussian", "skewed x", "outliers", "uneven noise")


def draw_x(random: np.random.Generator, curve: Curve, rows: int, condition: str) -> np.ndarray:
    shares = random.beta(1, 3, rows) if condition == "skewed x" else random.random(rows)
    return curve.low + shares * (curve.high - curve.low)


def draw(
    random: np.random.Generator, curve: Curve, rows: int, noise: float, condition: str = "gaussian"
) -> dict[str, np.ndarray]:
    """A data set whose noise has standard deviation `noise` over all, in every condition."""
    x, errors = draw_x(random, curve, rows, condition), random.standard_normal(rows)
    if condition == "outliers":  # one row in twenty is six times as noisy
        errors *= np.where(random.random(rows) < 0.05, 6, 1) / np.sqrt(0.95 + 0.05 * 36)
    if condition == "uneven noise":  # its size rises fourfold from left to right
        errors *= (1 + 3 * (x - curve.low) / (curve.high - curve.low)) / np.sqrt(7)
    return {"x": x, "y": curve.function(x) + noise * errors}


def spread(curve: Curve) -> float:
    return float(curve.function(np.linspace(curve.low, curve.high, 1001)).std())
