"""Options as requests and command lines give them: by name, as text, and perhaps repeated."""

import typing
from collections.abc import Iterable
from typing import Any

from stats_engine.errors import InputError, quote
from stats_engine.options.base import Options


def alternatives(annotation: Any) -> list[Any]:
    """The plain types that an annotation allows, without aliases, unions and None."""
    if isinstance(annotation, typing.TypeAliasType):
        return alternatives(annotation.__value__)
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Annotated:
        return alternatives(arguments[0])
    if origin is typing.Union:
        return [plain for argument in arguments for plain in alternatives(argument)]
    return [] if annotation is type(None) else [annotation]


def takes_several(model: type[Options], name: str) -> bool:
    field = model.model_fields.get(name)
    types = alternatives(field.annotation) if field else []
    return any(typing.get_origin(plain) in (list, tuple) for plain in types)


def gather(model: type[Options], pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """One value for each name. A list may be repeated; other options must agree with themselves."""
    values: dict[str, Any] = {}
    for name, value in pairs:
        if name not in values or values[name] == value:
            values[name] = value
        elif takes_several(model, name) and _is_plain_text(value) and _is_plain_text(values[name]):
            values[name] += f",{value}"
        else:
            raise InputError(
                f"Option {quote(name)} is given twice, as {quote(values[name])} and as"
                f" {quote(value)}. Give it once."
            )
    return values


def _is_plain_text(value: object) -> bool:
    return isinstance(value, str) and not value.startswith(("[", "{"))
