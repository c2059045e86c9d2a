"""Rules that say which models are adequate. A rule is the module of its name, with a `screen`."""

from collections.abc import Callable
from importlib import import_module
from typing import get_args

from stats_engine.options.base import RuleName
from stats_engine.selection.evidence import Evidence
from stats_engine.selection.screening import Screening

RULES: dict[RuleName, Callable[[Evidence, float | None], Screening]] = {
    name: import_module(f"{__name__}.{name}").screen for name in get_args(RuleName.__value__)
}
