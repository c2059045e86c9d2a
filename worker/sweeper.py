"""Mend what a crash left behind, and erase what is no longer needed. Any number may run at once."""

import logging
import time

from worker.database import DatabaseUnavailable
from worker.jobs import Queue
from worker.logs import log
from worker.settings import Settings
from worker.store import JobStore

SWEEP_SECONDS = 1.0
#: After an outage of the database, live runners get this long to renew the leases that it ran out.
RENEWAL_GRACE_SECONDS = 3.0


class Sweeper:
    def __init__(self, store: JobStore, queue: Queue, settings: Settings) -> None:
        self._store, self._queue, self._retention = store, queue, settings.retention_seconds
        self._trust_leases_from = 0.0

    def sweep(self) -> None:
        try:
            if time.monotonic() >= self._trust_leases_from:
                for job_id, status in self._store.recover_expired():
                    log("lease expired", logging.WARNING, job=job_id, status=status)
            self._republish()
            self._store.erase_spent_inputs()
            if self._retention and (count := self._store.erase_older_than(self._retention)):
                log("old jobs erased", count=count)
        except DatabaseUnavailable:
            self._trust_leases_from = time.monotonic() + RENEWAL_GRACE_SECONDS
            raise

    def _republish(self) -> None:
        """Make up the ids that a lane lacks, so that a long backlog never floods the queue.

        Which ids were lost is unknown. But a lost job soon becomes the oldest, and a repeated id
        costs one refused claim.
        """
        for lane, (queued, _age) in self._store.backlog().items():
            depth = self._queue.depth(lane)
            if depth is not None and depth < queued:
                for job_id in self._store.oldest_queued(lane, queued - depth):
                    self._queue.publish(job_id, lane)
                    log("job republished", logging.DEBUG, job=job_id)
