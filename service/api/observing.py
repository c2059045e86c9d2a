"""Count and log each request. Only its route's pattern is kept, never its query or headers."""

import logging
import time

import prometheus_client
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from worker.logs import log

METHODS = {"GET", "HEAD", "POST", "DELETE"}
PROBES = {"/healthz", "/readyz", "/metrics"}
SAFE_HEADERS = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"no-store")]

REQUESTS = prometheus_client.Histogram(
    "leanpick_http_request_seconds",
    "The time to answer a request, any wait included.",
    ["method", "route", "status"],
    buckets=[0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
)


class ObservingMiddleware:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.monotonic(), 500

        async def send_and_note(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *SAFE_HEADERS]
            await send(message)

        try:
            await self._app(scope, receive, send_and_note)
        finally:
            _record(scope, status, time.monotonic() - start)


def _record(scope: Scope, status: int, seconds: float) -> None:
    method = scope["method"] if scope["method"] in METHODS else "other"
    route = getattr(scope.get("route"), "path", "other")
    REQUESTS.labels(method, route, status).observe(seconds)
    job = scope["state"].get("job")
    if status != 404:  # Otherwise the id is whatever the caller typed.
        job = job or scope.get("path_params", {}).get("id", "")[:32] or None
    level = logging.DEBUG if route in PROBES else logging.INFO
    facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
    log("request", level, **facts, job=job, owner=scope["state"].get("owner"))
