"""Mend what a crash left behind, and erase what is no longer needed. Any number may run at once."""

import logging
import time

from worker.jobs import Queue
from worker.logs import log
from worker.settings import Settings
from worker.store import JobStore

SWEEP_SECONDS = 1.0
#: After a pause of the database, live runners get this long to renew the leases that it ran out.
RENEWAL_GRACE_SECONDS = 1.5


class Sweeper:
    def __init__(self, store: JobStore, queue: Queue, settings: Settings) -> None:
        self._store, self._queue, self._retention = store, queue, settings.retention_seconds
        self._long_pause = max(settings.lease_seconds / 2, 2 * SWEEP_SECONDS)
        self._last_write = self._trust_leases_from = 0.0

    def sweep(self) -> None:
        self._store.erase_spent_inputs()
        # A long gap between two writes means an outage, a long lock or a machine that slept.
        now = time.time()
        if now - self._last_write > self._long_pause:
            self._trust_leases_from = now + RENEWAL_GRACE_SECONDS
        self._last_write = now
        if now >= self._trust_leases_from:
            for job_id, status in self._store.recover_expired():
                log("lease expired", logging.WARNING, job=job_id, status=status)
        self._republish()
        if self._retention and (count := self._store.erase_older_than(self._retention)):
            log("old jobs erased", count=count)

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
