"""Hypothesis tests over all models at once. SciPy and R are their oracles in the tests."""
