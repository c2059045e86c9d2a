import contextlib

import pytest

from tests import servers
from worker.database import Database
from worker.settings import Settings
from worker.store import JobStore

postgres = servers.postgres


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    """Of an empty database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/jobs.db"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def store(database_url):
    with contextlib.closing(Database(database_url)) as database:
        database.migrate()
        yield JobStore(database, Settings(max_queued_jobs=3))
