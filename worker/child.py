"""The child process of a sandbox: it runs one function at a time, as its parent asks."""

import contextlib
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection
from pathlib import Path

from stats_engine.errors import InputError, LimitError
lazy from worker.logs import describe_crash

PROGRESS_INTERVAL = 0.1

_parent: Connection
_last_report = 0.0


def report_progress(share: float) -> None:
    global _last_report
    if (now := time.monotonic()) - _last_report >= PROGRESS_INTERVAL:
        _last_report = now
        _parent.send(("progress", float(share)))


def main() -> None:
    global _parent
    _parent = Connection(int(sys.argv[1]))
    # A service manager signals every process at once, but stopping a job is the parent's choice.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with contextlib.suppress(OSError):  # Linux only: when memory runs out, this process goes first
        Path("/proc/self/oom_score_adj").write_text("1000")
    with contextlib.suppress(ConnectionError):  # The parent is gone.
        while True:
            _parent.send(_answer())


def _answer() -> tuple[str, object]:
    global _last_report
    try:
        function, arguments = _parent.recv()
        _last_report = time.monotonic()
        return "done", function(*arguments)
    except InputError as error:
        return "limit_exceeded" if isinstance(error, LimitError) else "invalid_input", str(error)
    except MemoryError:
        return "out_of_memory", None
    except Exception as error:
        return "internal_error", describe_crash(error)


def _exit_with_parent() -> None:
    os.read(0, 1)  # The parent never writes here, so this returns when it is gone.
    os._exit(0)
