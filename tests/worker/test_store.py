"""The store's promises, on both databases."""

import contextlib
import io
import os
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers import eventually
from worker.embedded_queue import EmbeddedQueue
from worker.jobs import JobFailure, Submission
from worker.schema import input_chunks, jobs
from worker.settings import Settings
from worker.store import CHUNK_BYTES, QueueFull
from worker.sweeper import Sweeper

SETTINGS = Settings(short_slots=0, medium_slots=0, long_slots=0)


def submit(store, *sources, key=None):
    files = [io.BytesIO(s) if isinstance(s, bytes) else s for s in sources or [b"table"]]
    new = Submission(uuid.uuid7().hex, "ada", "compare", "short", None, "{}", files, key)
    return store.submit(new).id


def stored_inputs(store):
    with store.database.read() as connection:
        small = connection.execute(jobs.select().where(jobs.c.small_input.is_not(None))).all()
        return len(small) + len(connection.execute(input_chunks.select()).all())


@pytest.mark.parametrize(
    "sources",
    [[b""], [b"\0small"], [b"", b"second"], [os.urandom(2 * CHUNK_BYTES + 1), b"x"]],
    ids=len,
)
def test_an_input_is_kept_whole_until_its_job_ends(store, sources):
    claim = store.claim(submit(store, *sources))
    store.erase_spent_inputs()
    assert store.read_input(claim, lambda: None) == sources
    store.succeed(claim, "{}", "")
    store.erase_spent_inputs()
    assert stored_inputs(store) == 0


def test_a_job_is_stored_with_its_input_or_not_at_all(store):
    unreadable = io.BytesIO()
    unreadable.close()
    with pytest.raises(ValueError, match="closed"):
        submit(store, b"first", unreadable)
    assert (store.counts(), stored_inputs(store)) == ({}, 0)


def test_one_of_many_rivals_claims_a_job(store):
    job_id = submit(store)
    with ThreadPoolExecutor(8) as pool:
        assert sum(claim is not None for claim in pool.map(store.claim, [job_id] * 8)) == 1


def test_an_old_claim_can_write_nothing(store):
    job_id = submit(store)
    old = store.claim(job_id)
    assert store.recover_expired() == []
    store.abandon(old)
    assert store.recover_expired() == [(job_id, "queued")]
    new = store.claim(job_id)

    assert not store.renew(old, 0.5)
    assert store.succeed(old, '"old"', "") is None
    assert store.fail(old, JobFailure("internal_error", "old")) is None
    store.release(old)
    assert store.renew(new, 0.5)
    assert store.succeed(new, '"new"', "") == store.get("ada", job_id)
    assert store.succeed(new, '"twice"', "") is None
    assert store.get("ada", job_id).result == '"new"'


def test_a_cancelled_job_stays_cancelled(store):
    claim = store.claim(submit(store))
    store.cancel("ada", claim.id)
    assert store.succeed(claim, "{}", "") is None
    assert store.claim(claim.id) is None
    assert (store.get("ada", claim.id).status, stored_inputs(store)) == ("cancelled", 0)


def test_a_job_fails_at_its_third_lost_attempt_but_shutdowns_do_not_count(store):
    job_id = submit(store)
    for _ in range(3):
        store.release(store.claim(job_id))
    for status in ("queued", "queued", "failed"):
        store.abandon(store.claim(job_id))
        assert store.recover_expired() == [(job_id, status)]
    assert store.get("ada", job_id).error_code == "lost"


def test_any_text_of_an_error_can_be_stored(store):
    job = store.fail(store.claim(submit(store)), JobFailure("invalid_input", "é \0 \ud800"))
    assert job.error_detail == r"é \x00 \ud800"


def test_a_full_queue_still_answers_a_repeated_key(store):
    first = submit(store, key="first")
    submit(store), submit(store)
    for key in (None, "new"):
        with pytest.raises(QueueFull):
            submit(store, key=key)
    assert submit(store, key="first") == first


def test_retention_spares_unfinished_and_recent_jobs(store):
    ended, queued = submit(store, b"a", b"b"), submit(store)
    store.cancel("ada", ended)
    assert store.erase_older_than(60) == 0
    assert store.erase_older_than(-1) == 1
    assert [job.id for job in store.newest("ada", 10, None)] == [queued]
    assert stored_inputs(store) == 1


def test_after_a_pause_runners_may_renew_before_their_leases_count(store):
    store.abandon(claim := store.claim(submit(store)))
    with contextlib.closing(EmbeddedQueue(store, SETTINGS, print)) as queue:
        sweeper = Sweeper(store, queue, SETTINGS)
        sweeper.sweep()
        assert store.get("ada", claim.id).status == "running"
        assert eventually(lambda: sweeper.sweep() or store.get("ada", claim.id).status == "queued")


def test_sweeps_republish_what_the_queue_lost_and_no_more(store):
    with contextlib.closing(EmbeddedQueue(store, SETTINGS, print)) as queue:
        submit(store), submit(store)
        for _ in range(3):
            Sweeper(store, queue, SETTINGS).sweep()
            assert queue.depth("short") == 2


def test_only_a_claim_skips_the_wait_for_the_disk(store):
    store.claim(submit(store))
    question = "SHOW synchronous_commit" if store.database.is_postgres else "PRAGMA synchronous"
    with store.database.read() as connection:  # The pool has made no other.
        assert connection.exec_driver_sql(question).scalar() in ("on", 2)
