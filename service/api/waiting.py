"""Long polls. One holds a future, and neither a thread nor a database connection."""

import asyncio
import contextlib
from collections.abc import Iterator

lazy import psycopg

from worker.database import FINISHED_CHANNEL, Database
from worker.jobs import Job

#: Resolves when the job may have ended: with the job, if it ended in this process.
type Ending = asyncio.Future[Job | None]


class Waiters:
    def __init__(self) -> None:
        self._endings: dict[str, set[Ending]] = {}
        self.closed = False

    def __len__(self) -> int:
        return sum(map(len, self._endings.values()))

    @property
    def job_ids(self) -> set[str]:
        return set(self._endings)

    @contextlib.contextmanager
    def watching(self, job_id: str) -> Iterator[Ending]:
        ending: Ending = asyncio.get_running_loop().create_future()
        self._endings.setdefault(job_id, set()).add(ending)
        if self.closed:
            ending.set_result(None)
        try:
            yield ending
        finally:
            self._endings[job_id].discard(ending)
            if not self._endings[job_id]:
                del self._endings[job_id]

    def wake(self, job_id: str, job: Job | None = None) -> None:
        for ending in self._endings.get(job_id, ()):
            if not ending.done():
                ending.set_result(job)

    def close(self) -> None:
        """Answer every long poll now, so that none delays a shutdown."""
        self.closed = True
        for job_id in self._endings:
            self.wake(job_id)

    async def listen(self, database: Database) -> None:
        """Hear of jobs that end in other processes. The sweep makes up for any that are missed."""
        url = database.url.set(drivername="postgresql")
        _, parameters = url.get_dialect()().create_connect_args(url)
        while True:
            with contextlib.suppress(psycopg.Error):
                connecting = psycopg.AsyncConnection.connect(autocommit=True, **parameters)
                async with await connecting as connection:
                    await connection.execute(f"LISTEN {FINISHED_CHANNEL}")
                    async for notice in connection.notifies():
                        self.wake(notice.payload)
            await asyncio.sleep(0.5)


async def until(ending: Ending, seconds: float) -> Job | None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            return await ending
    return None
