import pytest

from tests.support import postgres
from tests.support.machines import Machine


@pytest.fixture(scope="session")
def server(require):
    require(postgres.programs(), "PostgreSQL is not installed")
    with postgres.running() as server:
        yield server


@pytest.fixture
def url(server):
    return server.new_database()


@pytest.fixture
def machine(url, tmp_path):
    """Each has a clone at a path of its own, and a clock that is days off."""
    made = []

    def add(**options):
        made.append(Machine(tmp_path / f"m{len(made)}", url, (0, -40, 9)[len(made) % 3], **options))
        return made[-1]

    yield add
    for one in made:
        one.core.close()
