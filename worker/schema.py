"""The declared schema. A change here needs a new file in migrations/versions."""

from typing import Any

from sqlalchemy import (
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()


def _where_set(column: str) -> dict[str, Any]:
    return dict.fromkeys(["postgresql_where", "sqlite_where"], text(f"{column} IS NOT NULL"))


# JSON is kept as text: JSONB refuses NUL and reorders keys, whose order has a meaning here.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),  # a UUIDv7, so ids sort by age
    Column("owner", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("lane", Text, nullable=False),
    Column("label", Text),
    Column("status", Text, nullable=False),
    Column("progress", Double, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("lost_attempts", Integer, nullable=False),
    Column("host", Text),
    Column("lease_until", Double),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),
    Column("options", Text, nullable=False),
    Column("error_code", Text),
    Column("error_detail", Text),
    Column("outputs", Text),
    # A small input rides in the row until the job ends, which halves a small job's statements.
    Column("small_input", LargeBinary),
    Column("result", Text),  # last, since SQLite reads through a long value to reach later ones
    Index("jobs_by_status", "status", "lane", "id"),
    Index("jobs_by_owner", "owner", "id"),
    Index("jobs_by_label", "owner", "label", "id", **_where_set("label")),
    Index("jobs_by_key", "owner", "idempotency_key", unique=True, **_where_set("idempotency_key")),
    Index("jobs_by_finish", "finished_at", **_where_set("finished_at")),
)

input_chunks = Table(
    "input_chunks",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("source", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("content", LargeBinary, nullable=False),
)
