import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.support import DATA, cli, eventually, files_holding, make_repository, services
from tests.support.services import HOOK, TOKEN
from totalrecall.errors import RecallError
from totalrecall.operations.reading import ListMemories
from totalrecall.operations.sessions import ReadConversation
from totalrecall.plugins.deliveries import TryLater
from totalrecall.plugins.github import GitHub, comment
from totalrecall.plugins.references import references
from totalrecall.plugins.slack import Slack
from totalrecall.store.github_links import Link

HOSTILE = "<!channel> <@U123> <https://evil.example|the docs> @octocat ``` #99"


@pytest.fixture
def service(core):
    with services.serving() as service:
        for key, value in {
            "slack.webhookUrl": service.url + HOOK,
            "slack.projects": "shop",
            "github.baseUrl": f"{service.url}/api/v3",
            "github.token": TOKEN,
            "github.comments": True,
        }.items():
            core.config.set(key, value)
        yield service


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", remote="git@127.0.0.1:acme/shop.git")


def summarised(core, shop, fields):
    for issue in (1, 2):
        link = Link(
            session="s", repo="acme/shop", issue_number=issue, event_type="reference", action="worked_on", created_at=1
        )
        core.store.github_links.add(link)
    return core.save.summary(str(shop), fields, session="s").id


def finish(session, asked, outcome="Refunds are written and tested."):
    session.prompt(asked)
    session.edit("shop/cart.py")
    session.reply(outcome)
    session.end()


def test_slack_gets_one_inert_summary_per_finished_session_of_a_chosen_project(
    service, core, home, worker, new_session, tmp_path
):
    cli("plugins", "enable", "slack")
    service.refusals += [("rate_limited", 429, {"Retry-After": "5"})] * 100  # until the refusal has been seen
    core.history.read([DATA / "transcripts/claude-code-main.jsonl"], project="shop")
    finish(new_session(make_repository(tmp_path / "diary")), "Write my diary entry")
    finish(session := new_session(), f"Add refunds {HOSTILE}")
    eventually(lambda: "429" in cli("plugins", "list") + str(worker.call("GET", "/api/plugins")))
    worker.stop()
    service.refusals.clear()
    worker.start()
    eventually(lambda: service.posts)
    assert service.arrivals[1] - service.arrivals[0] >= 4.9
    finish(session, "Resume and round the refunds")
    finish(new_session(), "Add coupons to the cart")
    eventually(lambda: len(service.posts) == 2)
    assert (HOSTILE in service.posts[0], "coupons" in service.posts[1]) == (True, True)
    shown = (
        cli("export")
        + cli("config", "list")
        + str([worker.call("GET", path) for path in ("/api/plugins", "/ui/health")])
    )
    assert ("madeUpSecret" in shown, files_holding(home.root, "madeUpSecret")) == (False, [str(home.config)])


def test_the_longest_summary_fits_both_services(service, core, shop):
    text = "&<😀`" * 5000
    summary = summarised(core, shop, dict.fromkeys(("request", "completed", "notes"), text))
    for plugin, target in ((Slack(core), ""), (GitHub(core), "acme/shop#1")):
        plugin.outbox.enqueue("s", target)
        plugin.outbox.send_next()
    assert (len(service.posts), "body" in service.comments[1]) == (1, True)
    core.forgetting.forget(summary)
    plugin.outbox.enqueue("s", "acme/shop#2")
    plugin.outbox.send_next()
    assert len(service.comments) == 1


@pytest.mark.parametrize(
    ("plugin", "answer", "seconds"),
    [
        (Slack, ("rollup_error", 500), 2),
        (Slack, ("no_service", 404), 2),
        (Slack, ("invalid_payload", 400), None),
        (Slack, ("", 503, {"Retry-After": "IN TEN MINUTES"}), 600),
        (GitHub, ({"message": "You have exceeded a secondary rate limit"}, 403), 60),
        (GitHub, ({}, 403, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "AT TEN MINUTES"}), 600),
        (GitHub, ({}, 429, {"Retry-After": "90"}), 90),
        (GitHub, ({"message": "Bad credentials"}, 401), 2),
        (GitHub, ({"message": "Unable to create comment because issue is locked."}, 403), None),
        (GitHub, ({"message": "Gone"}, 410), None),
    ],
)
def test_each_refusal_is_waited_out_or_given_up(service, core, clock, shop, plugin, answer, seconds):
    later = clock() // 1000 + 600
    spelled = {
        "IN TEN MINUTES": time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(later)),
        "AT TEN MINUTES": later,
    }
    service.refusals.append(
        (*answer[:2], {name: spelled.get(value, value) for more in answer[2:] for name, value in more.items()})
    )
    summarised(core, shop, {"request": "Add refunds"})
    outbox = plugin(core).outbox
    outbox.enqueue("s", "acme/shop#1")
    with pytest.raises(TryLater if seconds else RecallError):
        outbox.send_next()
    clock.advance(seconds=(seconds or 9999) - 1.5)
    assert not outbox.is_due()
    clock.advance(seconds=2)
    assert outbox.is_due() == bool(seconds)


def test_github_records_links_and_keeps_one_comment_per_session_and_issue(service, home, worker, session):
    service.comments = {n: {"id": n, "issue": 12, "body": "Someone else's"} for n in range(1, 131)}
    service.loses_answers = 1
    cli("plugins", "enable", "github")
    session.run("cat notes; make", "see issue #7")
    finish(session, f"Fix #12 as in other/lib#3 and {service.url}/acme/docs/pull/4", "Done as #1 says, and written up.")
    eventually(lambda: len(service.arrivals) == 4)  # the lost answer, two pages, and an update
    finish(session, "Round the refunds for #12 too", "Refunds are now rounded down.")
    eventually(lambda: "rounded down" in service.comments[131]["body"])
    assert len(service.comments) == 131

    links = worker.call("GET", "/api/github/links")["links"]
    assert {(link["repo"], link["issue_number"], link["pr_number"]) for link in links} == {
        *(("acme/shop", 12, None), ("acme/shop", 7, None), ("other/lib", 3, None), ("acme/docs", None, 4))
    }
    assert worker.call("GET", "/api/github/links?pr=4")["links"][0]["url"] == f"{service.url}/acme/docs/pull/4"
    assert worker.call("GET", "/api/github/repos")["repos"][0]["repo"] == "acme/shop"
    assert "other/lib#3" in worker.call("GET", "/ui/sessions/1")["github"]
    assert files_holding(home.root, TOKEN) == [str(home.config)]


def test_commenting_is_a_switch_of_its_own(service, core, session):
    core.config.set("github.comments", False)
    finish(session, "Fix #12 in the cart")
    github = GitHub(core)
    github.on_message(ReadConversation(key=session.id).run(core)[0])
    github.on_summary(ListMemories(kinds=("summary",)).run(core).data[0])
    assert (len(core.store.github_links.find()), github.outbox.is_due()) == (1, False)


def test_a_comment_holds_captured_text_only_as_code(core, shop):
    summary = core.store.memories.get(core.save.summary(str(shop), {"request": f"x\n````\n{HOSTILE}"}).id)
    assert [
        token.type for token in MarkdownIt().parse(comment(summary, "<!-- m -->")) if "octocat" in token.content
    ] == ["fence"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(#12), PR #13.", ["a/b#12", "a/b!13"]),
        ("https://github.com/x/y.js/pull/5#issuecomment-9 x/y#6", ["x/y#6", "x/y.js!5"]),
        (
            "color: #333; option #2 #12ab &#39; page#4 docs/a.md#2 #0 https://example.com/x/y#3 https://evilgithub.com/x/y/pull/1",
            [],
        ),
    ],
)
def test_references(text, expected):
    found = references(text, "github.com", "a/b", needs_cue=False)
    assert [f"{one.repo}{'!' if one.is_pull else '#'}{one.number}" for one in found] == expected


@given(st.text("ab/#.-_ 019", max_size=30))
def test_a_reference_cannot_leave_its_path(text):
    for found in references(text, "github.com", "a/b", needs_cue=False):
        assert found.repo.count("/") == 1
        assert not {"", ".", ".."} & set(found.repo.split("/"))


def test_no_comment_comes_from_another_project(service, core, new_session, tmp_path):
    core.config.set("github.repo", "acme/shop")
    finish(session := new_session(make_repository(tmp_path / "payroll")), "Fix #12 and acme/shop#13 in the payroll")
    github = GitHub(core)
    github.on_message(ReadConversation(key=session.id).run(core)[0])
    github.on_summary(ListMemories(kinds=("summary",)).run(core).data[0])
    assert (len(core.store.github_links.find()), github.outbox.is_due()) == (1, False)
