"""The queue of the embedded mode: a few threads for each lane, inside the server."""

import queue
import threading
from collections.abc import Callable

from worker.jobs import LANES, Job, Lane
from worker.runner import Runner
from worker.settings import Settings
from worker.store import JobStore


class EmbeddedQueue:
    def __init__(
        self, store: JobStore, settings: Settings, on_finish: Callable[[Job], None]
    ) -> None:
        self._ids: dict[Lane, queue.Queue[str]] = {lane: queue.Queue() for lane in LANES}
        self._runners = {lane: Runner(store, settings, lane, on_finish) for lane in LANES}
        self._threads = [
            threading.Thread(target=self._consume, args=[lane], name=lane, daemon=True)
            for lane, slots in settings.slots.items()
            for _ in range(slots)
        ]
        for thread in self._threads:
            thread.start()

    def publish(self, job_id: str, lane: Lane) -> None:
        self._ids[lane].put(job_id)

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
                job_id = self._ids[lane].get()
            except queue.ShutDown:
                return
            self._runners[lane].run_job(job_id)
