"""leanpick's statistics: tables in, results out."""

from stats_engine.errors import InputError, LimitError
from stats_engine.version import VERSION as __version__
lazy from stats_engine.api import compare, fit, gate
lazy from stats_engine.refit import SimplestAdequate
lazy from stats_engine.results.any import load_result

__all__ = [
    "InputError",
    "LimitError",
    "SimplestAdequate",
    "__version__",
    "compare",
    "fit",
    "gate",
    "load_result",
]
