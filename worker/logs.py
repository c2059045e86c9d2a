"""Structured logs: one JSON object a line, or plain lines on a terminal. They hold no data."""

import datetime
import json
import logging
import sys
import traceback

from worker.settings import Settings, unknown_variables

_logger = logging.getLogger("leanpick")


def log(event: str, level: int = logging.INFO, /, **fields: object) -> None:
    if _logger.isEnabledFor(level):  # Not `Logger.log`, which walks the stack to find its caller.
        extra = {"fields": fields}
        _logger.handle(_logger.makeRecord(_logger.name, level, "", 0, event, (), None, extra=extra))


def describe_crash(error: BaseException) -> list[str]:
    """Where an exception arose. Its message is left out, since it may quote a user's data."""
    frames = traceback.extract_tb(error.__traceback__)
    return [*(f"{f.filename}:{f.lineno} in {f.name}" for f in frames), type(error).__name__]


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(plain=sys.stderr.isatty()))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    _logger.setLevel(settings.log_level.upper())
    for name in unknown_variables():
        log("unknown setting", logging.WARNING, name=name)


class _Formatter(logging.Formatter):
    def __init__(self, plain: bool) -> None:
        super().__init__()
        self._plain = plain

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.datetime.fromtimestamp(record.created, datetime.UTC)
        head = {
            "time": time.isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage().strip(),
        }
        fields = getattr(record, "fields", {"logger": record.name})
        if record.exc_info and record.exc_info[1]:
            fields = fields | {"crash": describe_crash(record.exc_info[1])}
        if self._plain:
            return " ".join([*head.values(), *(f"{k}={json.dumps(v)}" for k, v in fields.items())])
        return json.dumps(head | fields)
