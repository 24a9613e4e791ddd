import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support import DATA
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
