"""Run a job from its id: claim, compute under a lease, finish. Both queues end here."""

import contextlib
import logging
import math
import time
from collections.abc import Callable, Iterator

from worker import computing
from worker.database import DatabaseUnavailable
from worker.head_start import HeadStart
from worker.jobs import Claim, Job, JobFailure, Lane
from worker.logs import describe_crash, log
from worker.sandbox import Sandbox, Watch
from worker.settings import Settings
from worker.store import JobStore

#: Each renewal is also how a runner learns that its job was cancelled.
RENEW_SECONDS = 0.25


class _ClaimVoid(Exception):
    """The job was cancelled, erased or given to another runner."""


class _ShuttingDown(Exception):
    """The time for running jobs to end has passed."""


class Runner:
    """Runs the jobs of one lane, one for each thread that calls it."""

    def __init__(
        self,
        store: JobStore,
        settings: Settings,
        lane: Lane,
        on_finish: Callable[[Job], None] = lambda job: None,
    ) -> None:
        self._store, self._settings, self._lane, self._on_finish = store, settings, lane, on_finish
        self._limits = settings.limits
        self._stop_at = math.inf
        self._sandbox = Sandbox(settings, computing.warm_up)
        if lane == "short" and settings.short_slots:
            self._sandbox.start()

    def run_job(self, job_id: str) -> None:
        """Do nothing unless the job is queued, so that a repeated id is harmless."""
        with _logging_stops(job_id):
            if self._stop_at == math.inf and (claim := self._persist(self._store.claim, job_id)):
                self._run(claim, self._store)

    def run_ahead(self, head_start: HeadStart) -> None:
        with _logging_stops(head_start.claim.id):
            try:
                self._run(head_start.claim, head_start)
            finally:
                head_start.catch_up()  # Even after a crash, its caller gets an answer.

    def stop_soon(self) -> None:
        """Take no more jobs, and hand back those that outlast the grace period."""
        self._stop_at = min(self._stop_at, time.monotonic() + self._settings.shutdown_seconds)

    def close(self) -> None:
        self._sandbox.close()

    def _run(self, claim: Claim, store: JobStore | HeadStart) -> None:
        start = time.monotonic()
        watch = self._lease_keeper(claim, store)
        try:
            sources = self._persist(self._store.read_input, claim, lambda: watch(0))
            work = claim.kind, claim.options, sources, self._limits, self._threads()
            answer = self._sandbox.call(computing.compute, *work, watch=watch, job=claim.id)
        except _ShuttingDown:
            self._persist(store.release, claim)
            log("job released", job=claim.id)
            return
        except JobFailure as failure:
            if failure.code == "lost":
                self._persist(store.abandon, claim)
                return
            job = self._persist(store.fail, claim, failure)
        else:
            job = self._persist(store.succeed, claim, *answer)
        if job is None:
            raise _ClaimVoid
        self._on_finish(job)
        facts = {"kind": job.kind, "attempt": claim.attempt, "error": job.error_code}
        log(f"job {job.status}", job=job.id, seconds=round(time.monotonic() - start, 4), **facts)

    def _threads(self) -> int:
        """An even share of the machine's cores."""
        if self._lane == "short":
            return 1
        return max(1, self._settings.cores // max(1, self._persist(self._store.running_here)))

    def _lease_keeper(self, claim: Claim, store: JobStore | HeadStart) -> Watch:
        renewed = time.monotonic()

        def watch(progress: float) -> None:
            nonlocal renewed
            if time.monotonic() > self._stop_at:
                raise _ShuttingDown
            if time.monotonic() - renewed >= RENEW_SECONDS:
                # The work outlives an outage: the fence decides later whether it still counts.
                with contextlib.suppress(DatabaseUnavailable):
                    if not store.renew(claim, progress):
                        raise _ClaimVoid
                renewed = time.monotonic()

        return watch

    def _persist[*Arguments, T](self, step: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """Repeat a step of the store until the database is back."""
        pause = 0.0  # The first fault is often only a stale connection.
        while True:
            try:
                return step(*arguments)
            except DatabaseUnavailable as error:
                if time.monotonic() > self._stop_at:
                    raise _ShuttingDown from error
                if pause == 0:
                    log("database unavailable", logging.WARNING, cause=str(error))
                time.sleep(pause)
                pause = 0.5


@contextlib.contextmanager
def _logging_stops(job_id: str) -> Iterator[None]:
    try:
        yield
    except _ClaimVoid:
        log("job stopped", job=job_id)
    except _ShuttingDown:
        pass  # The database is down too. The lease will run out, and the job run again.
    except Exception as error:
        log("crash", logging.ERROR, job=job_id, crash=describe_crash(error))
