"""Every error as an RFC 9457 problem."""

import http
import json
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from stats_engine.errors import InputError, LimitError, quote
from worker.database import DatabaseUnavailable
from worker.jobs import JobFailure
from worker.store import QueueFull

MEDIA_TYPE = "application/problem+json"
#: Each status that the API refuses with: its usual code, and what it means.
STATUSES = {
    400: ("bad_request", "The request is malformed."),
    401: ("unauthorized", "The server has keys, and the request carries none of them."),
    403: ("forbidden", "A server without keys refuses a foreign Host or Origin."),
    404: ("not_found", "There is no such job, table or plot."),
    405: ("method_not_allowed", "The route does not take this method."),
    409: ("conflict", "The job's status does not allow this."),
    413: ("limit_exceeded", "The body is too large."),
    422: ("invalid_input", "The options or the data were refused, or took too much to compute."),
    429: ("queue_full", "Too many jobs are queued. Try again after Retry-After."),
    500: ("internal_error", "leanpick failed."),
    503: ("unavailable", "The database can't be reached. Try again after Retry-After."),
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    code: str = Field(description="The kind of fault, for programs.")
    detail: str = Field(description="The cause, the place and the fix, for people.")
    instance: str | None = Field(None, description="The job's path, if a job was made.")


def problem(status: int, detail: str, code: str | None = None, **more: str) -> dict[str, Any]:
    title, code = http.HTTPStatus(status).phrase, code or STATUSES[status][0]
    members = {"title": title, "status": status, "code": code, "detail": detail}
    return {"type": "about:blank", **members, **more}


def failure_problem(code: str, detail: str, **more: str) -> dict[str, Any]:
    return problem(500 if code in ("internal_error", "lost") else 422, detail, code, **more)


def respond(content: dict[str, Any], headers: Mapping[str, str] | None = None) -> Response:
    return Response(json.dumps(content), content["status"], headers, MEDIA_TYPE)


def declared(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI entries of a route's errors."""
    content = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": STATUSES[status][1], "content": content} for status in statuses}


def handle_errors(app: FastAPI) -> None:
    for kind in (
        *(HTTPException, RequestValidationError, InputError, JobFailure),
        *(QueueFull, DatabaseUnavailable, ClientDisconnect, Exception),
    ):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            detail = error.detail
            if detail == http.HTTPStatus(error.status_code).phrase:  # from the router
                detail = f"There is no route {request.method} {quote(request.scope['path'])}."
                detail += " /docs lists the routes."
            return respond(problem(error.status_code, detail), error.headers)
        case RequestValidationError():
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Input ")
            return respond(problem(422, f"{quote(fault['loc'][-1])}: {reason}."))
        case InputError():
            code = "limit_exceeded" if isinstance(error, LimitError) else None
            return respond(problem(422, str(error), code))
        case JobFailure():
            return respond(failure_problem(error.code, error.detail))
        case QueueFull():
            detail = "Too many jobs are queued, so this one was not accepted. Try again later."
            return respond(problem(429, detail), {"Retry-After": "5"})
        case DatabaseUnavailable():
            detail = "The database can't be reached. Try again, under the same Idempotency-Key."
            return respond(problem(503, detail), {"Retry-After": "1"})
        case ClientDisconnect():
            return respond(problem(400, "The body ended early."))
    return respond(problem(500, "leanpick failed. This is a bug; the server's log says where."))
