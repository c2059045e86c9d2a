"""What the commands do, in this process or on a server."""

import contextlib
import json
import os
import re
from collections.abc import Sequence
from typing import IO, Any

import click

from service.cli import DECISIONS
from service.cli.flags import given_options
from service.cli.terminal import print_error, progress_bar, write_output
from stats_engine.errors import InputError, LimitError, quote
from stats_engine.jobs import OPTIONS, Kind, run
from stats_engine.options.reading import ReadOptions
from stats_engine.runtime import Limits, Runtime
lazy from service.cli.numerics import load_numpy
lazy from service.client import Client
lazy from stats_engine import predicting
lazy from stats_engine.reports import predictions_csv, render
lazy from stats_engine.results.any import AnyResult, load_result
lazy from stats_engine.results.predictions import Predictions
lazy from worker.settings import Settings


def analyse(
    kind: Kind,
    files: Sequence[IO[bytes]],
    *,
    format: str,
    output: str,
    server: str | None,
    retries: int,
    label: str | None,
    **flags: Any,
) -> int:
    given = given_options(kind, flags)
    with progress_bar() as progress:
        if server:
            given |= {"label": label} if label else {}
            sources = [file.read() for file in files]
            result = load_result(_client(server, retries).run(kind, sources, given, progress))
        else:
            options, limits = OPTIONS[kind].parse(given), _start_locally()
            runtime = Runtime(limits, progress=progress or Runtime.progress)
            result = run([_read(file, limits) for file in files], options, runtime)
    _show(result, format, output)
    return DECISIONS[result.verdict.decision] if result.kind == "gate" else 0


def report(name: str, *, format: str, output: str, server: str | None, retries: int) -> int:
    if _is_job(name, server):
        assert server
        result = load_result(_client(server, retries).result(name))
    else:
        result = _saved_result(name)
    _show(result, format, output)
    return 0


def predict(
    name: str,
    file: IO[bytes],
    *,
    format: str,
    output: str,
    server: str | None,
    retries: int,
    **flags: Any,
) -> int:
    given = given_options("predict", flags)
    if _is_job(name, server):
        assert server
        text = _client(server, retries).predict(name, file.read(), given)
        answer = Predictions.model_validate_json(text)
    else:
        result, limits = _saved_result(name), _start_locally()
        answer = predicting.predict(result, _read(file, limits), ReadOptions.parse(given), limits)
    if format == "json":
        write_output(answer.model_dump_json(), output)
        return 0
    write_output(predictions_csv(answer), output)
    for note in answer.notes:
        print_error(note.message, prefix="Note")
    return 0


def _show(result: AnyResult, format: str, output: str) -> None:
    text = result.model_dump_json(indent=2) if format == "json" else render(result, format)
    write_output(text, output)


def _client(server: str, retries: int) -> Client:
    return Client(server, os.environ.get("LEANPICK_API_KEY"), retries)


def _start_locally() -> Limits:
    load_numpy()
    return Settings.from_environment().limits


def _read(file: IO[bytes], limits: Limits) -> bytes:
    content = file.read(limits.max_input_bytes + 1)
    if len(content) > limits.max_input_bytes:
        raise LimitError(
            f"The input is over the limit of {limits.max_input_bytes:,} bytes. Use fewer rows or"
            " columns, or raise LEANPICK_MAX_INPUT_BYTES."
        )
    return content


def _is_job(name: str, server: str | None) -> bool:
    return bool(server and re.fullmatch("[0-9a-f]{32}", name))


def _saved_result(path: str) -> AnyResult:
    """From a result's JSON, or from a job's as the API gives it."""
    try:
        with click.open_file(path, "rb") as file:
            text = file.read()
    except OSError as error:
        raise InputError(
            f"{quote(path)}: {error.strerror}. Name a file from `--format json`, or a job's id"
            " with --server."
        ) from None
    with contextlib.suppress(ValueError, KeyError, TypeError):
        text = json.dumps(json.loads(text)["result"])
    return load_result(text)
