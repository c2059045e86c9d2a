"""What every solver returns."""

from dataclasses import dataclass

from stats_engine.arrays import Floats


@dataclass(frozen=True)
class Fit:
    #: Shape (outcomes, columns). A column that adds no rank has weight 0.
    weights: Floats
    loglik: float
    #: The rank of the design.
    rank: int
    #: No finite weights reach `loglik`. These classify, but estimate nothing.
    separated: bool = False
    converged: bool = True
    #: Of `weights.ravel()`, where the solver gives it; zero for a column that adds no rank.
    covariance: Floats | None = None

    @property
    def parameters(self) -> int:
        return self.rank * len(self.weights)

    @property
    def complete(self) -> bool:
        """Whether every row is separated, so that the likelihood tends to 1."""
        return self.separated and self.loglik == 0
