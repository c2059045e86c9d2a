"""Kill and restart every part of a deployment under load, and check each job that it accepted.

python -m benchmarks.faults [JOBS]
"""

import collections
import contextlib
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import psutil
import psycopg

import stats_engine
from benchmarks.timing import print_table
from tests.servers import distributed, eventually
from tests.service import samples

# The database's own record of each time that a job was written as ended.
AUDIT = """
CREATE TABLE endings (id text);
CREATE FUNCTION note_ending() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN INSERT INTO endings VALUES (NEW.id); RETURN NEW; END';
CREATE TRIGGER note_ending AFTER UPDATE ON jobs FOR EACH ROW
    WHEN (NEW.status NOT IN ('queued', 'running')) EXECUTE FUNCTION note_ending();
"""


def job(number):
    """Every job has data of its own, so that a result under the wrong id shows."""
    if number % 10 == 0:  # long enough to be under way when a fault strikes
        return "fit", samples.curve(number, rows=4000), {"target": "y", "resamples": 2000}
    if number % 5 == 0:
        return "fit", samples.curve(number), {"target": "y"}
    return "compare", samples.matrix(number), {"better": "lower"}


def submit(client, number):
    """Send a job until it is accepted, as a careful client would. Return its id and the tries."""
    kind, table, options = job(number)
    for tries in range(1, 1000):
        with contextlib.suppress(httpx.TransportError):
            reply = samples.post(client, kind, table, {"Idempotency-Key": str(number)}, **options)
            if reply.status_code != 503:
                return reply.raise_for_status().json()["id"], tries
        time.sleep(0.1)
    raise TimeoutError(f"job {number} was never accepted")


def restart(*programs):
    for program in programs:
        program.kill()
    time.sleep(0.3)
    for program in programs:
        program.launch()
    for program in programs:
        program.await_ready()


def kill_generation(site, depth):
    """Kill each worker's consumers (depth 1), or the processes that compute for them (2)."""
    processes = [psutil.Process(worker.process.pid) for worker in site.workers]
    for _ in range(depth):
        processes = [child for process in processes for child in process.children()]
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


FAULTS = {
    "kill -9 of a worker": lambda site: restart(random.choice(site.workers)),
    "kill -9 of the API": lambda site: restart(site.api),
    "Redis killed and emptied": lambda site: restart(site.redis),
    "kill -9 of every computing process": lambda site: kill_generation(site, 2),
    "Postgres crashed": lambda site: restart(site.postgres),
    "kill -9 of every consumer": lambda site: kill_generation(site, 1),
}


def query(site, sql):
    with psycopg.connect(site.settings["database_url"]) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else None


def run_faults(site, jobs, rounds):
    """Spread the jobs over `rounds` of every fault, and count what became of them."""
    query(site, AUDIT)
    faults = [*FAULTS] * rounds
    unfinished = "SELECT id FROM jobs WHERE finished_at IS NULL"
    long_jobs = "SELECT DISTINCT status FROM jobs WHERE lane = 'long' AND finished_at IS NULL"
    submissions = []
    with ThreadPoolExecutor(2) as senders:
        batches = np.array_split(np.arange(jobs), len(faults))
        for fault, batch in zip(faults, batches, strict=True):
            # A job that is hit three times fails by design, so none is hit more than twice.
            eventually(lambda: not query(site, f"{unfinished} AND lost_attempts > 0"))
            sent = [senders.submit(submit, site.client, number) for number in batch.tolist()]
            sent[len(sent) // 2].result()
            eventually(lambda: query(site, long_jobs) != [("queued",)])
            FAULTS[fault](site)
            submissions += [future.result() for future in sent]
    eventually(lambda: not query(site, unfinished), seconds=90 + jobs)

    endings = collections.Counter(job_id for (job_id,) in query(site, "SELECT id FROM endings"))
    right = 0
    for number, (job_id, _) in enumerate(submissions):
        kind, table, options = job(number)
        expected = getattr(stats_engine, kind)(table, **options).model_dump(mode="json")
        right += site.client.get(f"/v1/jobs/{job_id}").json()["result"] == expected
    return {
        "faults": len(faults),
        "accepted": len({job_id for job_id, _ in submissions}),
        "stored": len(query(site, "SELECT id FROM jobs")),
        "ended exactly once": sum(endings[job_id] == 1 for job_id, _ in submissions),
        "equal to the library's result": right,
        "sent more than once": sum(tries > 1 for _, tries in submissions),
        "started more than once": len(query(site, "SELECT id FROM jobs WHERE attempt > 1")),
    }


def fault_site(workers=2):
    return distributed(workers, lease_seconds=2, cores=1, short_slots=1)


def is_clean(counts, jobs):
    checked = ["accepted", "stored", "ended exactly once", "equal to the library's result"]
    return all(counts[name] == jobs for name in checked)


if __name__ == "__main__":
    jobs = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    with fault_site() as site:
        counts = run_faults(site, jobs, rounds=max(1, jobs // 200))
    print_table(["Of the run", "Count"], counts.items())
    sys.exit(not is_clean(counts, jobs))
