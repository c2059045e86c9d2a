"""Every change to a job's state. Each is atomic and, but for a claim, on disk when it returns."""

import dataclasses
import hashlib
import io
import itertools
import json
import socket
from collections.abc import Callable, Collection, Iterator
from typing import IO, Any, NamedTuple

import sqlalchemy as sa

from stats_engine.errors import InputError
from stats_engine.jobs import Kind
from worker.database import Database
from worker.jobs import UNFINISHED, Claim, Job, JobFailure, Lane, Status, Submission
from worker.logs import log
from worker.schema import input_chunks, jobs
from worker.settings import Settings

SMALL_INPUT_BYTES = 2**16
CHUNK_BYTES = 2**20
MAX_LOST_ATTEMPTS = 3
LOST = (
    f"The process that ran this job died {MAX_LOST_ATTEMPTS} times. If no worker was stopped,"
    " the machine may have run out of memory: send a smaller table, or see the server's log."
)

SUBMITTED = ["id", "owner", "kind", "lane", "label", "options", "idempotency_key"]
JOB = [jobs.c[field.name] for field in dataclasses.fields(Job)]
JOB_WITHOUT_RESULT = JOB[:-1]
# Literals, not parameters, so that a prepared statement's plan can rely on them.
ZERO, ONE = (sa.literal_column(digit, sa.Integer) for digit in "01")
IS_QUEUED = jobs.c.status == sa.literal_column("'queued'")
IS_RUNNING = jobs.c.status == sa.literal_column("'running'")
IS_THE_JOB = jobs.c.id == sa.bindparam("job_id")
IS_OWNED = IS_THE_JOB & (jobs.c.owner == sa.bindparam("job_owner"))
#: Hides the status from its index, which a planner would search in place of the primary key.
ITS_STATUS = sa.literal_column("(status || '')", sa.Text)
#: The fence: once a job is cancelled, erased or claimed again, the old claim can write nothing.
IS_CLAIMED = sa.and_(
    IS_THE_JOB, ITS_STATUS == "running", jobs.c.attempt == sa.bindparam("claimed_attempt")
)


class QueueFull(Exception):
    """Too many jobs are waiting."""


class Answer(NamedTuple):
    """What a job gave, and how long it took, before it was stored."""

    result: str
    outputs: str
    seconds: float


class JobStore:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self._host = socket.gethostname()
        now, lease = database.now, database.now + settings.lease_seconds
        self._ended = {"finished_at": now, "small_input": sa.null()}
        self._announce = database.announcement(jobs.c.id)

        def insert_if_room(*given: str, **fixed: Any) -> Any:
            names = [*SUBMITTED, "fingerprint", *given]
            row: dict[str, Any] = {
                name: sa.bindparam(name, type_=jobs.c[name].type) for name in names
            }
            row |= {"lost_attempts": ZERO, **fixed}
            queued = sa.select(sa.func.count()).where(IS_QUEUED).scalar_subquery()
            return (
                database.insert(jobs)
                .from_select(row, sa.select(*row.values()).where(queued < settings.max_queued_jobs))
                .on_conflict_do_nothing()
                .returning(*JOB_WITHOUT_RESULT)
            )

        waiting = {"status": sa.literal("queued"), "progress": ZERO, "attempt": ZERO}
        self._insert_waiting = insert_if_room("small_input", **waiting, created_at=now)
        self._insert_small = database.prepare(self._insert_waiting)
        start = now - sa.bindparam("seconds", type_=sa.Double)
        answered: dict[str, Any] = {
            "status": sa.literal("succeeded"),
            "progress": ONE,
            "attempt": ONE,
        }
        answered |= {"created_at": start, "started_at": start, "finished_at": now}
        self._insert_answered = database.prepare(insert_if_room("result", "outputs", **answered))
        self._get = database.prepare(sa.select(*JOB).where(IS_OWNED))
        claim = (
            jobs.update()
            .where(IS_THE_JOB, ITS_STATUS == "queued")
            .values(status="running", attempt=jobs.c.attempt + 1, host=self._host)
            .values(started_at=now, lease_until=lease)
            .returning(jobs.c.id, jobs.c.attempt, jobs.c.kind, jobs.c.options, jobs.c.small_input)
        )
        # A claim that a crash undoes leaves its job queued. Should two runners then hold the same
        # attempt, the first to finish still voids the other.
        self._claim = database.prepare(claim, durable=False)
        claimed = jobs.update().where(IS_CLAIMED)
        renew = claimed.values(lease_until=lease).returning(jobs.c.id)
        self._renew = database.prepare(renew, "progress")
        finish = claimed.values(self._ended).returning(*JOB_WITHOUT_RESULT, self._announce)
        self._succeed = database.prepare(finish, "status", "progress", "result", "outputs")
        self._fail = database.prepare(finish, "status", "error_code", "error_detail")

    # What an owner does

    def submit(self, new: Submission, answer: Answer | None = None) -> Job:
        """Commit a job with its input or its answer. A repeated key gives the first job instead."""
        values = {name: getattr(new, name) for name in SUBMITTED}
        values["fingerprint"] = fingerprint = _fingerprint(new) if new.idempotency_key else None
        if answer:
            rows = self._insert_answered(values | answer._asdict())
        elif (source := small_input(new)) is not None:
            rows = self._insert_small(values | {"small_input": source})
        else:
            rows = self._insert_in_chunks(new, values | {"small_input": None})
        if rows:
            log("job submitted", job=new.id, kind=new.kind, lane=new.lane, owner=new.owner)
            return Job(*rows[0], result=answer.result if answer else None)  # type: ignore[misc]
        first = sa.select(*JOB, jobs.c.fingerprint).where(
            jobs.c.owner == new.owner, jobs.c.idempotency_key == new.idempotency_key
        )
        if not new.idempotency_key or not (rows := self._read(first)):
            raise QueueFull
        (row,) = rows
        if row.fingerprint != fingerprint:
            raise InputError(
                f"This Idempotency-Key belongs to job {row.id}, whose data or options differ."
                " Send a new key."
            )
        return Job(*row[:-1])

    def _insert_in_chunks(self, new: Submission, values: dict[str, Any]) -> list[Any]:
        with self.database.transaction() as connection:
            if rows := list(connection.execute(self._insert_waiting, values)):
                for source, file in enumerate(new.sources):
                    for position, content in enumerate(_chunks(file)):
                        chunk = {"source": source, "position": position, "content": content}
                        connection.execute(input_chunks.insert(), {"job_id": new.id, **chunk})
        return rows

    def get(self, owner: str, job_id: str) -> Job | None:
        rows = self._get({"job_id": job_id, "job_owner": owner})
        return Job(*rows[0]) if rows else None

    def newest(self, owner: str, limit: int, before: str | None, **equal: str | None) -> list[Job]:
        """An owner's jobs without their results, filtered by the columns that have a value."""
        query = sa.select(*JOB_WITHOUT_RESULT).where(jobs.c.owner == owner)
        query = query.where(*(jobs.c[name] == value for name, value in equal.items() if value))
        if before:
            query = query.where(jobs.c.id < before)
        return [Job(*row) for row in self._read(query.order_by(jobs.c.id.desc()).limit(limit))]

    def cancel(self, owner: str, job_id: str) -> Job | None:
        """Cancel a job unless it has ended, and return it as it now stands."""
        update = jobs.update().where(IS_OWNED, IS_QUEUED | IS_RUNNING).returning(self._announce)
        update = update.values(self._ended).values(status="cancelled")
        self._write(update, {"job_id": job_id, "job_owner": owner})
        return self.get(owner, job_id)

    def delete(self, owner: str, job_id: str) -> bool:
        delete = jobs.delete().where(IS_OWNED).returning(self._announce)
        return bool(self._write(delete, {"job_id": job_id, "job_owner": owner}))

    # What a runner does

    def claim(self, job_id: str) -> Claim | None:
        """Take a queued job. Of several rivals, one succeeds."""
        rows = self._claim({"job_id": job_id})
        return Claim(*rows[0]) if rows else None

    def read_input(self, claim: Claim, between_chunks: Callable[[], None]) -> list[bytes]:
        """A large input can take longer to read than a lease lasts, hence the callback."""
        if claim.small_input is not None:
            return [claim.small_input]
        chunk = input_chunks.c
        places = sa.select(chunk.source, chunk.position).where(chunk.job_id == claim.id)
        sources: dict[int, io.BytesIO] = {}
        for source, position in sorted(self._read(places)):
            query = places.where(chunk.source == source, chunk.position == position)
            for (content,) in self._read(query.with_only_columns(chunk.content)):
                sources.setdefault(source, io.BytesIO()).write(content)
            between_chunks()
        return [file.getvalue() for file in sources.values()]

    def renew(self, claim: Claim, progress: float) -> bool:
        """Extend the lease. False means that the claim is void, and the work should stop."""
        return bool(self._renew(_fence(claim, progress=progress)))

    def succeed(self, claim: Claim, result: str, outputs: str) -> Job | None:
        values = _fence(claim, status="succeeded", progress=1, result=result, outputs=outputs)
        rows = self._succeed(values)
        return Job(*rows[0][:-1], result=result) if rows else None  # type: ignore[misc]

    def fail(self, claim: Claim, failure: JobFailure) -> Job | None:
        # Postgres takes no NUL, and neither database a lone surrogate.
        detail = failure.detail.replace("\0", r"\x00").encode(errors="backslashreplace").decode()
        values = _fence(claim, status="failed", error_code=failure.code, error_detail=detail)
        rows = self._fail(values)
        return Job(*rows[0][:-1]) if rows else None

    def release(self, claim: Claim) -> None:
        """Hand a job back through no fault of its own."""
        self._write(_requeue(IS_CLAIMED), _fence(claim))

    def abandon(self, claim: Claim) -> None:
        """End the lease now, so that the next sweep counts this attempt as lost."""
        update = jobs.update().where(IS_CLAIMED).values(lease_until=0).returning(jobs.c.id)
        self._write(update, _fence(claim))

    def running_here(self) -> int:
        """How many jobs outside the short lane share this machine's cores."""
        here = IS_RUNNING & (jobs.c.lane != "short") & (jobs.c.host == self._host)
        return int(self._read(sa.select(sa.func.count()).where(here))[0][0])

    # What the sweeper and the operator do

    def recover_expired(self) -> list[tuple[str, Status]]:
        """Queue again each job whose lease ran out, or fail it if that keeps happening."""
        expired = IS_RUNNING & (jobs.c.lease_until < self.database.now)
        lost = jobs.c.lost_attempts + 1
        give_up = (
            jobs.update()
            .where(expired, lost >= MAX_LOST_ATTEMPTS)
            .values(status="failed", error_code="lost", error_detail=LOST, lost_attempts=lost)
            .values(self._ended)
            .returning(jobs.c.id, jobs.c.status, self._announce)
        )
        retry = _requeue(expired & (lost < MAX_LOST_ATTEMPTS)).values(lost_attempts=lost)
        with self.database.write() as connection:
            rows = [*connection.execute(give_up), *connection.execute(retry)]
        return [(row.id, row.status) for row in rows]

    def oldest_queued(self, lane: Lane, limit: int) -> list[str]:
        query = sa.select(jobs.c.id).where(IS_QUEUED, jobs.c.lane == lane)
        return [row.id for row in self._read(query.order_by(jobs.c.id).limit(limit))]

    def backlog(self) -> dict[Lane, tuple[int, float]]:
        """For each lane with queued jobs: how many, and the age of the oldest in seconds."""
        age = self.database.now - sa.func.min(jobs.c.created_at)
        query = sa.select(jobs.c.lane, sa.func.count(), age).where(IS_QUEUED).group_by(jobs.c.lane)
        return {lane: (count, seconds) for lane, count, seconds in self._read(query)}

    def counts(self) -> dict[tuple[Kind, Status], int]:
        by = jobs.c.kind, jobs.c.status
        rows = self._read(sa.select(*by, sa.func.count()).group_by(*by))
        return {(kind, status): count for kind, status, count in rows}

    def unfinished(self, job_ids: Collection[str]) -> set[str]:
        query = sa.select(jobs.c.id).where(jobs.c.status.in_(UNFINISHED))
        batches = itertools.batched(job_ids, 5000, strict=False)
        return {row.id for ids in batches for row in self._read(query.where(jobs.c.id.in_(ids)))}

    def erase_spent_inputs(self) -> None:
        """Nothing reads the input of a job that has ended."""
        ended = sa.select(jobs.c.finished_at).where(jobs.c.id == input_chunks.c.job_id)
        with self.database.write() as connection:
            connection.execute(input_chunks.delete().where(ended.scalar_subquery().is_not(None)))

    def erase_older_than(self, seconds: float) -> int:
        """Erase some jobs that ended that long ago: few enough to keep the transaction short."""
        old = sa.select(jobs.c.id).where(jobs.c.finished_at < self.database.now - seconds)
        delete = jobs.delete().where(jobs.c.id.in_(old.limit(1000).correlate(None)))
        return len(self._write(delete.returning(jobs.c.id)))

    def _read(self, query: sa.Executable) -> list[Any]:
        with self.database.read() as connection:
            return list(connection.execute(query))

    def _write(self, change: sa.Executable, values: dict[str, Any] | None = None) -> list[Any]:
        with self.database.write() as connection:
            return list(connection.execute(change, values))


def _fence(claim: Claim, **values: object) -> dict[str, Any]:
    return {"job_id": claim.id, "claimed_attempt": claim.attempt, **values}


def _requeue(condition: sa.ColumnElement[bool]) -> sa.Update:
    update = jobs.update().where(condition).values(status="queued", progress=0, started_at=None)
    return update.returning(jobs.c.id, jobs.c.status)


def small_input(new: Submission) -> bytes | None:
    """The input, if it is one source that fits in the job's row."""
    file, *others = new.sources
    file.seek(0)
    content = file.read(SMALL_INPUT_BYTES + 1)
    return None if others or len(content) > SMALL_INPUT_BYTES else content


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    """At least one chunk, so that an empty source is still a source."""
    file.seek(0)
    yield file.read(CHUNK_BYTES)
    while chunk := file.read(CHUNK_BYTES):
        yield chunk


def _fingerprint(new: Submission) -> str:
    digests = [[hashlib.sha256(c).hexdigest() for c in _chunks(file)] for file in new.sources]
    content = json.dumps([new.kind, new.label, new.options, digests])
    return hashlib.sha256(content.encode()).hexdigest()
