"""Families of models. A family is the module of its name, whose `build` returns a Ladder."""

from importlib import import_module

lazy from stats_engine.datasets.dataset import Dataset
lazy from stats_engine.families.ladder import Ladder
lazy from stats_engine.options.fit import FamilyName, FitOptions
lazy from stats_engine.runtime import Runtime


def build_ladder(
    family: FamilyName, dataset: Dataset, options: FitOptions, runtime: Runtime
) -> Ladder:
    ladder: Ladder = import_module(f"{__name__}.{family}").build(dataset, options, runtime)
    return ladder
