"""Create the jobs and their inputs."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "jobs",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("owner", "kind", "lane")),
        sa.Column("label", sa.Text),
        sa.Column("status", sa.Text, nullable=False),
        sa.Column("progress", sa.Double, nullable=False),
        sa.Column("attempt", sa.Integer, nullable=False),
        sa.Column("lost_attempts", sa.Integer, nullable=False),
        sa.Column("host", sa.Text),
        sa.Column("lease_until", sa.Double),
        sa.Column("created_at", sa.Double, nullable=False),
        *(sa.Column(name, sa.Double) for name in ("started_at", "finished_at")),
        *(sa.Column(name, sa.Text) for name in ("idempotency_key", "fingerprint")),
        sa.Column("options", sa.Text, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("error_code", "error_detail", "outputs")),
        sa.Column("small_input", sa.LargeBinary),
        sa.Column("result", sa.Text),
    )
    op.create_index("jobs_by_status", "jobs", ["status", "lane", "id"])
    op.create_index("jobs_by_owner", "jobs", ["owner", "id"])
    for name, columns, is_set in [
        ("jobs_by_label", ["owner", "label", "id"], sa.text("label IS NOT NULL")),
        ("jobs_by_key", ["owner", "idempotency_key"], sa.text("idempotency_key IS NOT NULL")),
        ("jobs_by_finish", ["finished_at"], sa.text("finished_at IS NOT NULL")),
    ]:
        unique = name == "jobs_by_key"
        op.create_index(
            name, "jobs", columns, unique=unique, postgresql_where=is_set, sqlite_where=is_set
        )
    op.create_table(
        "input_chunks",
        sa.Column("job_id", sa.Text, sa.ForeignKey("jobs.id", ondelete="CASCADE")),
        *(sa.Column(name, sa.Integer) for name in ("source", "position")),
        sa.Column("content", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("job_id", "source", "position"),
    )
    if op.get_context().dialect.name == "postgresql":
        # Compressing a value would take longer than computing a small job.
        for column in ("jobs ALTER small_input", "jobs ALTER result", "input_chunks ALTER content"):
            op.execute(f"ALTER TABLE {column} SET STORAGE EXTERNAL")
