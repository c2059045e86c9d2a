"""Results for people."""

from typing import Any


def render(result: Any, format: str) -> str:
    return str(result.verdict.summary)
