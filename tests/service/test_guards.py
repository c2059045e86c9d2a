"""A server without keys and with low limits, in both modes."""

import gzip
import io
import zipfile

import openpyxl
import pytest

from tests import servers
from tests.service.samples import await_progress, compare, curve, endless_fit, matrix, post

MIB = 2**20
SETTINGS = {
    "cores": 1,
    "short_slots": 1,
    "shutdown_seconds": 0,
    "max_input_bytes": "64MiB",
    "max_cells": 9_000_000,
    "max_models": 30,
    "max_job_memory_bytes": "400MiB",
    "max_job_seconds": 5,
    "max_queued_jobs": 2,
    "retention_seconds": 3,
}


@pytest.fixture(scope="module", params=["embedded", "distributed"])
def site(request):
    shared = (
        {} if request.param == "embedded" else {"postgres": request.getfixturevalue("postgres")}
    )
    with getattr(servers, request.param)(**shared, **SETTINGS) as site:
        yield site


def assert_refused(reply, status, code, *words):
    assert (reply.status_code, reply.json()["code"]) == (status, code), reply.text
    for word in words:
        assert word in reply.json()["detail"]


def test_other_web_pages_cannot_reach_a_server_without_keys(site, client):
    for headers in (
        {"Host": "example.test"},
        {"Host": "localhost.example.test:80"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        assert_refused(compare(client, headers), 403, "forbidden", "LEANPICK_API_KEYS")
        assert client.get("/v1/jobs", headers=headers).status_code == 403
    for headers in ({"Origin": site.url}, {"Host": "localhost:8000"}, {"Host": "[::1]:8000"}):
        assert client.get("/v1/jobs", headers=headers).status_code == 200


def test_a_body_past_the_limit_is_refused_however_it_comes(client):
    past = b"1" * (64 * MIB + 1)
    far_past = past + b"1" * 4 * MIB
    for body in ({"content": far_past}, {"content": iter([far_past])}, {"files": {"file": past}}):
        reply = client.post("/v1/jobs/compare?better=lower", **body)
        assert_refused(reply, 413, "limit_exceeded", "LEANPICK_MAX_INPUT_BYTES")


def xlsx_bomb():
    """A workbook whose sheet unpacks to 512 MiB."""
    workbook, bomb = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(workbook)
    with (
        zipfile.ZipFile(workbook) as parts,
        zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for name in parts.namelist():
            with archive.open(name, "w") as part:
                part.write(parts.read(name))
                if name.endswith("sheet1.xml"):
                    part.writelines(b" " * MIB for _ in range(512))
    return bomb.getvalue()


@pytest.fixture(scope="module")
def oversized():
    return {
        "gzip bomb": gzip.compress(b"a,b\n") + gzip.compress(b"1,2\n" * 4 * MIB) * 64,
        "xlsx bomb": xlsx_bomb(),
        "cells": gzip.compress(b"a,b,c,d\n" + b"1,2,3,4\n" * 2_300_000, 1),
        "models": matrix(models=31),
    }


@pytest.mark.parametrize("name", ["gzip bomb", "xlsx bomb", "cells", "models"])
def test_a_table_past_a_limit_is_refused_within_the_cap_on_memory(client, oversized, name):
    reply = post(client, "compare", oversized[name], better="lower", wait=60)
    assert_refused(reply, 422, "limit_exceeded")


def test_too_many_resamples_are_refused(client):
    reply = post(client, "fit", curve(), target="y", resamples=10_001, wait=60)
    assert_refused(reply, 422, "limit_exceeded", "10,000")


def test_a_job_that_exhausts_memory_fails_alone(client):
    header, _, rows = curve(rows=1000).partition(b"\n")
    table = gzip.compress(header + b"\n") + gzip.compress(rows * 100, 1) * 30
    reply = post(client, "fit", table, target="y", resamples=101, wait=60)
    assert_refused(reply, 422, "out_of_memory", "400 MiB", "LEANPICK_MAX_JOB_MEMORY_BYTES")
    assert post(client, "fit", curve(), target="y", resamples=101, wait=60).status_code == 200


def test_a_full_queue_a_deadline_and_retention(client):
    """They share one test, since each takes seconds of waiting."""
    ended = compare(client).headers["Location"]
    running = endless_fit(client)
    await_progress(client, running)
    queued = [endless_fit(client) for _ in range(2)]
    refused = compare(client)
    assert_refused(refused, 429, "queue_full")
    assert int(refused.headers["Retry-After"]) > 0
    for path in queued:
        client.delete(path)

    job = client.get(running, params={"wait": 60}).json()
    assert (job["status"], job["error"]["code"]) == ("failed", "out_of_time")
    assert "LEANPICK_MAX_JOB_SECONDS" in job["error"]["detail"]
    servers.eventually(lambda: client.get(ended).status_code == 404, seconds=5)
    assert compare(client).status_code == 200
