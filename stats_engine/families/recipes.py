"""What the families that scikit-learn fits have in common."""

from abc import abstractmethod
from functools import cached_property
from typing import Any, Literal

from stats_engine.arrays import Floats
from stats_engine.datasets.encoding import encode, learn_inputs
from stats_engine.families.ladder import Ladder, Rung
from stats_engine.parallel import single_threaded_openmp
from stats_engine.resampling.splits import Split
from stats_engine.results.base import Note
from stats_engine.results.models import Recipe

_ZERO_VOTES = Note(
    code="log_loss_favours_coarse",
    message="This family can give a class a probability of 0, which log-loss punishes hard, so it"
    " favours coarse models. If you need labels, set 'metric' to 'error_rate' or 'brier'.",
)


class RecipeLadder(Ladder):
    family: Literal["tree", "knn", "boosting"]
    #: The public path of the classes, less "Regressor" or "Classifier".
    estimator_stem: str

    @abstractmethod
    def parameters(self, rung: Rung) -> dict[str, Any]:
        """The arguments that build one rung."""

    @abstractmethod
    def predict_encoded(self, train: Floats, y: Floats, test: Floats) -> Floats:
        """As `predict`, for encoded inputs of shape (rows, columns)."""

    @property
    def task_size(self) -> int:
        # These estimators work far harder for each number than a least-squares fit does.
        return 4 * super().task_size

    @cached_property
    def _target_units(self) -> tuple[float, float]:
        """scikit-learn's trees stop splitting on a target that is tiny, or far from zero."""
        mean, spread = float(self.dataset.y.mean()), float(self.dataset.y.std())
        is_usual = 1e-3 < spread < 1e12 and abs(mean) < 1e3 * spread
        return (0, 1) if is_usual or self.dataset.classes else (mean, spread)

    def predict(self, split: Split) -> Floats:
        features = self.dataset.features
        inputs = learn_inputs(features, split.train)
        train, test = (encode(inputs, features, rows).T for rows in (split.train, split.test))
        with single_threaded_openmp():
            center, scale = self._target_units
            y = (self.dataset.y[split.train] - center) / scale
            return self.predict_encoded(train, y, test) * scale + center

    def refit(self, rung: Rung) -> tuple[Recipe, list[Note]]:
        recipe = Recipe(
            **self.dataset.model_fields,
            inputs=learn_inputs(self.dataset.features),
            family=self.family,
            estimator=self.estimator_stem + ("Classifier" if self.dataset.classes else "Regressor"),
            parameters=self.parameters(rung),
            target_center=self._target_units[0],
            target_scale=self._target_units[1],
        )
        counts_votes = self.dataset.classes and self.family != "boosting"
        return recipe, [_ZERO_VOTES] if counts_votes and self.options.metric in (
            None,
            "log_loss",
        ) else []
