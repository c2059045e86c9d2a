"""The queue of the distributed mode: Celery on Redis."""

import logging

import celery
import kombu.exceptions
import redis

from stats_engine.errors import InputError
from worker.database import Database
from worker.jobs import Lane
from worker.logs import log

TASK = "leanpick.run_job"
#: A POST waits no longer than this for Redis, and only the first after a fault waits at all.
PUBLISH_SECONDS = 0.5
BROKER_FAULTS = (kombu.exceptions.KombuError, redis.RedisError, OSError)


def queue_name(lane: Lane) -> str:
    return f"leanpick.{lane}"


def check_distributed(broker_url: str, database: Database) -> None:
    try:
        if not broker_url.startswith("redis"):
            raise ValueError
        redis.ConnectionPool.from_url(broker_url)
    except ValueError:
        raise InputError(
            "LEANPICK_BROKER_URL should be redis://host:port/0, or rediss:// for TLS."
        ) from None
    # A worker with a file of its own would take ids off the queue, and find no such jobs.
    if not database.is_postgres:
        raise InputError(
            "With LEANPICK_BROKER_URL, servers and workers share one Postgres. Set"
            " LEANPICK_DATABASE_URL to postgresql://user:password@host/name."
        )


def celery_app(broker_url: str, **transport_options: object) -> celery.Celery:
    app = celery.Celery("leanpick", broker=broker_url, set_as_current=False, fixups=[])
    app.conf.update(
        # Leases in the database replace acknowledgements, results and Celery's own retries.
        broker_transport_options={"ack_emulation": False, **transport_options},
        task_ignore_result=True,
        task_publish_retry=False,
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


class CeleryQueue:
    def __init__(self, broker_url: str) -> None:
        timeouts = {"socket_timeout": PUBLISH_SECONDS, "socket_connect_timeout": PUBLISH_SECONDS}
        self._app = celery_app(broker_url, max_retries=0, **timeouts)
        self._redis = redis.Redis.from_url(broker_url, retry=None, **timeouts)
        self._is_up = True

    def publish(self, job_id: str, lane: Lane) -> None:
        if self._is_up:
            try:
                self._app.send_task(TASK, [job_id], queue=queue_name(lane), ignore_result=True)
            except BROKER_FAULTS as error:
                self._mark_down(error)

    def depth(self, lane: Lane) -> int | None:
        try:
            depth = self._redis.llen(queue_name(lane))
        except BROKER_FAULTS as error:
            self._mark_down(error)
            return None
        self._is_up = True
        return depth

    def close(self) -> None:
        self._app.close()
        self._redis.close()

    def _mark_down(self, error: Exception) -> None:
        if self._is_up:
            log("broker unavailable", logging.WARNING, cause=str(error))
        self._is_up = False
