"""A noticed rule waits in the inbox, unless the evidence for it is strong."""

import pytest

RULE = "Never use floats in shop/cart.py for money."


def standing(new_session):
    return [line for line in new_session().start().splitlines() if "unconfirmed" in line]


def test_a_likely_rule_is_told_nowhere_until_it_is_confirmed(memory, session, new_session):
    def told():
        texts = new_session().start(), new_session().read("shop/cart.py"), new_session().prompt("Floats for money?")
        return ["#2 constraint" in text for text in texts]

    session.prompt(RULE)
    assert ([item.memory.id for item in memory.get_review_items()], told()) == ([2], [False] * 3)
    memory.review_memory(2, "confirm")
    assert told() == [True] * 3


@pytest.mark.parametrize(
    ("again", "is_new_session", "is_told"),
    [
        ("no, never use floats for money", True, True),
        ("Never use floats for money amounts", True, True),
        ("From now on, never use floats for money", False, True),
        ("Never use floats for money", False, False),
        ("Never use floats for weights", True, False),
        ("Always use floats for money", True, False),
    ],
)
def test_saying_it_again_is_strong_evidence(core, session, new_session, again, is_new_session, is_told):
    session.prompt("Never use floats for money.")
    (new_session() if is_new_session else session).prompt(again)
    assert len(standing(new_session)) == is_told
    core.store.db.run("DELETE FROM verdicts WHERE kind = 'repeated'")
    core.rebuilding.everything()
    assert len(standing(new_session)) == is_told


def test_forgetting_the_repeat_takes_its_weight_away(core, memory, session, new_session):
    session.prompt(RULE)
    new_session().prompt(RULE)
    assert standing(new_session)
    core.forgetting.forget(core.store.db.value("SELECT max(id) FROM memories WHERE kind = 'prompt'"))
    assert not standing(new_session)


def test_an_everyday_request_does_not_become_a_rule_by_coming_twice(new_session):
    for _ in range(2):
        new_session().prompt("don't run tests")
    assert not standing(new_session)


def test_the_opposite_of_a_rule_is_a_conflict_and_no_repeat(memory, new_session):
    for when in ("before", "after"):
        new_session().prompt(f"Always run migrations {when} the deploy.")
    assert [item.about for item in memory.get_review_items()] == ["unconfirmed", "unconfirmed", "conflict"]
    assert not standing(new_session)


def test_an_assistants_decision_waits(memory, session, new_session):
    session.reply("Decision: the queue is SQS.")
    assert ([item.memory.content for item in memory.get_review_items()], standing(new_session)) == (
        ["the queue is SQS."],
        [],
    )


def test_a_chosen_option_is_no_rule(memory, session):
    asked = {"questions": [{"question": "Build the site too?"}]}
    session.tool("AskUserQuestion", asked, {"answers": {"Build the site too?": "Always build previews"}})
    assert memory.hybrid_search("previews")
    assert memory.get_review_items() == []
