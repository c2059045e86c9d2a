"""Assemble the application, and serve it."""

import contextlib
import gc
import resource
import signal
import socket
from typing import Any, override

import uvicorn
from fastapi import FastAPI

from service.api import job_routes, operations, result_routes
from service.api.access import PRIVATE, AccessMiddleware, is_loopback
from service.api.backend import Backend
from service.api.observing import ObservingMiddleware
from service.api.problems import handle_errors
from service.web import routes as web
from stats_engine.errors import InputError
from stats_engine.version import VERSION
from worker.logs import log, start_logging
from worker.settings import Settings
lazy from worker.celery_queue import check_distributed


class _Api(FastAPI):
    @override
    def openapi(self) -> dict[str, Any]:
        """Declare the keys, which a middleware checks where FastAPI does not see it."""
        schema = super().openapi()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        security: Any = [{"key": []}] if self.state.backend.settings.api_keys else []
        for path, methods in schema["paths"].items():
            for operation in methods.values():
                operation["security"] = security if path.startswith(PRIVATE) else []
        return schema


def create_app(backend: Backend) -> FastAPI:
    app = _Api(
        title="leanpick",
        summary="Find the simplest model that is as good as the best.",
        version=VERSION,
        docs_url=None,
        redoc_url=None,
        # Off, since logs hold no query, and asking whether it is set up costs each request.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        lifespan=lambda _: backend.running(),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.backend = backend
    for router in (job_routes.router, result_routes.router, operations.router, web.router):
        app.include_router(router)
    handle_errors(app)
    app.add_middleware(AccessMiddleware, api_keys=backend.settings.api_keys)
    app.add_middleware(ObservingMiddleware)
    return app


class _Server(uvicorn.Server):
    def __init__(self, backend: Backend) -> None:
        config = uvicorn.Config(
            create_app(backend),
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=75,  # Longer than a load balancer's usual 60 s, so it closes first.
            timeout_graceful_shutdown=int(backend.settings.shutdown_seconds) + 1,
        )
        super().__init__(config)
        self._backend = backend

    @override
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        gc.freeze()  # Later collections then skip all that was imported.

    @override
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._backend.waiters.close()
        await super().shutdown(sockets)


def serve(settings: Settings, host: str, port: int) -> None:
    """Serve until SIGTERM or Ctrl-C."""
    if not settings.api_keys and not is_loopback(host):
        raise InputError(
            f"Without keys, anyone who can reach {host} could read every job. Set"
            " LEANPICK_API_KEYS=owner:secret, or leave out --host."
        )
    if not settings.broker_url and not all(settings.slots.values()):
        raise InputError(
            "Without a broker, each lane needs a slot: no other process runs its jobs."
        )
    start_logging(settings)
    backend = Backend(settings)
    if settings.broker_url:
        check_distributed(settings.broker_url, backend.store.database)
    backend.store.database.migrate()
    _allow_many_connections()
    with _listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        log(
            "serving",
            url=f"http://{address}:{listener.getsockname()[1]}",
            mode="distributed" if settings.broker_url else "embedded",
            database=backend.store.database.url.database,
        )
        server = _Server(backend)
        # Once it has shut down, uvicorn raises the signal again. Either then means a clean exit.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"{error.strerror}. Choose another --port or --host.") from None


def _allow_many_connections() -> None:
    """Each long poll is an open file, and the usual allowance is 1,024 or, on macOS, 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (hard, 10_240):  # macOS refuses its own hard limit
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
            return
