import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support import DATA
from totalrecall.memory.contradictions import contradicts
from totalrecall.memory.kinds import Knowledge
from totalrecall.memory.records import Draft
from totalrecall.story.statements import notice

LABELLED = [json.loads(line) for line in (DATA / "rules" / "plain.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("line", LABELLED, ids=lambda line: line["text"][:40])
def test_rules_are_told_from_their_look_alikes(line):
    found = notice(line["text"], by_user=True)
    assert len(found) == line["rule"]
    assert all(statement.text in line["text"] for statement in found)


def test_only_the_user_sets_rules():
    assert notice("Never use floats for money.", by_user=False) == []


@given(
    st.lists(
        st.sampled_from(
            [*["never", "always", "we", "use", "no,", "and", "-", "#", "```", ">", ":"], "\n", "x.py", "é", "?"]
        )
    )
)
@example(["we", "use", "x.py", "\n", "no,", "use", "x.py", "always"])
def test_whatever_is_noticed_was_said_word_for_word(words):
    text = " ".join(words)
    assert all(" ".join(statement.text.split()) in " ".join(text.split()) for statement in notice(text, by_user=True))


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
        ("The API uses JWT for auth", "The API uses cursor pagination", False),
        ("Tests are slow on CI", "Tests are in the spec folder", False),
        ("Retry uploads on HTTP 429", "Retry uploads on HTTP 503", False),
        ("Use Redis for sessions", "Use Redis for caching", False),
        ("staging port is 8443", "production port is 443", False),
        ("The queue is SQS", "The queue is SQS FIFO", False),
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
