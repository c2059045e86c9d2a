"""The queue of the embedded mode: a few threads for each lane, inside the server."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future

from worker.head_start import HeadStart
from worker.jobs import LANES, Job, Lane, Submission
from worker.runner import Runner
from worker.settings import Settings
from worker.store import JobStore, small_input


class EmbeddedQueue:
    def __init__(
        self, store: JobStore, settings: Settings, on_finish: Callable[[Job], None]
    ) -> None:
        self._ids: dict[Lane, queue.Queue[str | HeadStart]] = {
            lane: queue.Queue() for lane in LANES
        }
        self._store, self._slots, self._putting = store, settings.slots, threading.Lock()
        self._runners = {lane: Runner(store, settings, lane, on_finish) for lane in LANES}
        self._threads = [
            threading.Thread(target=self._consume, args=[lane], name=lane, daemon=True)
            for lane, slots in settings.slots.items()
            for _ in range(slots)
        ]
        for thread in self._threads:
            thread.start()

    def publish(self, job_id: str, lane: Lane) -> None:
        with self._putting:
            self._ids[lane].put(job_id)

    def start_ahead(self, new: Submission) -> Future[Job] | None:
        """Start a job that is not yet stored, if it is small and a slot is free."""
        if new.lane != "short" or (source := small_input(new)) is None:
            return None
        with self._putting:
            if self._ids[new.lane].unfinished_tasks >= self._slots[new.lane]:
                return None
            self._ids[new.lane].put(head_start := HeadStart(self._store, new, source))
        return head_start.accepted

    def depth(self, lane: Lane) -> int:
        return self._ids[lane].qsize()

    def close(self) -> None:
        for lane in LANES:
            self._ids[lane].shutdown(immediate=True)
            self._runners[lane].stop_soon()
        for thread in self._threads:
            thread.join()
        for runner in self._runners.values():
            runner.close()

    def _consume(self, lane: Lane) -> None:
        while True:
            try:
                work = self._ids[lane].get()
            except queue.ShutDown:
                return
            if isinstance(work, HeadStart):
                self._runners[lane].run_ahead(work)
            else:
                self._runners[lane].run_job(work)
            self._ids[lane].task_done()
