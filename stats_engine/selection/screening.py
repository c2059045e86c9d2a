"""What a rule returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from stats_engine.arrays import Floats, Mask
from stats_engine.results.repeated_measures import TestName


@dataclass(frozen=True)
class Screening:
    #: What a kept model is, as in "the simplest model that is ...".
    standard: str
    #: Each reason to drop a model, with the models that it applies to.
    faults: Mapping[str, Mask]
    #: The test to report, with its p-values before and after the adjustment.
    test: tuple[TestName, Floats, Floats]
    #: The largest gap allowed, if the rule has one, in the metric's units.
    tolerance: float | None = None

    def kept(self, best: int) -> Mask:
        kept: Mask = ~reduce(np.logical_or, self.faults.values())
        kept[best] = True
        return kept
