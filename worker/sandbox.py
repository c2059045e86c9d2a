"""Run a function in a warm child process, under a deadline and a cap on memory."""

import collections
import contextlib
import logging
import multiprocessing
import os
import select
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import psutil

from worker.jobs import JobFailure
from worker.logs import log
from worker.settings import PREFIX, Settings

WATCH_SECONDS = 0.05
ONE_THREAD = dict.fromkeys(
    ["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)

#: Called with the progress so far, many times a second. What it raises stops the work.
type Watch = Callable[[float], None]


class _Child:
    def __init__(self, warm_up: Callable[[], object]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        public = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        # A fresh interpreter, as forking after BLAS has started can hang. Warnings can quote data.
        command = [sys.executable, "-P", "-Wignore", "-c", "from worker.child import main; main()"]
        with theirs:
            self.process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=public | ONE_THREAD,
                start_new_session=True,
            )
        # `Connection.poll` would build a selector at each call.
        self._answers = select.poll()
        self._answers.register(self.pipe, select.POLLIN)
        self._usage = psutil.Process(self.process.pid)
        self.pipe.send((warm_up, ()))
        self.is_warm = False
        self._measured_at = 0.0

    def has_spoken(self, seconds: float) -> bool:
        """Whether a message waits, or the child is gone."""
        return bool(self._answers.poll(seconds * 1000))

    def memory(self) -> int:
        # Resident memory: BLAS and Arrow reserve far more address space than they touch.
        self._measured_at = time.monotonic()
        try:
            return int(self._usage.memory_info().rss)
        except psutil.NoSuchProcess:
            return 0

    def grew_past(self, size: float) -> bool:
        """Looks no more often than a running job is watched, since a look is slow."""
        return time.monotonic() - self._measured_at > WATCH_SECONDS and self.memory() > size

    def kill(self) -> None:
        with self.process, self.pipe:
            self.process.kill()


class Sandbox:
    """Keeps as many children as it has had calls at once. Safe to call from several threads."""

    def __init__(self, settings: Settings, warm_up: Callable[[], object]) -> None:
        self._max_seconds = settings.max_job_seconds
        self._max_memory = settings.max_job_memory_bytes
        self._warm_up = warm_up
        self._idle: collections.deque[_Child] = collections.deque()

    def start(self) -> None:
        """Warm a child ahead of need."""
        self._idle.appendleft(_Child(self._warm_up))

    def call[T](
        self, function: Callable[..., T], *arguments: object, watch: Watch, **context: object
    ) -> T:
        """Return `function(*arguments)`, or raise JobFailure. `context` goes into the log."""
        child = self._take()
        try:
            if not child.is_warm:
                self._await_answer(child, watch, deadline=float("inf"))
                child.is_warm = True
            child.pipe.send((function, arguments))
            outcome, value = self._await_answer(child, watch, time.monotonic() + self._max_seconds)
        except (EOFError, OSError) as error:
            child.kill()
            log("child died", logging.WARNING, exit_code=child.process.returncode, **context)
            raise JobFailure("lost", "The process that did the work died. Try again.") from error
        except BaseException:
            child.kill()
            raise
        # Memory that one job leaves behind must not count against the next.
        if child.grew_past(min(self._max_memory / 2, 2**30)):
            child.kill()
        else:
            self._idle.append(child)
        if outcome == "done":
            return value  # type: ignore[no-any-return]
        if outcome == "out_of_memory":
            raise self._out_of_memory()
        if outcome == "internal_error":
            log("crash", logging.ERROR, crash=value, **context)
            value = f"leanpick failed with {value[-1]}. This is a bug; the server's log says where."
        raise JobFailure(outcome, value)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()

    def _take(self) -> _Child:
        with contextlib.suppress(IndexError):
            while (child := self._idle.pop()).process.poll() is not None:
                child.kill()
            return child
        return _Child(self._warm_up)

    def _await_answer(self, child: _Child, watch: Watch, deadline: float) -> tuple[Any, Any]:
        progress = 0.0
        while True:
            if child.has_spoken(WATCH_SECONDS):
                outcome, value = child.pipe.recv()
                if outcome != "progress":
                    return outcome, value
                progress = min(max(progress, value), 1.0)
            if child.memory() > self._max_memory:
                raise self._out_of_memory()
            if time.monotonic() > deadline:
                raise JobFailure(
                    "out_of_time",
                    f"The job ran past the limit of {self._max_seconds:g} seconds. Use fewer rows,"
                    " resamples or rungs, or raise LEANPICK_MAX_JOB_SECONDS on the server.",
                )
            watch(progress)

    def _out_of_memory(self) -> JobFailure:
        return JobFailure(
            "out_of_memory",
            f"The job ran out of memory (the limit is {self._max_memory / 2**20:,.0f} MiB). Use"
            " fewer rows or columns, or raise LEANPICK_MAX_JOB_MEMORY_BYTES on the server.",
        )
