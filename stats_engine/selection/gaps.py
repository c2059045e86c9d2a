"""What is known about true gaps: their bounds, and the chance that they exceed a value."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from stats_engine.arrays import Floats, Ints

_BISECTIONS = 56


@dataclass(frozen=True)
class StudentGaps:
    """Student's t, with a variance that may grow with the distance from the estimate.

    A sample that missed a long tail has both a low mean and a low variance. So, as in a score
    interval, a true gap x above the estimate is tested with the variance error^2 + rise * x, and
    one x below it with error^2 + fall * x.
    """

    gap: Floats
    error: Floats
    df: Floats | Ints | float
    rise: Floats | float = 0.0
    fall: Floats | float = 0.0

    def times(self, scale: Floats) -> StudentGaps:
        return StudentGaps(
            self.gap * scale, self.error * scale, self.df, self.rise * scale, self.fall * scale
        )

    def bounds(self, alpha: float) -> tuple[Floats, Floats]:
        t = -special.stdtrit(self.df, alpha)

        def reach(slope: Floats | float) -> Floats:
            half = t * slope / 2
            return np.asarray(t * (half + np.hypot(half, self.error)))

        return self.gap - reach(self.fall), self.gap + reach(self.rise)

    @np.errstate(over="ignore")  # an infinite t is a certainty
    def chance_above(self, value: float) -> Floats:
        distance = self.gap - value
        slope = np.where(distance > 0, self.fall, self.rise)
        spread = np.hypot(self.error, np.sqrt(slope) * np.sqrt(np.abs(distance)))
        certain = np.where(distance > 0, np.inf, -np.inf)
        return np.asarray(
            special.stdtr(self.df, np.divide(distance, spread, certain, where=spread > 0))
        )


@dataclass(frozen=True)
class ProportionGaps:
    """The score interval for paired proportions (Tango 1998), corrected for continuity.

    Without the correction, one lost example in a hundred would fail a margin of 0.2%, although a
    model at that margin loses one in a fifth of such samples.
    """

    #: The shares of the rows that only the model, and only the reference, gets wrong.
    lost: Floats
    won: Floats
    rows: float
    #: The loss of one wrong row: 1, or 100 for percentages.
    unit: float

    @property
    def gap(self) -> Floats:
        return (self.lost - self.won) * self.unit

    def bounds(self, alpha: float) -> tuple[Floats, Floats]:
        wanted = special.ndtri([[1 - alpha], [alpha]])
        middle = np.zeros((2, len(self.lost)))
        for step in range(1, _BISECTIONS):
            middle += np.where(self._score(middle) > wanted, 0.5**step, -(0.5**step))
        lower, upper = middle * self.unit
        return np.minimum(lower, self.gap), np.maximum(upper, self.gap)

    def chance_above(self, value: float) -> Floats:
        if abs(value) >= self.unit:
            return np.full(len(self.lost), float(value < 0))
        return np.asarray(special.ndtr(self._score(value / self.unit)))

    def _score(self, gap: Floats | float) -> Floats:
        distance = self.lost - self.won - gap
        corrected = np.sign(distance) * np.maximum(np.abs(distance) - 0.5 / self.rows, 0)
        # The most likely share of won rows, were `gap` true, solves a quadratic equation.
        linear = (2 - self.lost + self.won) * gap - self.lost - self.won
        root = np.sqrt(np.maximum(linear**2 + 8 * self.won * gap * (1 - gap), 0))
        variance = ((root - linear) / 2 + gap * (1 - gap)) / self.rows
        return np.asarray(corrected / np.sqrt(np.maximum(variance, 1e-300)))


type Gaps = StudentGaps | ProportionGaps
