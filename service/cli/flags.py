"""A flag for each option. Values stay text: the options' own model checks them."""

import typing
from collections.abc import Mapping
from typing import Any

import click
from pydantic.fields import FieldInfo

from service.options import alternatives, gather
from stats_engine.jobs import OPTIONS
from stats_engine.options.base import Options
from stats_engine.options.reading import ReadOptions

MODELS: Mapping[str, type[Options]] = dict([*OPTIONS.items(), ("predict", ReadOptions)])


def flags_of(command: str) -> list[click.Option]:
    fields = sorted(MODELS[command].model_fields.items())
    fields.sort(key=lambda item: not item[1].is_required())
    return [_flag(name, field) for name, field in fields]


def given_options(command: str, flags: Mapping[str, Any]) -> dict[str, str]:
    pairs = ((name, str(value)) for name, values in flags.items() for value in values)
    return gather(MODELS[command], pairs)


def _flag(name: str, field: FieldInfo) -> click.Option:
    flag, types = name.replace("_", "-"), alternatives(field.annotation)
    text = field.description or ""
    if field.is_required():
        text += "  [required]"
    elif field.default not in (None, []) and types != [bool]:
        text += f"  [default: {field.default}]"
    if types == [bool]:
        return click.Option([f"--{flag}/--no-{flag}"], default=None, help=text, callback=_as_tuple)
    metavar = {int: "INTEGER", float: "NUMBER"}.get(types[0], "TEXT") if len(types) == 1 else "TEXT"
    if typing.get_origin(types[0]) is list:
        metavar = "A,B,..."
    elif typing.get_origin(types[0]) is typing.Literal:
        metavar, text = "CHOICE", f"{' | '.join(typing.get_args(types[0]))}. {text}"
    return click.Option([f"--{flag}"], multiple=True, metavar=metavar, help=text)


def _as_tuple(
    _context: click.Context, _flag: click.Parameter, value: bool | None
) -> tuple[bool, ...]:
    return () if value is None else (value,)
