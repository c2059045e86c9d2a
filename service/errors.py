"""The error of the ways in. Bad input is the engine's InputError."""


class ServerError(Exception):
    """A server could not be reached, refused the caller, or failed."""
