"""The `leanpick` command. Whatever goes wrong, its exit code never looks like a decision."""

import gc
import os
import sys

# Lazy, so that even a broken installation fails inside `main`, and not with Python's exit code 1.
lazy import traceback

lazy from service.cli.commands import run

DECISIONS = {"pass": 0, "fail": 1, "inconclusive": 3}
BAD_INPUT = 2
FAILED = 4
INTERRUPTED = 130


def main() -> int:
    try:
        code = run()
        sys.stdout.flush()
        gc.freeze()  # Collecting all that was imported, at exit, takes a quarter of a short run.
        return code
    except KeyboardInterrupt:
        return INTERRUPTED
    except BaseException as error:
        # Click exits with 0 after a shell's completion, and with 1 at a broken pipe.
        if isinstance(error, SystemExit) and not error.code:
            return 0
        try:
            if not isinstance(error, BrokenPipeError | SystemExit):
                traceback.print_exc()
                print("leanpick failed, so there is no decision.", file=sys.stderr, flush=True)
        finally:
            os._exit(FAILED)  # Python's own exit would try a broken stream again.
