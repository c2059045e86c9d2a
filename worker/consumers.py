"""`leanpick worker`: one Celery consumer for each slot of each lane, kept alive."""

import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from multiprocessing.process import BaseProcess
from typing import Any

import celery.worker.state

from stats_engine.errors import InputError
from worker.celery_queue import TASK, check_distributed, queue_name
from worker.database import Database
from worker.jobs import Lane
from worker.logs import log, start_logging
from worker.runner import Runner
from worker.settings import Settings
from worker.store import JobStore

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)


def work(settings: Settings) -> None:
    """Run jobs until SIGTERM or Ctrl-C."""
    if not settings.broker_url:
        raise InputError(
            "A worker needs LEANPICK_BROKER_URL and LEANPICK_DATABASE_URL, as the server has them."
            " Without a broker, `leanpick serve` runs the jobs itself."
        )
    start_logging(settings)
    database = Database(settings.database_url)
    check_distributed(settings.broker_url, database)
    database.migrate()
    database.close()  # No connection may cross a fork.

    stopping = threading.Event()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: stopping.set())
    lanes = [lane for lane, slots in settings.slots.items() for _ in range(slots)]
    consumers = [_start_consumer(settings, lane) for lane in lanes]
    log("worker started", slots=settings.slots)
    while not stopping.is_set():
        for slot, consumer in enumerate(consumers):
            if not consumer.is_alive():
                log("consumer died", logging.WARNING, lane=lanes[slot], exit_code=consumer.exitcode)
                consumers[slot] = _start_consumer(settings, lanes[slot])
        time.sleep(0.25)

    for consumer in consumers:
        consumer.terminate()
    deadline = time.monotonic() + settings.shutdown_seconds + 1.5
    for consumer in consumers:
        consumer.join(max(0, deadline - time.monotonic()))
        consumer.kill()
    log("worker stopped")


def _start_consumer(settings: Settings, lane: Lane) -> BaseProcess:
    # This process has no threads, so a fork is safe, and shares its memory. On macOS it never is.
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    consumer: BaseProcess = context.Process(target=_consume, args=(settings, lane))
    consumer.start()
    return consumer


def _consume(settings: Settings, lane: Lane) -> None:
    """The solo pool takes an id only when idle, so no job waits behind a busy consumer."""
    assert settings.broker_url
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # until there is a job to finish first
    os.setpgid(0, 0)  # Ctrl-C is for the parent, which passes it on once.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    start_logging(settings)
    runner = Runner(JobStore(Database(settings.database_url), settings), settings, lane)
    app = _celery_app(settings.broker_url)

    @app.task(name=TASK)  # type: ignore[untyped-decorator]
    def run_job(job_id: str) -> None:
        runner.run_job(job_id)

    def stop(*_: object) -> None:
        runner.stop_soon()
        celery.worker.state.should_stop = 0  # The exit code, once the task in hand has ended.

    for number in STOP_SIGNALS:
        signal.signal(number, stop)
    consumer = app.WorkController(
        hostname=f"{lane}-{os.getpid()}@{socket.gethostname()}",
        queues=[queue_name(lane)],
        pool_cls="solo",
        concurrency=1,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    try:
        consumer.start()
    finally:
        runner.close()


def _celery_app(broker_url: str) -> celery.Celery:
    app = celery.Celery("leanpick", broker=broker_url, set_as_current=False, fixups=[])
    app.conf.update(
        # Leases in the database replace acknowledgements, results and Celery's own retries.
        broker_transport_options={
            "ack_emulation": False,
            "socket_connect_timeout": 2,
            "socket_keepalive": True,
        },
        task_ignore_result=True,
        accept_content=["json"],
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_channel_error_retry=True,
    )
    if broker_url.startswith("rediss://"):  # Celery would not check the server's certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": "required"}
    return app


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
