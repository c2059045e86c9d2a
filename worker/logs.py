"""Structured logs: one JSON object a line, or plain lines on a terminal. They hold no data."""

import contextlib
import datetime
import json
import logging
import os
import traceback
from collections.abc import Mapping

from worker.settings import Settings, unknown_variables

_STANDARD_ERROR = 2
_lowest_level = logging.WARNING
_is_plain = False


def log(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    # A small job has three lines, and `logging` would spend a twentieth of its time on them.
    if level >= _lowest_level:
        _write(event, level, fields)


def describe_crash(error: BaseException) -> list[str]:
    """Where an exception arose. Its message is left out, since it may quote a user's data."""
    frames = traceback.extract_tb(error.__traceback__)
    return [*(f"{f.filename}:{f.lineno} in {f.name}" for f in frames), type(error).__name__]


def start_logging(settings: Settings) -> None:
    global _lowest_level, _is_plain
    _lowest_level = logging.getLevelNamesMapping()[settings.log_level.upper()]
    _is_plain = os.isatty(_STANDARD_ERROR)
    logging.basicConfig(handlers=[_LibraryHandler()], level=logging.WARNING, force=True)
    for name in unknown_variables():
        log("unknown setting", logging.WARNING, name=name)


class _LibraryHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        fields: dict[str, object] = {"logger": record.name}
        if record.exc_info and record.exc_info[1]:
            fields["crash"] = describe_crash(record.exc_info[1])
        _write(record.getMessage().strip(), record.levelno, fields)


def _write(event: str, level: int, fields: Mapping[str, object]) -> None:
    time = datetime.datetime.now(datetime.UTC).isoformat(timespec="milliseconds")
    head = {"time": time, "level": logging.getLevelName(level).lower(), "event": event}
    if _is_plain:
        line = " ".join([*head.values(), *(f"{k}={json.dumps(v)}" for k, v in fields.items())])
    else:
        line = json.dumps({**head, **fields})
    with contextlib.suppress(OSError):  # A full disk or a closed pipe must not fail a job.
        os.write(_STANDARD_ERROR, f"{line}\n".encode(errors="backslashreplace"))
