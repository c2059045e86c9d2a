"""Connections to SQLite or Postgres, and all that differs between the two."""

import contextlib
import fcntl
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import platformdirs
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
lazy import alembic.command
lazy import alembic.config
lazy import alembic.util

from stats_engine.errors import InputError

#: Postgres announces here the id of each job that ends.
FINISHED_CHANNEL = "leanpick_finished"
MIGRATION_LOCK = int.from_bytes(b"leanpick")

# Without these, a server that vanished holds a request for as long as TCP keeps trying.
POSTGRES_TIMEOUTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "5000",
    "keepalives_idle": "5",
    "keepalives_interval": "1",
    "keepalives_count": "3",
}


class DatabaseUnavailable(Exception):
    """The database can't be used now. Trying again later may work."""


class Database:
    def __init__(self, url: str | None) -> None:
        self.url = _parse(url)
        self.is_postgres = self.url.get_backend_name() == "postgresql"
        self._engine = sa.create_engine(
            self.url,
            connect_args={} if self.is_postgres else {"timeout": 30},
            # Most changes are one statement, which then takes one round trip and not three.
            isolation_level="AUTOCOMMIT",
            pool_size=16,
            max_overflow=8,
            pool_timeout=5,
            pool_use_lifo=True,
            hide_parameters=True,
        )
        self.insert: Any
        self.now: sa.ColumnElement[float]
        self._turn: contextlib.AbstractContextManager[object]
        if self.is_postgres:
            self.insert = postgresql.insert
            self.now = sa.literal_column("date_part('epoch', statement_timestamp())")
            self._turn = contextlib.nullcontext()
        else:
            self.insert = sqlite.insert
            self.now = sa.literal_column("((julianday('now') - 2440587.5) * 86400)")
            # SQLite's own wait for its one writer sleeps for milliseconds at a time.
            self._turn = threading.Lock()
            sa.event.listen(self._engine, "connect", _configure_sqlite)

    @contextlib.contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A connection, with the driver's errors translated."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            if isinstance(error, sa.exc.IntegrityError | sa.exc.DataError):
                raise  # A bug. The others are the server's state: down, full, read-only, forbidden.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise DatabaseUnavailable(cause) from error

    @contextlib.contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """A connection on which each statement is on disk once it returns."""
        with self._turn, self.read() as connection:
            yield connection

    @contextlib.contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """A connection whose statements reach the disk together, when the block ends."""
        with self.write() as connection, connection.begin():
            connection.exec_driver_sql("BEGIN" if self.is_postgres else "BEGIN IMMEDIATE")
            yield connection

    def announcement(self, job_id: sa.ColumnElement[str]) -> sa.ColumnElement[Any]:
        """An expression that tells other processes, at commit, that a job has ended."""
        return sa.func.pg_notify(FINISHED_CHANNEL, job_id) if self.is_postgres else sa.null()

    def migrate(self) -> None:
        """Bring the schema up to date. Processes that start together take turns."""
        with self._lock_schema() as connection:
            config = alembic.config.Config(attributes={"connection": connection})
            config.set_main_option("script_location", "migrations:.")
            try:
                alembic.command.upgrade(config, "head")
            except alembic.util.CommandError as error:
                raise InputError(
                    f"The database belongs to a newer leanpick or to another program ({error})."
                    " Upgrade leanpick, or set LEANPICK_DATABASE_URL to another database."
                ) from None

    @contextlib.contextmanager
    def _lock_schema(self) -> Iterator[sa.Connection]:
        if self.is_postgres:
            with self.transaction() as connection:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(MIGRATION_LOCK)))
                yield connection
            return
        path = Path(str(self.url.database))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # SQLite does not wait for a rival while it switches to WAL, so the lock is a file's.
        with Path(f"{path}-lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                path.touch(mode=0o600)
            with self.write() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.transaction() as connection:
                yield connection

    def close(self) -> None:
        self._engine.dispose()


def _parse(text: str | None) -> sa.URL:
    if text is None:
        path = platformdirs.user_data_path("leanpick") / "jobs.db"
        return sa.URL.create("sqlite", database=str(path))
    with contextlib.suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(text)
        if url.get_backend_name() in ("postgres", "postgresql"):
            query = {**POSTGRES_TIMEOUTS, **url.query}
            return url.set(drivername="postgresql+psycopg", query=query)
        if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
            return url.set(drivername="sqlite")
    raise InputError(
        "LEANPICK_DATABASE_URL should be postgresql://user:password@host/name"
        " or sqlite:///path/to/file."
    )


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.executescript(
        "PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON; PRAGMA journal_size_limit=16777216"
    )
