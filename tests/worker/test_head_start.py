"""A job that is computed before it is stored ends as any other does."""

import io
import uuid

import pytest

from stats_engine import InputError
from worker.head_start import HeadStart
from worker.jobs import JobFailure, Submission
from worker.store import QueueFull


def begin(store, key=None, table=b"table"):
    files = [io.BytesIO(table)]
    new = Submission(uuid.uuid7().hex, "ada", "compare", "short", None, "{}", files, key)
    return HeadStart(store, new, table)


def test_a_quick_success_is_stored_only_with_its_result(store):
    work = begin(store)
    assert store.counts() == {}
    job = work.succeed(work.claim, '"verdict"', "tables/models.csv")
    assert job == work.accepted.result(0) == store.get("ada", work.claim.id)
    assert (job.status, job.progress, job.result) == ("succeeded", 1, '"verdict"')
    assert job.created_at == job.started_at < job.finished_at


def test_slow_work_is_stored_at_its_first_renewal_and_can_be_cancelled(store):
    work = begin(store)
    assert work.renew(work.claim, 0.5)
    assert store.get("ada", work.accepted.result(0).id).status == "running"
    store.cancel("ada", work.claim.id)
    assert not work.renew(work.claim, 0.6)
    assert work.succeed(work.claim, "{}", "") is None


def test_a_failure_is_stored(store):
    work = begin(store)
    work.fail(work.claim, JobFailure("invalid_input", "no rows"))
    assert store.get("ada", work.accepted.result(0).id).error_detail == "no rows"


@pytest.mark.parametrize("ending", ["release", "abandon"])
def test_interrupted_work_runs_again_with_its_input(store, ending):
    work = begin(store)
    getattr(work, ending)(work.claim)
    store.recover_expired()
    claim = store.claim(work.accepted.result(0).id)
    assert (claim.attempt, store.read_input(claim, print)) == (2, [b"table"])


def test_a_repeated_key_gives_the_first_job_and_drops_the_work(store):
    first, quick, slow = (begin(store, "key") for _ in range(3))
    job = first.succeed(first.claim, '"first"', "")
    assert quick.succeed(quick.claim, '"second"', "") is None
    assert not slow.renew(slow.claim, 0)
    assert quick.accepted.result(0) == slow.accepted.result(0) == job

    other = begin(store, "key", b"another table")
    assert other.succeed(other.claim, "{}", "") is None
    assert isinstance(other.accepted.exception(0), InputError)
    assert store.counts() == {("compare", "succeeded"): 1}


def test_a_full_queue_refuses_it(store):
    for waiting in (begin(store) for _ in range(3)):
        waiting.release(waiting.claim)
    work = begin(store)
    assert not work.renew(work.claim, 0)
    assert isinstance(work.accepted.exception(0), QueueFull)
