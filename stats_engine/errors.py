"""The errors that a caller can act on."""

lazy import difflib
lazy from collections.abc import Iterable


class InputError(ValueError):
    """The options or the data can't be used. The message names the cause, the place and the fix."""


class LimitError(InputError):
    """The input is past a stated limit."""


def quote(text: object, limit: int = 60) -> str:
    """Users' text for a message: quoted, shortened, and with control characters escaped."""
    text = str(text)
    return repr(text if len(text) <= limit else text[: limit - 3] + "...")


def quote_all(names: Iterable[object], limit: int = 8) -> str:
    """The first few names, quoted, and how many more there are."""
    names = list(names)
    shown = ", ".join(quote(name) for name in names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit:,} more"


def suggest(name: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or lists the choices when none is near."""
    choices = list(choices)
    nearest = difflib.get_close_matches(name[:200], choices, n=1)
    if nearest:
        return f"Did you mean {quote(nearest[0])}?"
    return f"The choices are {quote_all(choices, 30)}."
