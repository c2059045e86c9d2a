"""Health, readiness and metrics."""

import asyncio
import contextlib
import typing
from dataclasses import dataclass
from typing import Literal

import prometheus_client
from fastapi import APIRouter, Request, Response
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from pydantic import BaseModel, Field

from service.api import problems
from service.api.backend import backend_of
from stats_engine.jobs import OPTIONS
from stats_engine.version import VERSION
from worker.database import DatabaseUnavailable
from worker.jobs import LANES, Status
from worker.store import JobStore

router = APIRouter(tags=["Operations"], responses=problems.declared(403))


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    version: str = VERSION


class Readiness(Health):
    queue: Literal["up", "down"] = Field(description="While it is down, accepted jobs wait.")


@router.get("/healthz", summary="The process is alive")
async def health() -> Health:
    return Health()


@router.get("/readyz", summary="Jobs can be accepted", responses=problems.declared(503))
async def readiness(request: Request) -> Readiness:
    backend = backend_of(request)
    await backend.ask(lambda store: store.oldest_queued("short", 1))
    depth = await asyncio.to_thread(backend.queue.depth, "short")
    return Readiness(queue="down" if depth is None else "up")


@router.get(
    "/metrics",
    summary="Metrics for Prometheus",
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}, **problems.declared(401)},
)
async def metrics(request: Request) -> Response:
    backend = backend_of(request)
    gauges = []
    with contextlib.suppress(DatabaseUnavailable):
        gauges = await backend.ask(_job_gauges)
    depth = await asyncio.to_thread(backend.queue.depth, "short")
    gauges += [
        GaugeMetricFamily("leanpick_database_up", "The database answers.", bool(gauges)),
        GaugeMetricFamily("leanpick_queue_up", "The queue answers.", depth is not None),
        GaugeMetricFamily("leanpick_long_polls", "Requests that wait.", len(backend.waiters)),
    ]
    content = prometheus_client.generate_latest(_Scrape(gauges))
    return Response(content, media_type=prometheus_client.CONTENT_TYPE_PLAIN_0_0_4)


@dataclass
class _Scrape(Collector):
    gauges: list[GaugeMetricFamily]

    def collect(self) -> list[Metric]:
        return [*self.gauges, *prometheus_client.REGISTRY.collect()]


def _job_gauges(store: JobStore) -> list[GaugeMetricFamily]:
    """Read from the database at each scrape, so that they cover every worker."""
    counts, backlog = store.counts(), store.backlog()
    jobs = GaugeMetricFamily("leanpick_jobs", "Stored jobs.", labels=["kind", "status"])
    for kind in OPTIONS:
        for status in typing.get_args(Status.__value__):
            jobs.add_metric([kind, status], counts.get((kind, status), 0))
    queued = GaugeMetricFamily("leanpick_queued_jobs", "Jobs that wait.", labels=["lane"])
    oldest = GaugeMetricFamily(
        "leanpick_oldest_queued_seconds", "The age of the oldest that waits.", labels=["lane"]
    )
    for lane in LANES:
        count, age = backlog.get(lane, (0, 0))
        queued.add_metric([lane], count)
        oldest.add_metric([lane], age)
    return [jobs, queued, oldest]
