"""A package, since some test dependencies install a `tests` of their own that would hide it."""
