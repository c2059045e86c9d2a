"""No accepted job is lost, whatever is killed or stopped."""

import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from benchmarks import faults
from tests.servers import Api, distributed, embedded, eventually, leanpick
from tests.service.samples import await_progress, compare, curve, endless_fit, post

SETTINGS = {"cores": 1, "short_slots": 1, "lease_seconds": 2, "shutdown_seconds": 0}


def have_ended(processes):
    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return eventually(lambda: not any(map(is_alive, processes)), seconds=10)


def test_an_embedded_server_loses_nothing_to_a_kill_or_a_shutdown():
    with embedded(**SETTINGS) as site, ThreadPoolExecutor() as pool:
        client = site.client
        finished = compare(client).json()
        running = post(client, "fit", curve(rows=5000), target="y", resamples=1000).headers[
            "Location"
        ]
        queued = post(client, "fit", curve(), target="y", resamples=101).headers["Location"]
        await_progress(client, running)
        children = site.api.descendants()
        site.api.kill()
        assert have_ended(children)

        site.api.start()
        assert client.get(finished["links"]["self"]).json() == finished
        for path in (queued, running):
            assert client.get(path, params={"wait": 60}).json()["status"] == "succeeded"
        assert sorted(e["attempt"] for e in site.api.events() if "attempt" in e) == [1, 1, 2]

        endless = endless_fit(client)
        await_progress(client, endless)
        poll = pool.submit(client.get, endless, params={"wait": 80})
        eventually(lambda: "leanpick_long_polls 1.0" in client.get("/metrics").text)
        site.api.stop()
        assert site.api.process.returncode == 0
        assert poll.result().json()["status"] == "running"
        assert site.api.has_logged('"job released"')


@pytest.fixture(scope="module")
def site():
    with distributed(**SETTINGS) as site:
        yield site


def test_jobs_are_accepted_while_redis_is_down_or_frozen(site, client):
    site.redis.process.send_signal(signal.SIGSTOP)
    paths = [compare(client, wait=0).raise_for_status().headers["Location"]]
    site.redis.kill()
    paths.append(compare(client, wait=0).raise_for_status().headers["Location"])
    assert client.get("/readyz").json()["queue"] == "down"
    site.redis.start()
    for path in paths:
        assert client.get(path, params={"wait": 60}).json()["status"] == "succeeded"


def test_an_outage_of_the_database_gives_503_and_the_command_outlasts_it(site, client, examples):
    site.postgres.stop()
    with ThreadPoolExecutor() as pool:
        for reply in (compare(client), client.get("/v1/jobs"), client.get("/readyz")):
            assert (reply.status_code, reply.headers["Retry-After"]) == (503, "1")
        assert client.get("/healthz").status_code == 200
        assert "leanpick_database_up 0.0" in client.get("/metrics").text

        refusals = site.api.log.count('"status": 503')
        arguments = ["--better", "lower", "--label", "patient", "--server", site.url]
        command = pool.submit(leanpick, "compare", examples / "errors.csv", *arguments)
        eventually(lambda: site.api.log.count('"status": 503') > refusals)
        site.postgres.start()
        assert command.result().returncode == 0
    assert len(client.get("/v1/jobs?label=patient").json()["jobs"]) == 1


def test_a_stopped_worker_hands_its_job_back_and_any_server_shows_it(site, client):
    second_api, (worker,) = Api(site.folder, **site.settings), site.workers
    with second_api, httpx.Client(base_url=second_api.url, trust_env=False, timeout=60) as second:
        path = endless_fit(client)
        await_progress(second, path)
        processes = worker.descendants()
        worker.stop()
        assert worker.process.returncode == 0
        assert have_ended(processes)
        assert second.get(path).json()["status"] == "queued"
        second.delete(path)

        path = compare(client, wait=0).headers["Location"]
        worker.launch()
        assert second.get(path, params={"wait": 60}).json()["status"] == "succeeded"


def test_every_job_of_a_short_fault_run_ends_once_and_right():
    with faults.fault_site(workers=1) as site:
        counts = faults.run_faults(site, jobs=60, rounds=1)
    assert faults.is_clean(counts, 60), counts
    assert counts["started more than once"] > 0
