"""Forgetting travels through the hub, and expiry stays on its machine."""

import pytest

from tests.support.machines import on_hub, settle
from totalrecall.operations.hub import Hub
from totalrecall.upkeep.retention import one_age


def test_forgetting_on_another_machine_clears_the_summary_too_and_expiry_stays_here(machine, url):
    first, second = machine(), machine()
    first.work("bluefinch")
    first.work("coupons")
    settle(first, second)
    for _ in range(3):
        second.core.forgetting.forget(second.holding("bluefinch").id)
    second.clock.advance(days=500)
    second.core.retention.apply(one_age(30))
    settle(second, first)
    assert "bluefinch" not in on_hub(url) + str(first.state())
    assert ("coupons" in on_hub(url), "coupons" in first.briefing(), second.state()) == (True, True, {})


@pytest.mark.parametrize("forgotten", [["Please"], ["Please", "now handles", "bluefinch"]])
def test_forgetting_after_a_share_was_narrowed_erases_it_on_the_hub_and_sends_nothing_new(machine, url, forgotten):
    first, second = machine(), machine()
    session = first.work("bluefinch")
    settle(first, second)
    Hub(first.core).share(str(first.clone), knowledge_only=True)
    second.core.editing.update(second.holding("now handles").id, {"content": "The cart now handles all of it."})
    settle(first, second)
    if len(forgotten) == 1:
        session.prompt("Now for the unshared coupons")
        session.reply("The unshared coupons work.")
    for text in forgotten:
        first.core.forgetting.forget(first.holding(text).id)
    first.sync()
    assert ("implement bluefinch" in on_hub(url), "unshared" in on_hub(url)) == (False, False)
    settle(first, second)
    assert "implement bluefinch" not in on_hub(url) + str(second.state())
    assert len(second.memories(kinds=("summary",))) == (len(forgotten) == 1)


EXPIRIES = {
    "prompts": {"prompts": 30, "observations": 0, "summaries": 0},
    "all": {"prompts": 30, "observations": 30, "summaries": 0},
}


@pytest.mark.parametrize("expired", EXPIRIES)
@pytest.mark.parametrize("is_sent_first", [True, False])
def test_a_session_that_is_touched_after_its_records_expired_keeps_its_summary(machine, expired, is_sent_first):
    first, second = machine(), machine()
    session = first.work("coupons")
    [before] = first.memories(kinds=("summary",))
    if is_sent_first:
        settle(first, second)
    first.clock.advance(days=50)
    first.core.retention.apply(EXPIRIES[expired])
    settle(first, second)

    def summaries():
        settle(first, second)
        return [m.content for one in (first, second) for m in one.memories(kinds=("summary",))]

    session.end()
    for one in (first, second):
        one.core.deriver.rebuild(one.memories()[0].session_id)
    assert summaries() == [before.content] * 2

    session.prompt("Please implement refunds for bluefinch")
    session.reply("Refunds for bluefinch are paid out nightly.")
    assert [("now handles coupons" in text, "paid out" in text) for text in summaries()] == [(True, True)] * 2
    for _ in range(2):
        first.core.forgetting.forget(first.holding("bluefinch").id)
    assert ["now handles coupons" in text for text in summaries()] == [True] * 2
    assert "bluefinch" not in str([one.memories() for one in (first, second)]) + first.briefing()


def test_forgetting_reaches_what_was_sent_before_the_hub_was_added_anew(machine, url):
    one = machine()
    one.work("bluefinch")
    one.sync()
    Hub(one.core).remove()
    Hub(one.core).add(url)
    Hub(one.core).share(str(one.clone), knowledge_only=True)
    one.sync()
    assert "implement bluefinch" in on_hub(url)
    one.core.forgetting.forget(one.holding("Please").id)
    settle(one)
    assert ("implement bluefinch" in on_hub(url), Hub(one.core).status().projects[0].pending) == (False, 0)
    Hub(one.core).share(str(one.clone), knowledge_only=False)
    settle(one, other := machine())
    assert one.state() == other.state()


def test_a_summary_that_expired_on_one_machine_still_loses_what_another_forgets(machine, url):
    first, second = machine(), machine()
    session = first.work("bluefinch")
    settle(first, second)
    first.clock.advance(days=50)
    first.core.retention.apply(one_age(30))
    session.end()
    settle(first, second)
    assert "implement bluefinch" in second.memories(kinds=("summary",))[0].content
    second.core.forgetting.forget(second.holding("Please").id)
    settle(second, first)
    assert "implement bluefinch" not in on_hub(url) + str(second.state())


def test_an_earlier_summary_outlives_its_records_too(machine):
    one = machine()
    session = one.work("coupons")
    [before] = one.memories(kinds=("summary",))
    one.core.reviewing.judge(before.id, "wrong")
    one.clock.advance(days=50)
    one.core.retention.apply(EXPIRIES["all"])
    session.prompt("Please implement refunds for bluefinch")
    session.reply("Refunds are paid out nightly.")
    one.core.forgetting.forget(one.holding("bluefinch").id)
    assert one.core.store.memories.require(before.id).content == before.content
    assert "bluefinch" not in str(one.memories())
