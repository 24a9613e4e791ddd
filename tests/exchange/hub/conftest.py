import pytest

from tests.support.machines import Machine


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
