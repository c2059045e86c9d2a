"""A result for people and for use: reports, tables, plots and predictions."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response

from service import outputs
from service.api import parameters, problems
from service.api.backend import backend_of
from service.api.bodies import read_body
from service.api.parameters import JobId, checked_id
from service.api.views import Columns
from service.options import gather
from stats_engine.errors import InputError
from stats_engine.options.reading import ReadOptions
from stats_engine.results.predictions import Predictions
from worker.jobs import JobFailure

router = APIRouter(
    prefix="/v1",
    tags=["Results"],
    responses=problems.declared(401, 403, 404, 409, 422, 500, 503),
)

# These documents hold users' text. Should any escape its quoting, it still can't run or fetch.
INERT = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
TAKES_A_TABLE: dict[str, Any] = {
    "responses": problems.declared(400, 413),
    "openapi_extra": parameters.describe_upload([ReadOptions]),
}


def _document(media_type: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"type": "string"}}}
    return {"response_class": Response, "responses": {200: {"content": content}}}


@router.get("/jobs/{id}/report.html", summary="The report, as one page", **_document("text/html"))
async def html_report(request: Request, job_id: JobId) -> Response:
    return await _render(request, job_id, outputs.report, "html", "text/html")


@router.get("/jobs/{id}/report.md", summary="The report, as Markdown", **_document("text/markdown"))
async def markdown_report(request: Request, job_id: JobId) -> Response:
    return await _render(request, job_id, outputs.report, "markdown", "text/markdown")


@router.get(
    "/jobs/{id}/report.xml", summary="A gate's report, as JUnit XML", **_document("application/xml")
)
async def junit_report(request: Request, job_id: JobId) -> Response:
    return await _render(request, job_id, outputs.report, "junit", "application/xml")


@router.get(
    "/jobs/{id}/tables/{name}.csv", summary="A table of the job's links", **_document("text/csv")
)
async def table(request: Request, job_id: JobId, name: str) -> Response:
    return await _render(request, job_id, outputs.table, name, "text/csv")


@router.get(
    "/jobs/{id}/plots/{name}.svg", summary="A plot of the job's links", **_document("image/svg+xml")
)
async def plot(request: Request, job_id: JobId, name: str) -> Response:
    return await _render(request, job_id, outputs.plot, name, "image/svg+xml")


@router.post(
    "/jobs/{id}/predict",
    summary="Predict with the model that a fit selected",
    response_model=Predictions,
    **TAKES_A_TABLE,
)
async def predict(request: Request, job_id: JobId) -> Response:
    return await _from_table(request, outputs.predictions, await _result(request, job_id))


@router.post(
    "/columns",
    summary="List a table's columns, as a job would read them",
    response_model=Columns,
    **TAKES_A_TABLE,
)
async def columns(request: Request) -> Response:
    return await _from_table(request, outputs.columns)


async def _from_table(request: Request, make: Callable[..., str], *arguments: str) -> Response:
    backend = backend_of(request)
    async with read_body(request, backend) as body:
        options = ReadOptions.parse(gather(ReadOptions, body.options))
        if len(body.sources) > 1:
            raise InputError("This route takes one file.")
        content = await backend.in_child(make, *arguments, body.sources[0], options, backend.limits)
    return Response(content, media_type="application/json")


async def _result(request: Request, job_id: str) -> str:
    job = await backend_of(request).get(request.state.owner, checked_id(job_id))
    if job.result is None:
        advice = "" if job.finished else " Wait for it to succeed."
        raise HTTPException(409, f"The job has no result: its status is '{job.status}'.{advice}")
    return job.result


async def _render(
    request: Request, job_id: str, make: Callable[[str, str], str], name: str, media_type: str
) -> Response:
    try:
        content = await backend_of(request).in_child(make, await _result(request, job_id), name)
    except JobFailure as failure:
        if failure.code == "invalid_input":
            raise HTTPException(404, failure.detail) from None
        raise
    return Response(content, media_type=media_type, headers=INERT)
