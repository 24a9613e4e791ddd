import pytest

from tests.support import postgres


@pytest.fixture(scope="session")
def server(require):
    require(postgres.programs(), "PostgreSQL is not installed")
    with postgres.running() as server:
        yield server


@pytest.fixture
def url(server):
    return server.new_database()
