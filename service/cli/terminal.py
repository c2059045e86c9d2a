"""What the command writes: its output, its errors and its progress."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

import click

#: Quicker work shows no bar.
QUIET_SECONDS = 0.5
STEPS = 1000


def write_output(text: str, path: str) -> None:
    with click.open_file(path, "wb") as file:
        file.write(text.removesuffix("\n").encode() + b"\n")
        file.flush()


def print_error(message: str, prefix: str = "Error") -> None:
    """A message may come from a server, so nothing in it may steer the terminal."""
    inert = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in message)
    click.echo(f"{prefix}: {inert}", err=True)


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[float], None] | None]:
    """A function that takes the share done, or None where nobody would see it."""
    if not sys.stderr.isatty():
        yield None
        return
    show_from = time.monotonic() + QUIET_SECONDS
    bar = click.progressbar(length=STEPS, file=sys.stderr)

    def show(share: float) -> None:
        if time.monotonic() >= show_from:
            bar.update(max(0, round(share * STEPS) - bar.pos))

    try:
        yield show
    finally:
        click.echo("\r\033[K\033[?25h", err=True, nl=False)  # erase the line, show the cursor
