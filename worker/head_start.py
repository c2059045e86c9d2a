"""A small job whose caller waits is computed before it is stored: one commit in place of three."""

import time
from concurrent.futures import Future

from worker.jobs import Claim, Job, JobFailure, Submission
from worker.store import Answer, JobStore


class HeadStart:
    """Stands in for the store while a runner works on a job that is not yet accepted.

    A quick success is stored together with its job. Anything else, such as the lease's first
    renewal, stores and claims the job first. If the store refuses it, or knows its idempotency key,
    the claim matches no row and the runner drops the work.
    """

    def __init__(self, store: JobStore, new: Submission, source: bytes) -> None:
        self._store, self._new, self._start = store, new, time.monotonic()
        self.claim = Claim(new.id, 1, new.kind, new.options, source)
        #: What `JobStore.submit` gives, once it is called.
        self.accepted: Future[Job] = Future()
        self.accepted.set_running_or_notify_cancel()

    def succeed(self, claim: Claim, result: str, outputs: str) -> Job | None:
        if self.accepted.done():
            return self._store.succeed(claim, result, outputs)
        return self._submit(Answer(result, outputs, time.monotonic() - self._start))

    def renew(self, claim: Claim, progress: float) -> bool:
        return self.catch_up().renew(claim, progress)

    def fail(self, claim: Claim, failure: JobFailure) -> Job | None:
        return self.catch_up().fail(claim, failure)

    def release(self, claim: Claim) -> None:
        self.catch_up().release(claim)

    def abandon(self, claim: Claim) -> None:
        self.catch_up().abandon(claim)

    def catch_up(self) -> JobStore:
        """The store, once it has been offered the job."""
        if not self.accepted.done() and self._submit(None):
            self._store.claim(self._new.id)
        return self._store

    def _submit(self, answer: Answer | None) -> Job | None:
        try:
            job = self._store.submit(self._new, answer)
        except Exception as error:
            self.accepted.set_exception(error)
            return None
        self.accepted.set_result(job)
        return job if job.id == self._new.id else None
