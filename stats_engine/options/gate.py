"""The options of `gate`."""

from stats_engine.options.base import InferenceOptions
from stats_engine.options.reading import MatrixOptions


class GateOptions(MatrixOptions, InferenceOptions):
    pass
