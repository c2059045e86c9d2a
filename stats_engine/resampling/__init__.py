"""Splits of a data set, and the error matrix that a ladder earns on them."""
