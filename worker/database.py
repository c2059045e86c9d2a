"""Connections to SQLite or Postgres, and all that differs between the two."""

import contextlib
import fcntl
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NoReturn

import platformdirs
import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.sql.compiler import SQLCompiler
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


#: Runs one statement with the given values, and returns its rows.
type Prepared = Callable[[dict[str, Any]], list[Any]]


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
        self._driver = self._engine.dialect.loaded_dbapi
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
            self._raise_translated(getattr(error, "orig", error))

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

    def prepare(self, statement: sa.ClauseElement, *columns: str, durable: bool = True) -> Prepared:
        """For the statements of every job, which SQLAlchemy takes longer to send than they run.

        `columns` are those that an update sets from its values. A change that is not `durable`
        skips the wait for the disk, and reaches it with the next one that is.
        """
        if not durable and self.is_postgres:
            assert isinstance(statement, sa.Update)
            no_wait = sa.func.set_config("synchronous_commit", "off", True)
            statement = statement.where(no_wait.is_not(None))
        compiled = statement.compile(self._engine, column_keys=list(columns))
        assert isinstance(compiled, SQLCompiler)
        text, constants, order = compiled.string, compiled.params or {}, compiled.positiontup
        turn = self._turn if isinstance(statement, sa.UpdateBase) else contextlib.nullcontext()
        relaxed = not durable and not self.is_postgres

        def run(values: dict[str, Any]) -> list[Any]:
            given = {**constants, **values}
            bound = [given[name] for name in order] if order else given
            try:
                with turn, contextlib.closing(self._engine.raw_connection()) as pooled:
                    return self._execute(pooled, text, bound, relaxed)
            except (self._driver.Error, sa.exc.TimeoutError) as error:
                self._raise_translated(error)

        return run

    def _execute(
        self, pooled: sa.PoolProxiedConnection, text: str, values: object, relaxed: bool
    ) -> list[Any]:
        connection: Any = pooled.dbapi_connection
        try:
            if relaxed:
                connection.execute("PRAGMA synchronous=NORMAL")
            rows: list[Any] = connection.execute(text, values).fetchall()
            if relaxed:
                connection.execute("PRAGMA synchronous=FULL")
        except BaseException:
            pooled.invalidate()
            self._engine.dispose()  # After a restart of the server, the idle ones are dead too.
            raise
        return rows

    def _raise_translated(self, error: Exception) -> NoReturn:
        if isinstance(error, self._driver.IntegrityError | self._driver.DataError):
            raise error  # A bug. The others are the server's state: down, full, read-only.
        raise DatabaseUnavailable(str(error).partition("\n")[0]) from error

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
