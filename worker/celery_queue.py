"""The queue of the distributed mode: Celery on Redis."""

import json
import logging

import redis

from stats_engine.errors import InputError
from worker.database import Database
from worker.jobs import Lane
from worker.logs import log

TASK = "leanpick.run_job"
#: A POST waits no longer than this for Redis, and only the first after a fault waits at all.
PUBLISH_SECONDS = 0.5
BROKER_FAULTS = (redis.RedisError, OSError)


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


class CeleryQueue:
    def __init__(self, broker_url: str) -> None:
        timeouts = {"socket_timeout": PUBLISH_SECONDS, "socket_connect_timeout": PUBLISH_SECONDS}
        self._redis = redis.Redis.from_url(broker_url, retry=None, **timeouts)
        self._is_up = True

    def publish(self, job_id: str, lane: Lane) -> None:
        if self._is_up:
            try:
                self._redis.lpush(queue_name(lane), _task_message(job_id, lane))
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
        self._redis.close()

    def _mark_down(self, error: Exception) -> None:
        if self._is_up:
            log("broker unavailable", logging.WARNING, cause=str(error))
        self._is_up = False


def _task_message(job_id: str, lane: Lane) -> str:
    """Version 2 of Celery's message protocol. `send_task` takes a millisecond to say the same."""
    route = {"exchange": "", "routing_key": queue_name(lane)}
    message = {
        "headers": {"lang": "py", "task": TASK, "id": job_id},
        "properties": {"correlation_id": job_id, "delivery_tag": job_id, "delivery_info": route},
        "content-type": "application/json",
        "content-encoding": "utf-8",
        "body": json.dumps([[job_id], {}, {}]),
    }
    return json.dumps(message)
