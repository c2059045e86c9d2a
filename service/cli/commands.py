"""The commands. Each imports what it needs only when it runs."""

import os
from collections.abc import Callable
from typing import IO, Any, override
lazy from pathlib import Path

import click

from service.cli import BAD_INPUT, FAILED
from service.errors import ServerError
from stats_engine.errors import InputError
from stats_engine.version import VERSION
lazy from service.api.app import serve as serve_api
lazy from service.cli import actions
lazy from service.cli.flags import flags_of
lazy from service.cli.terminal import print_error
lazy from worker.consumers import work
lazy from worker.database import Database, DatabaseUnavailable
lazy from worker.settings import Settings

FORMATS = ["text", "json", "markdown", "html"]
FILE = click.File("rb")


class _CommandWithOptions(click.Command):
    """Has a flag for each field of its options' model, which `leanpick --help` need not load."""

    @override
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        self.params = [*flags_of(str(self.name)), *self.params]
        return super().parse_args(ctx, args)


def _check_folder(_context: click.Context, _flag: click.Parameter, path: str) -> str:
    """Now, and not once an hour's work has nowhere to go."""
    if path != "-" and not os.access(path if Path(path).exists() else Path(path).parent, os.W_OK):
        raise click.BadParameter("its folder does not exist, or can't be written to.")
    return path


def _common_flags(formats: list[str]) -> Callable[[Any], Any]:
    flags = [
        click.option("--format", type=click.Choice(formats), default=formats[0], show_default=True),
        click.option(
            "--output",
            "-o",
            type=click.Path(dir_okay=False, writable=True, readable=False, allow_dash=True),
            default="-",
            callback=_check_folder,
            help="Write to this file, not to standard output.",
        ),
        click.option(
            "--server",
            metavar="URL",
            envvar="LEANPICK_SERVER",
            show_envvar=True,
            help="Use this server, with the key in LEANPICK_API_KEY.",
        ),
        click.option(
            "--retries",
            type=click.IntRange(0),
            default=7,
            show_default=True,
            help="How often to try again when the server is away or busy.",
        ),
    ]

    def decorate(function: Any) -> Any:
        for flag in reversed(flags):
            function = flag(function)
        return function

    return decorate


_label = click.option("--label", help="Your own name for the job on the server.")


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Exit codes: 0 done or pass, 1 fail, 2 bad input or usage, 3 inconclusive,"
    " 4 the server or the program failed.",
)
@click.version_option(VERSION, message="leanpick %(version)s")
def leanpick() -> None:
    """Find the simplest model that is as good as the best."""


@leanpick.command(cls=_CommandWithOptions)
@click.argument("file", type=FILE)
@_common_flags(FORMATS)
@_label
def compare(file: IO[bytes], **flags: Any) -> int:
    """Select a model from a table of scores.

    FILE has a row for each resample and a column for each model. '-' reads standard input.

    \b
        leanpick compare errors.csv --better lower
    """
    return actions.analyse("compare", [file], **flags)


@leanpick.command(cls=_CommandWithOptions)
@click.argument("file", type=FILE)
@_common_flags(FORMATS)
@_label
def fit(file: IO[bytes], **flags: Any) -> int:
    """Fit a ladder of models to a data set, and select one.

    FILE has a row for each example. '-' reads standard input.

    \b
        leanpick fit curve.csv --target response
    """
    return actions.analyse("fit", [file], **flags)


@leanpick.command(cls=_CommandWithOptions)
@click.argument("file", type=FILE)
@click.argument("candidate_file", type=FILE, required=False)
@_common_flags([*FORMATS, "junit"])
@_label
def gate(file: IO[bytes], candidate_file: IO[bytes] | None, **flags: Any) -> int:
    """Decide whether a candidate may replace the baseline.

    FILE holds both models' scores or predictions, or the baseline's if CANDIDATE_FILE follows.
    The exit code is 0 for pass, 1 for fail and 3 for inconclusive.

    \b
        leanpick gate folds.csv --better higher --baseline v1 --candidate v2 --margin 0.005
    """
    return actions.analyse("gate", [file, candidate_file] if candidate_file else [file], **flags)


@leanpick.command(cls=_CommandWithOptions)
@click.argument("result")
@click.argument("file", type=FILE)
@_common_flags(["csv", "json"])
def predict(result: str, file: IO[bytes], **flags: Any) -> int:
    """Predict with the model that a fit selected.

    RESULT is a file from `leanpick fit --format json`, or the id of a job on the server.

    \b
        leanpick predict fit.json new_rows.csv
    """
    return actions.predict(result, file, **flags)


@leanpick.command()
@click.argument("result")
@_common_flags([*FORMATS, "junit"])
def report(result: str, **flags: Any) -> int:
    """Show a result again, in any format.

    RESULT is a file from `--format json`, or the id of a job on the server.

    \b
        leanpick report fit.json --format html -o fit.html
    """
    return actions.report(result, **flags)


@leanpick.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Others need API keys.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True)
def serve(host: str, port: int) -> None:
    """Serve the HTTP API and the web page."""
    _with_database(lambda settings: serve_api(settings, host, port))


@leanpick.command()
def worker() -> None:
    """Run the jobs that servers put on LEANPICK_BROKER_URL."""
    _with_database(work)


@leanpick.command()
def migrate() -> None:
    """Create or upgrade the database's schema."""
    _with_database(lambda settings: Database(settings.database_url).migrate())
    click.echo("The schema is up to date.")


def _with_database(command: Callable[[Settings], None]) -> None:
    try:
        command(Settings.from_environment())
    except DatabaseUnavailable as error:
        raise ServerError(f"The database of LEANPICK_DATABASE_URL can't be used: {error}") from None


def run() -> int:
    """Run the command line, and return its exit code."""
    # Pydantic would search every installed package for plugins.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    try:
        return leanpick.main(prog_name="leanpick", standalone_mode=False) or 0
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except InputError as error:
        print_error(str(error))
        return BAD_INPUT
    except (ServerError, OSError, MemoryError) as error:
        print_error(str(error) or "Out of memory.")
        return FAILED
