"""A job as the API shows it. The models declare the JSON; the functions write it."""

import datetime
import json
from typing import Literal

from fastapi import Response
from pydantic import BaseModel, Field

from service.api.problems import Problem, failure_problem
from stats_engine.jobs import Kind
from stats_engine.results.any import AnyResult
from worker import jobs


class Job(BaseModel):
    id: str
    kind: Kind
    label: str | None
    status: jobs.Status
    progress: float = Field(ge=0, le=1, description="The share of the work that is done.")
    created_at: datetime.datetime
    started_at: datetime.datetime | None
    finished_at: datetime.datetime | None
    result: AnyResult | None = Field(description="Set once the job has succeeded; null in a list.")
    error: Problem | None = Field(description="Set once the job has failed.")
    links: dict[str, str] = Field(description="What can be asked of the job now, by name.")


class JobPage(BaseModel):
    jobs: list[Job]
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page.")


class Column(BaseModel):
    name: str
    kind: Literal["number", "date", "text"]


class Columns(BaseModel):
    rows: int
    columns: list[Column]


def job_path(job: jobs.Job) -> str:
    return f"/v1/jobs/{job.id}"


def job_response(job: jobs.Job, status: int = 200) -> Response:
    headers = {} if job.finished else {"Retry-After": "1"}
    headers["Location" if status == 202 else "Content-Location"] = job_path(job)
    return Response(_job_json(job), status, headers, "application/json")


def page_response(page: list[jobs.Job], cursor: str | None) -> Response:
    items = ",".join(_job_json(job) for job in page)
    content = f'{{"jobs": [{items}], "next_cursor": {json.dumps(cursor)}}}'
    return Response(content, media_type="application/json")


def _job_json(job: jobs.Job) -> str:
    error = job.error_code and failure_problem(job.error_code, job.error_detail or "")
    head = {
        "id": job.id,
        "kind": job.kind,
        "label": job.label,
        "status": job.status,
        "progress": round(job.progress, 4),
        "created_at": _timestamp(job.created_at),
        "started_at": _timestamp(job.started_at),
        "finished_at": _timestamp(job.finished_at),
        "error": error,
        "links": _links(job, job_path(job)),
    }
    # The result may be megabytes of JSON already, so it is spliced in and not parsed.
    return f'{json.dumps(head)[:-1]}, "result": {job.result or "null"}}}'


def _links(job: jobs.Job, path: str) -> dict[str, str]:
    names = [] if job.finished else ["cancel"]
    if job.status == "succeeded":
        names = ["report.html", "report.md", *(job.outputs or "").split()]
        names += {"fit": ["predict"], "gate": ["report.xml"]}.get(job.kind, [])
    return {"self": path} | {name: f"{path}/{name}" for name in names}


def _timestamp(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    time = datetime.datetime.fromtimestamp(seconds, datetime.UTC)
    return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")
