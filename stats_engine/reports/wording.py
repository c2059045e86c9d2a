"""Numbers and names as people read them."""

import math
import unicodedata
from collections.abc import Callable, Sequence

MISSING = "\N{EN DASH}"

_METRICS = {
    "mse": "mean squared error",
    "rmse": "root mean squared error",
    "mae": "mean absolute error",
    "log_loss": "log-loss",
    "error_rate": "error rate",
    "brier": "Brier score",
    "auc": "AUC",
    "f1": "F1",
    "r2": "R\N{SUPERSCRIPT TWO}",
}


def printable(text: str) -> str:
    r"""Spell out what would not show as itself: line breaks, terminal escapes, direction marks.

    >>> print(printable("a\nb\x1b[0m"))
    a\nb\x1b[0m
    """
    if text.isprintable():
        return text
    return "".join(char if _is_text(char) else repr(char)[1:-1] for char in text)


def _is_text(char: str) -> bool:
    """Python doesn't call wide or no-break spaces printable, nor the joiners that Persian needs."""
    return char.isprintable() or char in "\u200c\u200d" or unicodedata.category(char) == "Zs"


def shortened(text: str, limit: int) -> str:
    """Cut from the middle, since long names often differ only at one end."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\N{HORIZONTAL ELLIPSIS}{text[len(text) - (limit - 1) // 2 :]}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def metric_label(name: str | None) -> str:
    return _METRICS.get(name, name) if name else "score"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listed(items: Sequence[str], limit: int = 12) -> str:
    """
    >>> listed("abc"), listed("abcd", limit=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = (
        [*items[:limit], f"{len(items) - limit:,} more"] if len(items) > limit + 1 else list(items)
    )
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def probability(share: float) -> str:
    """A percentage that never rounds to certainty."""
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


def p_value(p: float | None) -> str:
    return MISSING if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def p_statement(p: float) -> str:
    return f"p = {p_value(p)}".replace("= <", "< ")


def number(value: float | None, digits: int = 4) -> str:
    """
    >>> [number(value) for value in (0.012345, 123456.7, 1.5e12, -0.0)]
    ['0.01235', '123,457', '1.5e+12', '0']
    """
    if value is None:
        return MISSING
    if 10 ** (digits - 1) <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return f"{value:z.{digits}g}"


def interval(ends: tuple[float, float] | None, show: Callable[[float], str] = number) -> str:
    return f"{show(ends[0])} to {show(ends[1])}" if ends else MISSING


def column_format(typical: float, step: float) -> Callable[[float], str]:
    """One format for values near `typical`, fine enough to show a difference of `step`.

    >>> [column_format(1e9, 0.02)(1e9 + 0.25), column_format(0.2, 0.02)(3e8)]
    ['1,000,000,000.250', '3e+08']
    """
    size = max(abs(typical), step) or 1
    magnitude = math.floor(math.log10(size))
    digits = min(max(4, magnitude - math.floor(math.log10(step or size)) + 2), 16)
    decimals = max(digits - 1 - magnitude, 0)

    def show(value: float) -> str:
        if abs(value) >= 100 * size:
            return number(value)
        return f"{value:z,.{decimals}f}" if -5 < magnitude < 13 else f"{value:z.{digits}g}"

    return show
