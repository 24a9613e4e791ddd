import pytest

from totalrecall.memory.contradictions import contradicts
from totalrecall.model.kinds import Knowledge
from totalrecall.model.records import Draft


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("request timeout is 30 s", "request timeout is 5 s", True),
        ("The queue is RabbitMQ", "The queue is SQS", True),
        ("Retry uploads 3 times", "Retry uploads 5 times", True),
        ("Use Postgres for orders", "We use MongoDB for orders", True),
        ("Use Redis for sessions", "Never use Redis for sessions", True),
        ("Use yarn", "We use pnpm, not yarn", True),
        ("We deploy on Heroku", "We deploy on Fly.io", True),
        ("The cache is Redis", "We switched the cache to Memcached", True),
        ("Retry payments 3 times", "Retry payments five times", True),
        ("Run migrations before the deploy", "Run migrations after the deploy", True),
        ("caching is on", "caching is off", True),
        ("Turn on tracing", "Tracing is disabled", True),
        ("Build with debug symbols", "Build without debug symbols", True),
        ("Never run migrations before the deploy", "Run migrations after the deploy", False),
        ("Migrate before the deploy", "Deploy after migrating", False),
        ("Lint before the commit", "Lint after the merge", False),
        ("The API uses JWT for auth", "The API uses cursor pagination", False),
        ("Tests are slow on CI", "Tests are in the spec folder", False),
        ("Retry uploads on HTTP 429", "Retry uploads on HTTP 503", False),
        ("Use Redis for sessions", "Use Redis for caching", False),
        ("staging port is 8443", "production port is 443", False),
        ("The queue is SQS", "The queue is SQS FIFO", False),
        ("The API is versioned in the URL", "The API is documented with OpenAPI", False),
        ("The API is versioned in the URL", "The API is versioned by a header", True),
        ("Sessions are stored in Redis", "Sessions are kept in Postgres", True),
        ("Never log tokens", "Never log passwords", False),
        ("Money is integer cents", "Never use floats for money", False),
    ],
)
def test_contradictions(first, second, expected):
    a, b = (
        Draft(details=Knowledge(), type="decision", title=t, content=t, project_id=1, origin="user")
        for t in (first, second)
    )
    assert contradicts(a, b) == contradicts(b, a) == expected
