"""Separate the options of a JSON body from its `data`, which is passed on as it was written."""

import json
import re
from collections.abc import Iterator
from typing import Any

from stats_engine.errors import InputError, LimitError

MAX_OPTION_CHARACTERS = 2**20
#: pandas' `split` and `table` forms have a `data` key of their own, with these beside it.
FRAME_KEYS = {"columns", "index", "schema"}

_PUNCTUATION = re.compile(r"\s*(.?)\s*", re.ASCII)
_LIST_OF_SCALARS = re.compile(r"\[\s*[^\[{\s]")
# Finds where a value ends. `len` stands in for the constructors, so that little is built.
_SKIPPER = json.JSONDecoder(object_pairs_hook=len, parse_float=len, parse_int=len)


def split(body: bytes) -> tuple[list[tuple[str, Any]], bytes] | None:
    """The options and the table of a JSON object, or None if the whole body is a table."""
    try:
        return _split(body.decode("utf-8-sig"))
    except InputError:
        raise
    except json.JSONDecodeError as error:
        fault = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except UnicodeError:
        fault = "it is not UTF-8 text"
    except RecursionError, ValueError:
        fault = "it is nested too deeply, or holds a number with thousands of digits"
    raise InputError(f"The body is not valid JSON: {fault}.")


def _split(text: str) -> tuple[list[tuple[str, Any]], bytes] | None:
    members = list(_members(text))
    if not members or text[members[-1][2] :].strip() != "}":
        return None  # JSON Lines
    starts = {key: start for key, start, _ in members}
    all_columns = all(text[start] in "[{" for start in starts.values())
    if all_columns and ("data" not in starts or _LIST_OF_SCALARS.match(text, starts["data"])):
        return None
    if [key for key, _, _ in members].count("data") != 1:
        raise InputError('A JSON body needs one key "data", for the table, beside the options.')

    table_keys = {"data"} | (FRAME_KEYS & starts.keys())
    table = {key: text[start:end] for key, start, end in members if key in table_keys}
    if len(text) - sum(map(len, table.values())) > MAX_OPTION_CHARACTERS:
        raise LimitError("The options beside 'data' take over 1 MiB. Is the table under 'data'?")
    options = [(key, json.loads(text[a:b])) for key, a, b in members if key not in table_keys]
    if len(table) > 1:
        data = "{" + ",".join(f'"{key}":{value}' for key, value in table.items()) + "}"
    elif (data := table["data"]).startswith('"'):
        data = json.loads(data)  # A file's text, never its name.
    return options, data.encode()


def _members(text: str) -> Iterator[tuple[str, int, int]]:
    """Each key of the first object, with the span of its value."""
    _, position = _punctuation(text, 0, "{")
    mark = text[position : position + 1]
    while mark != "}":
        if not text.startswith('"', position):
            raise json.JSONDecodeError("Expecting a key in double quotes", text, position)
        key, position = _SKIPPER.raw_decode(text, position)
        _, start = _punctuation(text, position, ":")
        _, end = _SKIPPER.raw_decode(text, start)
        yield key, start, end
        mark, position = _punctuation(text, end, ",}")


def _punctuation(text: str, position: int, allowed: str) -> tuple[str, int]:
    match = _PUNCTUATION.match(text, position)
    if not (match and match[1] and match[1] in allowed):
        raise json.JSONDecodeError(f"Expecting {' or '.join(map(repr, allowed))}", text, position)
    return match[1], match.end()
