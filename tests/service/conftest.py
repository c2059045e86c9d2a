import pytest

from tests import servers

KEYS = "ada:first-secret-of-ada,ada:second-secret-of-ada,bob:secret-of-bob"
#: One slot a lane keeps the start quick, and makes it certain which job waits for which.
SETTINGS = {"api_keys": KEYS, "cores": 1, "short_slots": 1, "shutdown_seconds": 0}


postgres = servers.postgres


@pytest.fixture(scope="session")
def embedded_site():
    with servers.embedded(**SETTINGS) as site:
        yield site


@pytest.fixture(scope="session")
def distributed_site(postgres):
    with servers.distributed(postgres=postgres, **SETTINGS) as site:
        yield site


@pytest.fixture(scope="session", params=["embedded", "distributed"])
def site(request):
    """A server with keys, in each mode. Its client is ada."""
    return request.getfixturevalue(f"{request.param}_site")


@pytest.fixture
def client(site):
    return site.client
