import contextlib
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from stats_engine import InputError
from tests.servers import leanpick
from worker.database import Database, DatabaseUnavailable
from worker.schema import metadata


def index_conditions(connection):
    """Alembic does not compare the conditions of partial indexes."""
    indexes = sa.inspect(connection).get_indexes("jobs")
    where = f"{connection.dialect.name}_where"
    return {i["name"]: str(i.get("dialect_options", {}).get(where)).strip("()") for i in indexes}


def test_rival_migrations_give_the_declared_schema(database_url):
    with ThreadPoolExecutor() as pool:
        settings = {"database_url": database_url}
        runs = list(pool.map(lambda _: leanpick("migrate", settings=settings), range(2)))
    assert [(run.returncode, run.stderr) for run in runs] == [(0, "")] * 2

    with contextlib.closing(Database(database_url)) as database, database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert index_conditions(connection) == {
            index.name: str(index.dialect_options[connection.dialect.name]["where"])
            for index in metadata.tables["jobs"].indexes
        }


def test_a_newer_schema_is_left_alone(database_url):
    with contextlib.closing(Database(database_url)) as database:
        database.migrate()
        with database.write() as connection:
            connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
        with pytest.raises(InputError, match="newer leanpick"):
            database.migrate()


def test_a_failed_migration_changes_nothing(database_url):
    with contextlib.closing(Database(database_url)) as database:
        with database.write() as connection:
            connection.exec_driver_sql("CREATE TABLE input_chunks (theirs integer)")
        with pytest.raises(DatabaseUnavailable, match="input_chunks"):
            database.migrate()
        with database.read() as connection:
            assert sa.inspect(connection).get_table_names() == ["input_chunks"]


@pytest.mark.parametrize("url", ["mysql://user:hunter2@host/db", "sqlite://", "hunter2"])
def test_a_url_that_cannot_work_is_refused_without_its_password(url):
    with pytest.raises(InputError, match="LEANPICK_DATABASE_URL") as refusal:
        Database(url)
    assert "hunter2" not in str(refusal.value)
