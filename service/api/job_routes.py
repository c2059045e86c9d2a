"""Submit, poll, list, cancel and erase jobs."""

import contextlib
import json
import uuid
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response

from service.api import parameters, problems, views
from service.api.backend import backend_of, found
from service.api.bodies import Body, read_body
from service.api.parameters import JobId, RequestOptions, checked_id
from service.options import gather
from stats_engine.errors import InputError, suggest
from stats_engine.jobs import OPTIONS, Kind
from worker.database import DatabaseUnavailable
from worker.jobs import Job, Status, Submission, choose_lane
from worker.logs import log

router = APIRouter(
    prefix="/v1/jobs", tags=["Jobs"], responses=problems.declared(401, 403, 422, 503)
)

SUMMARIES: dict[Kind, str] = {
    "compare": "Select the simplest adequate model from an error matrix",
    "fit": "Fit a ladder of models to a data set, and select one",
    "gate": "Decide whether a candidate may replace the baseline",
}


async def _submit(kind: Kind, request: Request) -> Response:
    backend, owner, job_id = backend_of(request), request.state.owner, uuid.uuid7().hex
    key = parameters.idempotency_key(request)
    with contextlib.ExitStack() as watch:
        async with read_body(request, backend) as body:
            new, wait = _submission(job_id, owner, kind, key, body)
            wait = parameters.preferred_wait(request) if wait is None else wait
            ending = watch.enter_context(backend.waiters.watching(job_id))
            job = await backend.submit(new, body.size, wait)
        del body, new  # A long wait should not hold the input.
        request.state.job = job.id
        if not wait:
            return views.job_response(job, 202)
        if job.finished:
            return _outcome(job)
        # The job is accepted. An outage from here on must not make it look refused.
        with contextlib.suppress(DatabaseUnavailable):
            job = await backend.get(owner, job.id, wait, ending if job.id == job_id else None)
    return _outcome(job)


def _submission(
    job_id: str, owner: str, kind: Kind, key: str | None, body: Body
) -> tuple[Submission, float | None]:
    values = gather(OPTIONS[kind], body.options)
    own = {name: values.pop(name) for name in RequestOptions.model_fields if name in values}
    request, options = RequestOptions.parse(own), OPTIONS[kind].parse(values)
    if len(body.sources) > 1 and kind != "gate":
        raise InputError(f"'{kind}' takes one file. Only 'gate' takes two.")
    stored = json.dumps(options.model_dump(mode="json", exclude_unset=True))
    lane = choose_lane(options, body.size)
    new = Submission(job_id, owner, kind, lane, request.label or None, stored, body.sources, key)
    return new, request.wait


def _outcome(job: Job) -> Response:
    """For a caller that waited, only a job that succeeded or is still going is not an error."""
    path = views.job_path(job)
    if job.error_code:
        problem = problems.failure_problem(job.error_code, job.error_detail or "", instance=path)
    elif job.status == "cancelled":
        problem = problems.problem(409, "The job was cancelled.", "cancelled", instance=path)
    else:
        response = views.job_response(job, 200 if job.finished else 202)
        response.headers["Location"] = path
        return response
    return problems.respond(problem, {"Location": path})


def _add_submission_route(kind: Kind) -> None:
    async def submit(request: Request) -> Response:
        return await _submit(kind, request)

    router.add_api_route(
        f"/{kind}",
        submit,
        methods=["POST"],
        name=kind,
        summary=SUMMARIES[kind],
        status_code=202,
        response_model=views.Job,
        response_description="The job is stored. Poll its Location.",
        responses={
            200: {"model": views.Job, "description": "The job succeeded within `wait`."},
            **problems.declared(400, 404, 409, 413, 429, 500),
        },
        openapi_extra=parameters.describe_upload(
            [OPTIONS[kind], RequestOptions],
            [parameters.IDEMPOTENCY_KEY, parameters.PREFER],
            files=2 if kind == "gate" else 1,
        ),
    )


for _kind in OPTIONS:
    _add_submission_route(_kind)


@router.post("/{kind}", include_in_schema=False)
async def unknown_kind(kind: str) -> Response:
    raise HTTPException(404, f"There is no such kind of job. {suggest(kind, OPTIONS)}")


@router.get("", summary="List your jobs, newest first", response_model=views.JobPage)
async def list_jobs(
    request: Request,
    status: Status | None = None,
    kind: Kind | None = None,
    label: Annotated[str | None, Query(max_length=200, pattern=parameters.PRINTABLE)] = None,
    cursor: Annotated[str | None, Query(pattern=parameters.JOB_ID)] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> Response:
    filters = {"status": status, "kind": kind, "label": label}
    if unknown := request.query_params.keys() - {*filters, "cursor", "limit"}:
        choices = [*filters, "cursor", "limit"]
        raise InputError(f"The query has an unknown parameter. {suggest(min(unknown), choices)}")
    backend, owner = backend_of(request), request.state.owner
    page = await backend.ask(lambda store: store.newest(owner, limit + 1, cursor, **filters))
    cursor = page[limit - 1].id if len(page) > limit else None
    return views.page_response(page[:limit], cursor)


@router.get(
    "/{id}",
    summary="Get a job, or wait for its end",
    response_model=views.Job,
    responses=problems.declared(404),
    openapi_extra={"parameters": [parameters.PREFER]},
)
async def get_job(
    request: Request,
    job_id: JobId,
    wait: Annotated[
        float | None, Query(ge=0, allow_inf_nan=False, description=parameters.WAIT)
    ] = None,
) -> Response:
    wait = parameters.preferred_wait(request) if wait is None else wait
    job = await backend_of(request).get(request.state.owner, checked_id(job_id), wait)
    return views.job_response(job)


@router.post(
    "/{id}/cancel",
    summary="Stop a job; one that has ended stays as it is",
    response_model=views.Job,
    responses=problems.declared(404),
)
async def cancel_job(request: Request, job_id: JobId) -> Response:
    backend, owner = backend_of(request), request.state.owner
    job = found(await backend.ask(lambda store: store.cancel(owner, checked_id(job_id))))
    backend.waiters.wake(job.id, job)
    return views.job_response(job)


@router.delete(
    "/{id}",
    summary="Stop a job, and erase it with its input",
    status_code=204,
    responses=problems.declared(404),
)
async def delete_job(request: Request, job_id: JobId) -> None:
    backend, owner = backend_of(request), request.state.owner
    found(await backend.ask(lambda store: store.delete(owner, checked_id(job_id))))
    backend.waiters.wake(job_id)
    log("job erased", job=job_id, owner=owner)
