import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support import DATA
from totalrecall.lessons.statements import notice

LABELLED = [json.loads(line) for line in (DATA / "rules" / "plain.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("line", LABELLED, ids=lambda line: line["text"][:40])
def test_rules_are_told_from_their_look_alikes(line):
    found = notice(line["text"], by_user=True)
    assert len(found) == line["rule"]
    assert all(statement.text in line["text"] for statement in found)


@pytest.mark.parametrize(
    ("prompt", "rule", "is_explicit"),
    [
        ("We always use pnpm in this repo, not npm", "We always use pnpm in this repo, not npm", False),
        ("Fix the import, and never log tokens.", "never log tokens.", False),
        ("keep in mind, the seed script needs a tunnel", "the seed script needs a tunnel", False),
        ("doesn't AGENTS.md say that we squash before merging?", "we squash before merging", False),
        ("Add refunds, and remember that money is in cents.", "money is in cents.", True),
        ("Fix it, and from now on sort the imports.", "from now on sort the imports.", True),
        ("put in CLAUDE.md that we only tag on Mondays", "we only tag on Mondays", True),
        ("Add that handlers must be async to AGENTS.md", "handlers must be async", True),
        ("No, never mock the clock. Add that to CLAUDE.md", "never mock the clock.", True),
        ("don't squash merges, remember that", "don't squash merges", True),
    ],
)
def test_a_rule_is_quoted_without_the_request_around_it(prompt, rule, is_explicit):
    assert [(found.text, found.is_explicit) for found in notice(prompt, by_user=True)] == [(rule, is_explicit)]


@pytest.mark.parametrize(
    "prompt",
    [
        "put these points in a separate file and commit them",
        "Update CLAUDE.md to reflect the new layout",
        "Can you add this to CLAUDE.md?",
        "cart.go:12:3: use of `fmt.Println` is forbidden",
        "lint says\ncart.py:4: W12 handlers must never block",
        "The handler holds its lock while it waits for the carrier, and a caller\n"
        "must never block there. Always release locks.",
    ],
)
def test_requests_and_pasted_text_are_no_rules(prompt):
    assert notice(prompt, by_user=True) == []


@pytest.mark.parametrize(
    "reply", ["Open points:\n- Decision: keep the old queue", "Decision: whether to keep the queue"]
)
def test_a_decision_that_is_still_to_be_made_is_none(reply):
    assert notice(reply, by_user=False) == []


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
