"""The life of a job over HTTP, in both modes."""

import csv
import gzip
import io
import json
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import stats_engine
from tests.servers import eventually
from tests.service.samples import await_progress, compare, curve, endless_fit, matrix, post

BOB = {"Authorization": "Bearer secret-of-bob"}


def columns(table):
    header, *rows = csv.reader(io.StringIO(table.decode()))
    return {name: [float(row[place]) for row in rows] for place, name in enumerate(header)}


def assert_problem(reply, status, *words):
    assert (reply.status_code, reply.headers["Content-Type"]) == (
        status,
        "application/problem+json",
    )
    assert reply.json()["status"] == status
    for word in words:
        assert word in reply.json()["detail"]


def test_a_job_is_accepted_polled_and_equal_to_the_librarys_result(client):
    reply = post(client, "fit", curve(), target="y", label="first")
    assert (reply.status_code, reply.json()["status"]) == (202, "queued")
    assert reply.headers["Retry-After"] == "1"

    ended = client.get(reply.headers["Location"], params={"wait": 60})
    job = ended.json()
    assert job["result"] == stats_engine.fit(curve(), target="y").model_dump(mode="json")
    assert (job["kind"], job["label"], job["progress"], job["error"]) == ("fit", "first", 1, None)
    assert job["created_at"] <= job["started_at"] <= job["finished_at"]
    assert "Retry-After" not in ended.headers


def json_bodies():
    data = columns(matrix())
    records = [dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)]
    split = {"columns": list(data), "data": [list(record.values()) for record in records]}
    for shape in (data, records, split, matrix().decode()):
        yield {"json": {"better": "lower", "data": shape}}
    for bare in (data, records, split):
        yield {"json": bare, "params": {"better": "lower"}}
    yield {"content": "\n".join(map(json.dumps, records)), "params": {"better": "lower"}}
    as_curl_sends_it = {"Content-Type": "application/x-www-form-urlencoded"}
    yield {"content": json.dumps({"data": data, "better": "lower"}), "headers": as_curl_sends_it}


def test_every_form_of_body_gives_the_same_models(client):
    expected = compare(client).json()["result"]["models"]
    bodies = [
        *json_bodies(),
        {"files": {"file": matrix()}, "data": {"better": "lower"}},
        {"files": {"file": matrix()}, "params": {"better": "lower"}},
        {"content": gzip.compress(matrix()), "params": {"better": "lower"}},
        {"content": iter([matrix()[:99], matrix()[99:]]), "params": {"better": "lower"}},
    ]
    for number, body in enumerate(bodies):
        body["headers"] = {"Prefer": "respond-async, wait=60", **body.get("headers", {})}
        reply = client.post("/v1/jobs/compare", **body)
        assert reply.status_code == 200, (number, reply.text)
        assert reply.json()["result"]["models"] == expected, number


def test_large_bodies_arrive_whole(client):
    table = matrix(rows=30_000, models=8)
    assert len(table) > 2 * 2**20
    expected = stats_engine.compare(table, better="lower").model_dump(mode="json")
    assert post(client, "compare", table, better="lower", wait=60).json()["result"] == expected
    body = {"data": columns(table), "better": "lower", "wait": 60}
    assert (
        client.post("/v1/jobs/compare", json=body).json()["result"]["models"] == expected["models"]
    )


def test_json_keeps_its_order_of_keys_and_its_duplicates(client):
    def send(data):
        return client.post(
            "/v1/jobs/compare?wait=60", content=f'{{"better":"lower","data":{data}}}'
        )

    result = send('{"small": [1, 2, 3], "big": [1, 2, 3], "huge": [1, 2, 3]}').json()["result"]
    assert [model["name"] for model in result["models"]] == ["small", "big", "huge"]
    assert_problem(send('{"b": [1, 2, 3], "a": [1, 2, 4], "b": [3, 2, 1]}'), 422, "'b'")


def test_a_gate_takes_two_files_with_the_baselines_first(client):
    def scores(level):
        return "fold,score\n" + "".join(f"{n},{level + n % 3 * level / 100}\n" for n in range(10))

    options = {"better": "higher", "design": "kfold", "folds": 10, "margin": 0.01, "wait": 60}
    for baseline, candidate, decision in [(0.7, 0.9, "pass"), (0.9, 0.7, "fail")]:
        files = [("file", scores(level).encode()) for level in (baseline, candidate)]
        reply = client.post("/v1/jobs/gate", files=files, data=options)
        assert reply.status_code == 200, reply.text
        assert reply.json()["result"]["verdict"]["decision"] == decision


def test_a_list_option_may_be_repeated(client, examples):
    query = "target=spend&features=age,tenure&features=tickets&wait=60"
    reply = client.post(f"/v1/jobs/fit?{query}", content=(examples / "churn.csv").read_bytes())
    assert reply.json()["result"]["settings"]["features"] == ["age", "tenure", "tickets"]


@pytest.mark.parametrize(
    ("target", "body", "status", "words"),
    [
        ("compare?beter=lower", {}, 422, ["'beter'", "'better'"]),
        ("compare?better=lower&alpha=nan", {}, 422, ["'alpha'"]),
        ("compare?better=lower&better=higher", {}, 422, ["'better'", "twice"]),
        ("compare?better=lower&wait=-1", {}, 422, ["'wait'"]),
        ("compare?better=lower&label=a%00b", {}, 422, ["'label'"]),
        ("fit", {}, 422, ["'target'", "required"]),
        ("compar", {}, 404, ["'compare'"]),
        ("compare", {"content": b""}, 422, ["no body"]),
        ("compare", {"content": b'{"better": "lower",\n "data": [1,}'}, 422, ["JSON", "line 2"]),
        ("compare", {"content": b'{"data": ' + b"[" * 200_000}, 422, ["JSON"]),
        ("compare", {"content": b'{"data": {}, "alpha": NaN}'}, 422, ["'alpha'"]),
        ("compare", {"content": b'{"data": {}, "label": "\\ud800"}'}, 422, ["'label'"]),
        ("compare", {"json": {"better": "lower", "rows": [[1, 2]]}}, 422, ['"data"']),
        ("compare", {"files": {"table": b"a,b"}}, 422, ["'table'", "'file'"]),
        ("compare", {"files": [("file", b"a")] * 2}, 422, ["one file"]),
        ("gate", {"files": [("file", b"a")] * 3}, 400, ["files"]),
        ("fit", {"content": b"x", "headers": {"Content-Type": "multipart/form-data"}}, 400, []),
    ],
)
def test_a_bad_request_is_told_its_cause_and_makes_no_job(client, target, body, status, words):
    before = client.get("/v1/jobs?limit=1").json()["jobs"]
    reply = client.post(f"/v1/jobs/{target}", **body or {"content": matrix()})
    assert_problem(reply, status, *words)
    assert [job["id"] for job in client.get("/v1/jobs?limit=1").json()["jobs"]] == [
        job["id"] for job in before
    ]


def test_refused_data_fails_the_job_with_its_place(client):
    reply = post(client, "compare", b"a,b\n1,2\n3,\n5,6\n", better="lower", wait=60)
    assert_problem(reply, 422, "'b'", "missing")
    job = client.get(reply.headers["Location"]).json()
    assert (job["status"], job["result"]) == ("failed", None)
    assert (job["error"]["code"], job["error"]["detail"]) == (
        "invalid_input",
        reply.json()["detail"],
    )
    assert_problem(client.get(f"{job['links']['self']}/report.md"), 409, "failed")


def test_a_table_without_its_newlines_is_told_of_data_binary(client):
    reply = post(client, "compare", matrix().replace(b"\n", b""), better="lower", wait=60)
    assert_problem(reply, 422, "--data-binary")


def test_text_under_data_is_never_a_path(client, examples):
    body = {"data": str(examples / "errors.csv"), "better": "lower", "wait": 60}
    assert_problem(client.post("/v1/jobs/compare", json=body), 422)


def test_jobs_are_listed_newest_first_by_cursor_and_filter(client):
    label = f"<b>{uuid.uuid4()} é"
    ids = [compare(client, label=label).json()["id"] for _ in range(5)]
    refused = post(client, "fit", curve(), target="absent", label=label, wait=60)
    ids.append(refused.json()["instance"].rpartition("/")[2])

    def listed(**filters):
        page = client.get("/v1/jobs", params={"label": label, **filters}).json()
        return [job["id"] for job in page["jobs"]], page["next_cursor"]

    first, cursor = listed(limit=3)
    assert listed(limit=3, cursor=cursor) == (ids[2::-1], None)
    assert first == ids[:2:-1]
    assert listed(status="failed") == listed(kind="fit") == (ids[-1:], None)
    assert_problem(client.get("/v1/jobs?state=failed"), 422, "'status'")
    assert_problem(client.get("/v1/jobs?status=done"), 422, "'succeeded'")


def test_an_idempotency_key_makes_one_job_for_each_owner(client):
    key = {"Idempotency-Key": str(uuid.uuid4())}
    with ThreadPoolExecutor(6) as pool:
        (job_id,) = set(pool.map(lambda _: compare(client, key).json()["id"], range(6)))
    assert compare(client, key, wait=0).json()["id"] == job_id
    assert_problem(compare(client, key, alpha=0.1), 422, "Idempotency-Key")
    assert_problem(post(client, "compare", matrix(seed=1), key, better="lower"), 422, job_id)
    assert compare(client, key | BOB).json()["id"] != job_id


def test_an_owner_sees_only_its_own_jobs(client):
    job = post(client, "fit", curve(), target="y", wait=60).json()
    path = job["links"]["self"]
    requests = [("DELETE", path), ("POST", f"{path}/cancel")]
    requests += [("POST" if n == "predict" else "GET", link) for n, link in job["links"].items()]
    for method, link in requests:
        assert_problem(client.request(method, link, headers=BOB), 404)
    assert job["id"] not in client.get("/v1/jobs", headers=BOB).text
    assert client.get(path, headers={"Authorization": "bearer second-secret-of-ada"}).json() == job


@pytest.mark.parametrize(
    "authorization", ["", "Bearer wrong", "Basic secret-of-bob", b"Bearer \xe9"]
)
def test_a_request_without_a_key_is_refused(client, authorization):
    headers = {"Authorization": authorization}
    for method, path in [("GET", "/v1/jobs"), ("POST", "/v1/columns"), ("GET", "/metrics")]:
        reply = client.request(method, path, headers=headers)
        assert_problem(reply, 401, "Bearer")
        assert reply.headers["WWW-Authenticate"] == "Bearer"
    for path in ("/healthz", "/readyz", "/openapi.json"):
        assert client.get(path, headers=headers).status_code == 200


def test_short_jobs_pass_long_fits_and_a_cancel_stops_the_work(site, client):
    def children():
        return {child for program in (site.api, *site.workers) for child in program.descendants()}

    running, waiting = endless_fit(client), endless_fit(client)
    await_progress(client, running)
    assert compare(client).status_code == 200
    assert post(client, "fit", curve(), target="y", wait=60).status_code == 200
    unfinished = client.get(waiting, params={"wait": 0.05})
    assert (unfinished.json()["status"], unfinished.headers["Retry-After"]) == ("queued", "1")
    assert client.post(f"{waiting}/cancel").json()["status"] == "cancelled"

    before = children()
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(client.get, running, params={"wait": 60})
        eventually(lambda: "leanpick_long_polls 1.0" in client.get("/metrics").text)
        assert client.post(f"{running}/cancel").json()["status"] == "cancelled"
        assert poll.result(10).json()["status"] == "cancelled"
    (stopped,) = eventually(lambda: before - children(), seconds=5)
    assert not psutil.pid_exists(stopped.pid)
    time.sleep(0.1)
    assert client.get(waiting).json()["started_at"] is None


def test_delete_stops_and_erases_and_cancel_spares_a_result(client):
    running = endless_fit(client)
    await_progress(client, running)
    assert client.delete(running).status_code == 204
    assert_problem(client.get(running), 404)
    assert_problem(client.delete(running), 404)
    assert_problem(client.get("/v1/jobs/%00"), 404)
    # The lane's one slot is free again.
    job = post(client, "fit", curve(), target="y", resamples=101, wait=60).json()
    assert client.post(f"{job['links']['self']}/cancel").json() == job


def test_metrics_count_jobs_and_requests(client):
    def figure(name):
        lines = client.get("/metrics").text.splitlines()
        return next(float(line.split()[-1]) for line in lines if line.startswith(name))

    names = [
        'leanpick_jobs{kind="compare",status="succeeded"}',
        'leanpick_http_request_seconds_count{method="POST",route="/v1/jobs/compare",status="200"}',
    ]
    compare(client)
    before = [figure(name) for name in names]
    compare(client)
    assert [figure(name) for name in names] == [count + 1 for count in before]
    assert figure("leanpick_queue_up") == figure("leanpick_database_up") == 1


def test_logs_are_json_with_the_jobs_id_and_without_data_or_keys(site, client):
    table = b"confidential,b\n1,2\n,3\n5,6\n"
    reply = post(client, "compare", table, better="lower", label="confidential", wait=60)
    assert "confidential" in reply.json()["detail"]
    job_id, programs = reply.headers["Location"].rpartition("/")[2], [site.api, *site.workers]

    def events():
        return {
            e["event"] for program in programs for e in program.events() if e.get("job") == job_id
        }

    eventually(lambda: events() == {"job submitted", "job failed", "request"}, seconds=5)
    for program in programs:
        assert "confidential" not in program.log
        assert "secret-of" not in program.log
