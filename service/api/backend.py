"""What the routes work with: the store, the queue and the child processes, off the event loop."""

import asyncio
import contextlib
import io
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import HTTPException, Request

from service import outputs
from service.api.waiting import Ending, Waiters, until
from worker.database import Database, DatabaseUnavailable
from worker.embedded_queue import EmbeddedQueue
from worker.jobs import Job, Queue, Submission
from worker.logs import describe_crash, log
from worker.runner import RENEW_SECONDS
from worker.sandbox import Sandbox
from worker.settings import Settings
from worker.store import JobStore
from worker.sweeper import SWEEP_SECONDS, Sweeper
lazy from worker.celery_queue import CeleryQueue

DATABASE_THREADS = 12
DATABASE_SECONDS = 10
CHILD_PROCESSES = 2
#: A job with a head start may be stored only at its first renewal, so the wait must outlast that.
HEAD_START_WAIT_SECONDS = 2 * RENEW_SECONDS


class Backend:
    queue: Queue

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.limits = settings.limits
        self.store = JobStore(Database(settings.database_url), settings)
        self.waiters = Waiters()
        self._sandbox = Sandbox(settings, outputs.warm_up)
        self._child_callers = ThreadPoolExecutor(CHILD_PROCESSES)
        self._stopped = False

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(DATABASE_THREADS))

        def on_finish(job: Job) -> None:
            loop.call_soon_threadsafe(self.waiters.wake, job.id, job)

        if self.settings.broker_url:
            self.queue = CeleryQueue(self.settings.broker_url)
        else:
            self.queue = EmbeddedQueue(self.store, self.settings, on_finish)
        chores = [loop.create_task(self._keep_sweeping())]
        if self.store.database.is_postgres:
            chores.append(loop.create_task(self.waiters.listen(self.store.database)))
        try:
            yield
        finally:
            self._stopped = True
            for chore in chores:
                chore.cancel()
            await asyncio.gather(*chores, return_exceptions=True)
            await asyncio.to_thread(self.queue.close)
            self._child_callers.shutdown(cancel_futures=True)
            self._sandbox.close()
            self.store.database.close()

    async def ask[T](self, question: Callable[[JobStore], T], extra_seconds: float = 0) -> T:
        """Use the store, in a thread."""
        return await _in_time(asyncio.to_thread(question, self.store), extra_seconds)

    async def submit(self, new: Submission, input_bytes: int, wait: float) -> Job:
        if (
            isinstance(self.queue, EmbeddedQueue)
            and min(wait, self.settings.max_wait_seconds) >= HEAD_START_WAIT_SECONDS
            and (accepted := self.queue.start_ahead(new))
        ):
            return await _in_time(asyncio.wrap_future(accepted))

        def commit_and_publish(store: JobStore) -> Job:
            job = store.submit(new)
            if job.id == new.id:
                self.queue.publish(job.id, new.lane)
            return job

        return await self.ask(commit_and_publish, extra_seconds=input_bytes / 2**20)

    async def get(
        self, owner: str, job_id: str, wait: float = 0, ending: Ending | None = None
    ) -> Job:
        """The job, once it has ended or `wait` seconds have passed.

        `ending` has watched the job since before its submission, which saves a read.
        """
        deadline = time.monotonic() + min(wait, self.settings.max_wait_seconds)
        if ending and (job := await until(ending, deadline - time.monotonic())):
            return job
        while True:
            # Watch first and read second, so that an end between the two is not missed.
            with self.waiters.watching(job_id) as ending:
                job = found(await self.ask(lambda store: store.get(owner, job_id)))
                remaining = deadline - time.monotonic()
                if job.finished or remaining <= 0 or self.waiters.closed:
                    return job
                if ended := await until(ending, remaining):
                    return ended

    async def in_child[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a function on users' data, within the jobs' limits. A file arrives as its bytes."""

        def watch(_progress: float) -> None:
            if self._stopped:
                raise HTTPException(503, "The server is shutting down. Try again.")

        def call() -> T:
            return self._sandbox.call(function, *map(_contents, arguments), watch=watch)

        return await asyncio.get_running_loop().run_in_executor(self._child_callers, call)

    async def _keep_sweeping(self) -> None:
        sweeper = Sweeper(self.store, self.queue, self.settings)
        while True:
            try:
                await asyncio.to_thread(sweeper.sweep)
                if watched := self.waiters.job_ids:
                    for job_id in watched - await asyncio.to_thread(self.store.unfinished, watched):
                        self.waiters.wake(job_id)
            except DatabaseUnavailable as error:
                log("database unavailable", logging.WARNING, cause=str(error))
            except Exception as error:
                log("crash", logging.ERROR, crash=describe_crash(error))
            await asyncio.sleep(SWEEP_SECONDS)


async def _in_time[T](answer: Awaitable[T], extra_seconds: float = 0) -> T:
    """A database that hangs counts as one that is down."""
    try:
        async with asyncio.timeout(DATABASE_SECONDS + extra_seconds):
            return await answer
    except TimeoutError:
        raise DatabaseUnavailable("no answer in time") from None


def backend_of(request: Request) -> Backend:
    backend: Backend = request.app.state.backend
    return backend


def found[T](answer: T | None) -> T:
    """Another owner's job gets the same answer as one that never was."""
    if not answer:
        raise HTTPException(404, "There is no such job. It may have been erased.")
    return answer


def _contents(argument: Any) -> Any:
    if not isinstance(argument, io.IOBase):
        return argument
    argument.seek(0)
    return argument.read()
