"""Logistic regression on the top k features: the ladder of `linear`, on classes."""

from stats_engine.families.linear import FeatureLadder

build = FeatureLadder
